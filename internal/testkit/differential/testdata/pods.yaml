apiVersion: v1
kind: Pod
metadata:
  name: oven
  namespace: default
  labels: {app: oven, example.com/shift: night}
  annotations:
    example.com/note: warm
    controller.kubernetes.io/pod-deletion-cost: "10"
  finalizers: [example.com/cool-down]
  ownerReferences:
    - {apiVersion: apps/v1, kind: ReplicaSet, name: oven, uid: 1f0c, controller: true}
    - {apiVersion: v1, kind: ConfigMap, name: recipes, uid: 2e1d, controller: false}
spec:
  serviceAccountName: baker
  restartPolicy: OnFailure
  terminationGracePeriodSeconds: 20
  activeDeadlineSeconds: 600
  hostname: oven
  subdomain: bakery
  imagePullSecrets: [{name: registry}]
  initContainers:
    - name: preheat
      image: example.com/preheat:1
      ports: [{containerPort: 80, hostPort: 8080}]
    - name: fan
      image: example.com/fan:1
      restartPolicy: Always
      startupProbe: {grpc: {port: 9000, service: fan}, failureThreshold: 30}
      lifecycle: {preStop: {sleep: {seconds: 5}}}
  containers:
    - name: bake
      image: example.com/bake:1
      imagePullPolicy: IfNotPresent
      command: [bake]
      terminationMessagePolicy: File
      ports:
        - {name: http, containerPort: 80, hostPort: 8080, protocol: TCP}
        - {name: timer, containerPort: 81, hostPort: 8081, protocol: UDP, hostIP: 10.0.0.1}
      livenessProbe:
        httpGet: {path: /hot, port: http, scheme: HTTP, httpHeaders: [{name: X-Probe, value: "1"}]}
        periodSeconds: 5
        successThreshold: 1
        terminationGracePeriodSeconds: 3
      readinessProbe: {tcpSocket: {port: 80}, successThreshold: 2}
      lifecycle:
        postStart: {exec: {command: [light]}}
        preStop: {httpGet: {port: 80}}
---
apiVersion: v1
kind: Pod
metadata: {name: pantry}
spec:
  resourceClaims:
    - {name: mixer, resourceClaimName: mixer}
    - {name: scale, resourceClaimTemplateName: scale}
  containers:
    - name: stock
      image: example.com/stock:1
      env:
        - {name: FLOUR, value: rye}
        - {name: NODE, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: spec.nodeName}}}
        - {name: APP, valueFrom: {fieldRef: {fieldPath: "metadata.labels['app']"}}}
        - {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1m}}}
        - {name: RAM, valueFrom: {resourceFieldRef: {resource: requests.memory, divisor: 1Mi, containerName: stock}}}
        - {name: SALT, valueFrom: {configMapKeyRef: {name: recipes, key: salt}}}
        - {name: YEAST, valueFrom: {secretKeyRef: {name: starter, key: yeast, optional: true}}}
      envFrom:
        - {prefix: R_, configMapRef: {name: recipes}}
        - secretRef: {name: starter}
      resources:
        limits: {cpu: 1, memory: 1Gi, example.com/whisk: 2, hugepages-2Mi: 4Mi}
        requests: {cpu: 500m, ephemeral-storage: 1Gi, example.com/whisk: 2}
        claims: [{name: mixer}, {name: scale, request: grams}]
      resizePolicy:
        - {resourceName: cpu, restartPolicy: NotRequired}
        - {resourceName: memory, restartPolicy: RestartContainer}
---
apiVersion: v1
kind: Pod
metadata: {generateName: budget-}
spec:
  resources:
    limits: {cpu: 2, memory: 2Gi}
    requests: {cpu: 1}
  initContainers:
    - {name: side, image: side, restartPolicy: Always, resources: {requests: {cpu: 250m}}}
    - {name: first, image: first, resources: {requests: {cpu: 500m, memory: 1Gi}}}
  containers:
    - {name: main, image: main, resources: {requests: {cpu: 500m}, limits: {cpu: 1, memory: 1Gi}}}
---
apiVersion: v1
kind: Pod
metadata:
  name: safe
  annotations:
    container.apparmor.security.beta.kubernetes.io/plain: localhost/bakery
