apiVersion: v1
kind: ConfigMap
metadata: {name: recipes, labels: {app: oven}, finalizers: [orphan]}
immutable: true
data: {rye.txt: flour and water}
binaryData: {seal: dGVh}
---
apiVersion: v1
kind: Secret
metadata: {name: starter}
type: Opaque
data: {yeast: dGVh}
stringData: {salt: a pinch}
---
apiVersion: v1
kind: Secret
metadata: {name: shop}
type: kubernetes.io/tls
data: {tls.crt: dGVh}
stringData: {tls.key: key}
---
apiVersion: v1
kind: Secret
metadata: {name: registry}
type: kubernetes.io/dockerconfigjson
stringData: {.dockerconfigjson: '{"auths": {}}'}
---
apiVersion: v1
kind: Secret
metadata: {name: old-registry}
type: kubernetes.io/dockercfg
data: {.dockercfg: e30=}
---
apiVersion: v1
kind: Secret
metadata: {name: login}
type: kubernetes.io/basic-auth
stringData: {username: baker}
---
apiVersion: v1
kind: Secret
metadata: {name: shell}
type: kubernetes.io/ssh-auth
data: {ssh-privatekey: dGVh}
---
apiVersion: v1
kind: Secret
metadata:
  name: baker
  annotations: {kubernetes.io/service-account.name: baker}
type: kubernetes.io/service-account-token
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: disk}
spec:
  accessModes: [ReadWriteOnce, ReadOnlyMany]
  storageClassName: fast
  volumeAttributesClassName: gold
  volumeMode: Block
  selector: {matchLabels: {shelf: top}}
  resources: {requests: {storage: 1Gi}, limits: {storage: 2Gi}}
  dataSource: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: monday}
  dataSourceRef: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: monday}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: copy}
spec:
  accessModes: [ReadWriteOncePod]
  resources: {requests: {storage: 1Gi}}
  dataSource: {kind: PersistentVolumeClaim, name: disk}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: csi}
spec:
  accessModes: [ReadWriteMany]
  capacity: {storage: 1Gi}
  storageClassName: fast
  volumeAttributesClassName: gold
  persistentVolumeReclaimPolicy: Delete
  claimRef: {namespace: default, name: disk}
  csi:
    driver: disk.example.com
    volumeHandle: one
    controllerPublishSecretRef: {name: csi, namespace: bakery}
    nodeStageSecretRef: {name: csi, namespace: bakery}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: local}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  local: {path: /mnt/shelf}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: host, operator: In, values: [cellar]}]}]}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: host}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, persistentVolumeReclaimPolicy: Recycle, hostPath: {path: /mnt}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: iscsi}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  iscsi: {targetPortal: "10.0.0.1:3260", iqn: eui.0123456789abcdef, lun: 1, initiatorName: "iqn.2030-01.com.example:host", secretRef: {name: chap}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: cinder}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, cinder: {volumeID: one, secretRef: {name: cinder, namespace: bakery}}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: gluster}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, glusterfs: {endpoints: gluster, path: loaves, endpointsNamespace: bakery}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: azure}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, azureFile: {secretName: azure, shareName: share, secretNamespace: bakery}}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast}
provisioner: disk.example.com
parameters: {type: ssd}
reclaimPolicy: Retain
volumeBindingMode: WaitForFirstConsumer
mountOptions: [noatime]
allowedTopologies:
  - matchLabelExpressions: [{key: zone, values: [north, south]}]
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata: {name: gold}
driverName: disk.example.com
parameters: {iops: "3000"}
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: disk.example.com}
spec:
  attachRequired: false
  fsGroupPolicy: File
  volumeLifecycleModes: [Persistent, Ephemeral]
  tokenRequests: [{audience: disk, expirationSeconds: 3600}, {audience: ""}]
---
apiVersion: v1
kind: Secret
metadata: {name: sealed}
immutable: true
stringData: {recipe: rye}
