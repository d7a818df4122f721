# The fields that came with 1.35 and later. A release that lacks one leaves out the whole manifest.
apiVersion: v1
kind: Pod
metadata: {name: budgeted}
spec:
  os: {name: linux}
  hostnameOverride: oven
  resources: {requests: {cpu: 500m, memory: 64Mi}, limits: {memory: 128Mi, hugepages-2Mi: 4Mi}}
  initContainers:
    - name: warm
      image: oven:1
      restartPolicy: OnFailure
      restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [42]}}]
      resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]
      resources: {limits: {cpu: 200m, memory: 32Mi}}
  containers:
    - name: main
      image: oven:1
      resources: {limits: {cpu: 300m, memory: 32Mi, hugepages-2Mi: 2Mi}}
      env: [{name: HEAT, valueFrom: {fileKeyRef: {volumeName: scratch, path: oven.env, key: HEAT}}}]
      volumeMounts: [{name: recipes, mountPath: /recipes}]
      volumeDevices: [{name: disk, devicePath: /dev/disk}]
  volumes:
    - {name: scratch, emptyDir: {}}
    - {name: recipes, image: {reference: recipes:1}}
    - {name: disk, persistentVolumeClaim: {claimName: disk}}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: delegated
  annotations: {scheduling.k8s.io/workload-name: bakery, scheduling.k8s.io/group-template-name: ovens}
spec:
  selector: {matchLabels: {app: oven}}
  template:
    metadata: {labels: {app: oven}}
    # hostCgroupNamespace keeps this from the releases before 1.38, in which the annotations mean nothing.
    spec: {containers: [{name: main, image: oven:1, hostCgroupNamespace: false}]}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: owned-files}
spec:
  selector: {matchLabels: {app: oven}}
  template:
    metadata: {labels: {app: oven}}
    spec:
      os: {name: linux}
      containers:
        - name: main
          image: oven:1
          livenessProbe: {httpGet: {port: 80, protocol: HTTP2}}
          readinessProbe: {grpc: {port: 90, mode: TLS}}
          lifecycle: {stopSignal: SIGUSR1}
          volumeMounts: [{name: scratch, mountPath: /scratch, bindMountOptions: [noexec]}, {name: recipes, mountPath: /recipes}]
      volumes:
        - {name: scratch, emptyDir: {mode: 0750}}
        - {name: recipes, image: {reference: recipes:1}}
        - {name: secret, secret: {secretName: a, defaultUser: 1000, items: [{key: a, path: a, user: 1001}]}}
        - {name: config, configMap: {name: a, defaultUser: 1000}}
        - {name: facts, downwardAPI: {defaultUser: 1000, items: [{path: name, user: 1001, fieldRef: {fieldPath: metadata.name}}]}}
        - name: identity
          projected:
            defaultUser: 1000
            sources:
              - serviceAccountToken: {path: token, user: 1001}
              - clusterTrustBundle: {name: bakery, path: ca.crt, user: 1001}
              - podCertificate: {signerName: example.com/ovens, keyType: ED25519, credentialBundlePath: pod.pem, user: 1001, userAnnotations: {example.com/shift: night}}
---
apiVersion: v1
kind: PodTemplate
metadata: {name: confined}
template:
  spec:
    podNetwork: Default
    evictionResponders: [{name: example.com/drain, priority: 1000}]
    containers:
      - name: main
        image: oven:1
        hostCgroupNamespace: false
        ports: [{containerPort: 80}]
        securityContext:
          cgroupOptions: {mountMode: ReadWrite}
          seccompProfile: {type: RuntimeDefault}
