apiVersion: v1
kind: Node
metadata:
  name: shelf
  annotations:
    scheduler.alpha.kubernetes.io/taints: '[{"key": "flour", "effect": "NoSchedule"}]'
spec:
  podCIDR: 10.1.0.0/24
  podCIDRs: [10.1.0.0/24, "2001:db8:1::/64"]
  providerID: example://shelf
  taints: [{key: hot, value: very, effect: NoSchedule}, {key: hot, effect: NoExecute}]
status:
  capacity: {cpu: 4, pods: 10}
  allocatable: {cpu: 3}
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata: {name: shelf}
spec:
  drivers:
    - {name: disk.example.com, nodeID: shelf-1, topologyKeys: [example.com/zone], allocatable: {count: 8}}
---
apiVersion: storage.k8s.io/v1
kind: CSIStorageCapacity
metadata: {name: cellar}
storageClassName: cool
capacity: 1Ti
maximumVolumeSize: 100Gi
nodeTopology:
  matchLabels: {example.com/zone: north}
  matchExpressions: [{key: example.com/floor, operator: In, values: [low]}]
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: sack}
spec: {attacher: disk.example.com, nodeName: shelf, source: {persistentVolumeName: sack}}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: inline}
spec:
  attacher: disk.example.com
  nodeName: shelf
  source:
    inlineVolumeSpec: {accessModes: [ReadWriteOnce], csi: {driver: disk.example.com, volumeHandle: sack}}
---
apiVersion: networking.k8s.io/v1
kind: IPAddress
metadata: {name: 192.0.2.7}
spec:
  parentRef: {group: example.com, resource: tills, name: front, namespace: bakery}
---
apiVersion: networking.k8s.io/v1
kind: ServiceCIDR
metadata: {name: yard}
spec: {cidrs: [192.0.2.0/24, "2001:db8:2::/112"]}
---
apiVersion: v1
kind: Event
metadata: {name: "oven:Lit", namespace: default}
involvedObject: {kind: Pod, name: oven, namespace: default}
reason: Lit
message: The oven is lit.
count: 2
---
apiVersion: events.k8s.io/v1
kind: Event
metadata: {name: oven.warm, namespace: bakery}
eventTime: "2030-01-31T12:00:00.000000Z"
regarding: {kind: Pod, name: oven, namespace: bakery}
related: {kind: Node, name: shelf}
reportingController: example.com/oven
reportingInstance: oven-1
action: Heat
reason: Warm
note: The oven is warm.
type: Normal
series: {count: 2, lastObservedTime: "2030-01-31T12:05:00.000000Z"}
---
apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata: {name: "Baker:1"}
spec:
  signerName: example.com/guild
  usages: [client auth, digital signature]
  expirationSeconds: 3600
  request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlHUE1FTUNBUUF3RURFT01Bd0dBMVVFQXd3RlltRnJaWEl3S2pBRkJnTXJaWEFESVFBK2ZNMmZjYzU1Z0ZHTQoyZFhpbXhGb0RpWU4rQXd3UHAvZ0JNaXBYaFpWeHFBQU1BVUdBeXRsY0FOQkFKamUvVFJYbmwyVmU2MGZqeVdsCjZFYzZXZzR3Nnk5SmdlS0RyS0htL3FiZVJBeW1XcGVFOWE1SlVMbDVkM3pLOUZFRGhmSTNTQkUvQjZ5VWlwSXUKa2dzPQotLS0tLUVORCBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0K
---
apiVersion: certificates.k8s.io/v1
kind: ClusterTrustBundle
metadata: {name: "example.com:guild:roots"}
spec:
  signerName: example.com/guild
  trustBundle: |
    -----BEGIN CERTIFICATE-----
    MIIBODCB66ADAgECAhRtRrHUeUvqzXpBf2kH/DiBFhISgTAFBgMrZXAwETEPMA0G
    A1UEAwwGYmFrZXJ5MCAXDTI2MTIyNjA4NTkyMVoYDzIxMjYxMjAyMDg1OTIxWjAR
    MQ8wDQYDVQQDDAZiYWtlcnkwKjAFBgMrZXADIQCMb9sZhorRni7VFGkNZCjJ3CEl
    t2yjLvm07u+Du8h2naNTMFEwHQYDVR0OBBYEFHpHctM+Bu2hkXs58zEX/mvuFVVF
    MB8GA1UdIwQYMBaAFHpHctM+Bu2hkXs58zEX/mvuFVVFMA8GA1UdEwEB/wQFMAMB
    Af8wBQYDK2VwA0EA3d4FSqs6RCfQQb7KtL/mMiTeGV7MyVgkSiOz4vBaoIpXjsjn
    W3N2yaMRmNsoF1gweLUwQWOrXFdi6dpnrnyTBA==
    -----END CERTIFICATE-----
---
apiVersion: certificates.k8s.io/v1
kind: PodCertificateRequest
metadata: {name: oven}
spec:
  signerName: example.com/guild
  podName: oven
  podUID: 1f0c
  serviceAccountName: baker
  serviceAccountUID: 2e1d
  nodeName: shelf
  nodeUID: 3d2e
  maxExpirationSeconds: 7200
  unverifiedUserAnnotations: {example.com/shift: night}
  stubPKCS10Request: MIGPMEMCAQAwEDEOMAwGA1UEAwwFYmFrZXIwKjAFBgMrZXADIQA+fM2fcc55gFGM2dXimxFoDiYN+AwwPp/gBMipXhZVxqAAMAUGAytlcANBAJje/TRXnl2Ve60fjyWl6Ec6Wg4w6y9JgeKDrKHm/qbeRAymWpeE9a5JULl5d3zK9FEDhfI3SBE/B6yUipIukgs=
---
apiVersion: storagemigration.k8s.io/v1
kind: StorageVersionMigration
metadata: {name: orders}
spec:
  resource: {group: bakery.example.com, resource: orders}
