apiVersion: v1
kind: PersistentVolume
metadata: {name: on-cephfs}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, cephfs: {monitors: ["10.0.0.1:6789"]}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: on-flexvolume}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, flexVolume: {driver: example.com/flex, options: {size: big}}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: on-iscsi}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, iscsi: {targetPortal: "10.0.0.1:3260", iqn: "iqn.2030-01.com.example:disk", lun: 0, chapAuthSession: true, secretRef: {name: chap}}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: on-rbd}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, rbd: {monitors: ["10.0.0.1:6789"], image: loaves}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: on-scaleio}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, scaleIO: {gateway: mill, system: mill, volumeName: loaves}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: on-storageos}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, storageos: {volumeName: loaves, secretRef: {name: os, namespace: bakery}}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: on-flocker}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, flocker: {datasetName: loaves}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: on-gcepersistentdisk}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, gcePersistentDisk: {pdName: loaves}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: on-photonpersistentdisk}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, photonPersistentDisk: {pdID: one}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: on-portworxvolume}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, portworxVolume: {volumeID: one}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: on-quobyte}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, quobyte: {registry: "mill:7861", volume: loaves}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: on-vspherevolume}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, vsphereVolume: {volumePath: loaves}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: on-fc}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, fc: {wwids: [one]}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: on-awselasticblockstore}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, awsElasticBlockStore: {volumeID: one}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: on-azuredisk}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, azureDisk: {diskName: a, diskURI: "https://example.com/a.vhd"}}