---
apiVersion: batch/v1
kind: Job
metadata: {name: gang}
spec:
  parallelism: 2
  scheduling:
    schedulingPolicy: {gang: {minCount: 2}}
    schedulingConstraints: {topology: [{key: example.com/rack}]}
    disruptionMode: {all: {}}
    resourceClaims: [{name: mixer, resourceClaimName: mixer}]
  podFailurePolicy: {rules: [{name: fatal, action: FailJob, onExitCodes: {operator: In, values: [2]}}]}
  template: {spec: {restartPolicy: Never, containers: [{name: main, image: oven:1}]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: gang}
spec:
  replicas: 2
  strategy: {type: Recreate}
  scheduling: {schedulingPolicy: {gang: {minCount: 2}}}
  selector: {matchLabels: {app: oven}}
  template: {metadata: {labels: {app: oven}}, spec: {containers: [{name: main, image: oven:1}]}}
---
apiVersion: v1
kind: PodTemplate
metadata: {name: grouped}
template:
  spec:
    schedulingGroup: {podGroupName: ovens}
    containers: [{name: main, image: oven:1}]
---
apiVersion: v1
kind: Node
metadata: {name: featured}
spec:
  podPreemptionPolicy: {disableResizePreemption: [example.com/autoscaler]}
status:
  declaredFeatures: [Baking, Proofing/cold]
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata: {name: registered}
spec:
  drivers: [{name: disk.example.com, nodeID: shelf-1}]
  driverRegistrations: [{name: disk.example.com, nodeID: shelf-1}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: share}
spec:
  devices:
    requests:
      - name: bowl
        exactly: {deviceClassName: mixer.example.com, capacity: {requests: {dough: 2, example.com/power: 20}}}
---
# This stands apart from the claim above, since we miss how 1.34 updates a claim that has both: see docs/built-in-rules.md.
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: distinct}
spec:
  devices:
    requests: [{name: bowl, exactly: {deviceClassName: mixer.example.com}}]
    constraints: [{distinctAttribute: mixer.example.com/maker}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: derived}
spec:
  devices:
    requests:
      - name: bowl
        exactly:
          deviceClassName: mixer.example.com
          derivedAttributes: [{name: example.com/family, expression: device.driver}]
      - name: hook
        firstAvailable:
          - {name: large, deviceClassName: mixer.example.com, derivedAttributes: [{name: example.com/family, expression: "'hooks'"}]}
    constraints: [{requests: [bowl, hook/large], matchAttribute: example.com/family}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: partitions}
spec:
  driver: mixer.example.com
  perDeviceNodeSelection: true
  pool: {name: north, resourceSliceCount: 2}
  devices:
    - name: half
      nodeSelector:
        nodeSelectorTerms: [{matchExpressions: [{key: example.com/zone, operator: Exists}]}]
      consumesCounters: [{counterSet: motor, counters: {watts: {value: 250}}}]
      allowMultipleAllocations: true
      capacity:
        power: {value: 100, requestPolicy: {default: 20, validRange: {min: 10, max: 50, step: 5}}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: listed}
spec:
  driver: mixer.example.com
  allNodes: true
  pool: {name: north, resourceSliceCount: 2}
  skipNodeOperations: [NodePrepareResources, NodeUnprepareResources]
  partitionTypeAttribute: mixer.example.com/size
  devices:
    - name: half
      attributes:
        size: {string: half}
        speeds: {ints: [1, 2]}
        hooks: {strings: [dough, whisk]}
        firmware: {versions: [1.2.3, 2.0.0-rc.1]}
      capacity: {memory: {value: 1Gi}}
      consumesCounters: [{counterSet: motor, compatibilityGroups: [halves], counters: {watts: {value: 250}}}]
      nodeAllocatableResources:
        cpu: {mapping: {deviceMultiplier: 2}, overhead: {perPod: 100m}}
        memory: {mapping: {capacityKey: memory, capacityMultiplier: 1}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: shared-counters}
spec:
  driver: mixer.example.com
  allNodes: true
  pool: {name: north, resourceSliceCount: 2}
  sharedCounters:
    - name: motor
      counters: {watts: {value: 500, consumptionPolicy: {default: 1, validRange: {min: 0.5, step: 0.25}}}}
---
apiVersion: resource.k8s.io/v1
kind: DeviceTaintRule
metadata: {name: closing}
spec:
  deviceSelector: {all: true}
  taint: {key: closed, effect: NoSchedule}