spec:
  os: {name: linux}
  hostUsers: false
  shareProcessNamespace: true
  securityContext:
    runAsUser: 1000
    runAsGroup: 1000
    fsGroup: 2000
    fsGroupChangePolicy: OnRootMismatch
    supplementalGroups: [3000]
    supplementalGroupsPolicy: Strict
    seLinuxOptions: {level: s0}
    seccompProfile: {type: RuntimeDefault}
    sysctls: [{name: net.core.somaxconn, value: "1024"}, {name: kernel.shm_rmid_forced, value: "1"}]
  containers:
    - name: locked
      image: locked
      securityContext:
        allowPrivilegeEscalation: false
        privileged: false
        procMount: Unmasked
        runAsUser: 1
        capabilities: {add: [NET_BIND_SERVICE], drop: [ALL]}
        seccompProfile: {type: Localhost, localhostProfile: profiles/bake.json}
        appArmorProfile: {type: Localhost, localhostProfile: bakery}
    - {name: plain, image: plain}
---
apiVersion: v1
kind: Pod
metadata: {name: windows}
spec:
  os: {name: windows}
  hostNetwork: true
  dnsPolicy: None
  dnsConfig:
    nameservers: [10.0.0.10, "2001:db8::10"]
    searches: [example.com, svc.example.com.]
    options: [{name: ndots, value: "2"}]
  hostAliases: [{ip: 10.0.0.2, hostnames: [mill.example.com]}]
  securityContext:
    windowsOptions: {hostProcess: true, runAsUserName: 'NT AUTHORITY\SYSTEM'}
  containers:
    - name: till
      image: till
      ports: [{containerPort: 80}, {containerPort: 81, hostPort: 81}]
      securityContext:
        windowsOptions: {hostProcess: true, gmsaCredentialSpecName: till, gmsaCredentialSpec: "{}"}
---
apiVersion: v1
kind: Pod
metadata:
  name: placed
  labels: {app: oven, batch: one}
spec:
  containers: [{name: main, image: main}]
  nodeSelector: {example.com/floor: ground}
  priorityClassName: urgent
  preemptionPolicy: Never
  runtimeClassName: sandbox
  overhead: {cpu: 100m}
  readinessGates: [{conditionType: example.com/warm}]
  schedulingGates: [{name: example.com/quota}, {name: later}]
  tolerations:
    - {key: example.com/hot, operator: Equal, value: very, effect: NoExecute, tolerationSeconds: 60}
    - {operator: Exists}
  topologySpreadConstraints:
    - maxSkew: 1
      minDomains: 2
      topologyKey: zone
      whenUnsatisfiable: DoNotSchedule
      nodeAffinityPolicy: Honor
      labelSelector: {matchLabels: {app: oven}}
      matchLabelKeys: [batch]
    - {maxSkew: 2, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway}
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions:
              - {key: zone, operator: In, values: [north, south]}
              - {key: cores, operator: Gt, values: ["4"]}
            matchFields: [{key: metadata.name, operator: NotIn, values: [cellar]}]
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 10
          preference: {matchExpressions: [{key: ssd, operator: Exists}, {key: zone, operator: In, values: [north]}]}
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - topologyKey: zone
          namespaces: [mill]
          labelSelector: {matchExpressions: [{key: app, operator: In, values: [mill]}]}
          matchLabelKeys: [batch]
          mismatchLabelKeys: [tenant]
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 100
          podAffinityTerm: {topologyKey: host, namespaceSelector: {matchLabels: {team: bread}}}
---
apiVersion: v1
kind: Pod
metadata: {name: shelves}
spec:
  serviceAccountName: baker
  containers:
    - name: main
      image: main
      securityContext: {privileged: true}
      volumeMounts:
        - {name: scratch, mountPath: /scratch, subPath: today, mountPropagation: Bidirectional}
        - {name: recipes, mountPath: /recipes, subPathExpr: $(DAY), readOnly: true, recursiveReadOnly: Enabled}
      volumeDevices: [{name: disk, devicePath: /dev/disk}]
  volumes:
    - {name: scratch, emptyDir: {medium: Memory, sizeLimit: 1Gi}}
    - {name: recipes, configMap: {name: recipes, defaultMode: 420, items: [{key: rye, path: bread/rye, mode: 256}]}}
    - {name: starter, secret: {secretName: starter, items: [{key: yeast, path: yeast}]}}
    - {name: disk, persistentVolumeClaim: {claimName: disk}}
    - {name: host, hostPath: {path: /var/log, type: Directory}}
    - {name: picture, image: {reference: example.com/menu:1, pullPolicy: Always}}
    - name: about
      downwardAPI:
        items:
          - {path: labels, fieldRef: {fieldPath: metadata.labels}}
          - {path: cpu, resourceFieldRef: {containerName: main, resource: limits.cpu}}
    - name: all
      projected:
        sources:
          - serviceAccountToken: {path: token, audience: mill, expirationSeconds: 3600}
          - secret: {name: starter, items: [{key: yeast, path: yeast}]}
          - configMap: {name: recipes, items: [{key: rye, path: rye}]}
          - downwardAPI: {items: [{path: name, fieldRef: {fieldPath: metadata.name}}]}
    - name: tray
      ephemeral:
        volumeClaimTemplate:
          metadata: {labels: {app: oven}}
          spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: PodTemplate
metadata: {name: drivers}
template:
  spec:
    containers: [{name: main, image: main}]
    volumes:
      - {name: aws, awsElasticBlockStore: {volumeID: vol-1, partition: 1}}
      - {name: azure-disk, azureDisk: {diskName: a, diskURI: "https://example.com/a.vhd", cachingMode: None, kind: Shared}}
      - {name: azure-file, azureFile: {secretName: azure, shareName: share}}
      - {name: ceph, cephfs: {monitors: ["10.0.0.1:6789"]}}
      - {name: cinder, cinder: {volumeID: one, secretRef: {name: cinder}}}
      - {name: csi, csi: {driver: disk.example.com, nodePublishSecretRef: {name: csi}}}
      - {name: fc, fc: {targetWWNs: ["500a"], lun: 1}}
      - {name: flex, flexVolume: {driver: example.com/flex, options: {example.com/size: big}}}
      - {name: flocker, flocker: {datasetName: loaves}}
      - {name: gce, gcePersistentDisk: {pdName: disk, partition: 1}}
      - {name: git, gitRepo: {repository: "https://example.com/r.git", directory: r}}
      - {name: gluster, glusterfs: {endpoints: gluster, path: loaves}}
      - name: iscsi
        iscsi: {targetPortal: "10.0.0.1:3260", iqn: "iqn.2030-01.com.example:disk", lun: 0, chapAuthSession: true, secretRef: {name: chap}}
      - {name: nfs, nfs: {server: nfs.example.com, path: /loaves}}
      - {name: photon, photonPersistentDisk: {pdID: one}}
      - {name: portworx, portworxVolume: {volumeID: one}}
      - {name: quobyte, quobyte: {registry: "example.com:7861", volume: loaves}}
      - {name: rbd, rbd: {monitors: ["10.0.0.1:6789"], image: loaves}}
      - {name: scaleio, scaleIO: {gateway: "https://example.com", system: one, volumeName: loaves, secretRef: {name: scale}}}
      - {name: storageos, storageos: {volumeName: loaves, volumeNamespace: bakery, secretRef: {name: os}}}
      - {name: vsphere, vsphereVolume: {volumePath: "[store] loaves.vmdk"}}
---
apiVersion: v1
kind: Pod
metadata: {name: waiting}
spec:
  schedulingGates: [{name: example.com/flour}, {name: example.com/yeast}]
  nodeSelector: {example.com/zone: north}
  tolerations: [{key: hot, operator: Exists, effect: NoExecute, tolerationSeconds: 60}]
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchExpressions: [{key: example.com/floor, operator: In, values: [low]}]}]
  containers: [{name: main, image: main}]
---
apiVersion: v1
kind: PodTemplate
metadata: {name: annotated}
template:
  metadata:
    annotations:
      seccomp.security.alpha.kubernetes.io/pod: docker/default
      container.seccomp.security.alpha.kubernetes.io/main: localhost/bake.json
      container.apparmor.security.beta.kubernetes.io/main: runtime/default
      scheduler.alpha.kubernetes.io/tolerations: '[{"key": "hot", "operator": "Exists"}]'
  spec:
    securityContext: {seccompProfile: {type: RuntimeDefault}, appArmorProfile: {type: RuntimeDefault}}
    containers:
      - {name: main, image: main, securityContext: {seccompProfile: {type: Localhost, localhostProfile: bake.json}}}
---
apiVersion: v1
kind: PodTemplate
metadata: {name: recent}
template:
  spec:
    os: {name: linux}
    hostnameOverride: oven.example.com
    volumes:
      - {name: scratch, emptyDir: {}}
      - name: identity
        projected:
          sources:
            - clusterTrustBundle: {signerName: example.com/guild, labelSelector: {matchLabels: {age: new}}, path: roots.pem}
            - clusterTrustBundle: {name: "example.com:guild:roots", path: guild.pem}
            - podCertificate: {signerName: example.com/guild, keyType: ED25519, maxExpirationSeconds: 7200, keyPath: key.pem, certificateChainPath: chain.pem}
    containers:
      - name: main
        image: main
        lifecycle: {stopSignal: SIGINT}
        restartPolicy: Never
        restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [3]}}]
        env: [{name: HEAT, valueFrom: {fileKeyRef: {volumeName: scratch, path: heat.env, key: HEAT}}}]
