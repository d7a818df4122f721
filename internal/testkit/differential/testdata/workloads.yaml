apiVersion: apps/v1
kind: Deployment
metadata: {name: shop, generation: 3}
spec:
  replicas: 2
  minReadySeconds: 5
  progressDeadlineSeconds: 60
  revisionHistoryLimit: 3
  selector:
    matchLabels: {app: shop}
    matchExpressions: [{key: tier, operator: In, values: [front]}, {key: old, operator: DoesNotExist}]
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: 25%}}
  template:
    metadata:
      labels: {app: shop, tier: front}
      annotations: {example.com/note: open}
    spec:
      containers:
        - name: shop
          image: shop
          ports: [{containerPort: 80}]
          resources: {limits: {cpu: 1}, requests: {cpu: 100m}}
status: {replicas: 1}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: shop}
spec:
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec: {restartPolicy: Always, containers: [{name: shop, image: shop}]}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: shop}
spec:
  replicas: 1
  selector: {app: shop}
  template:
    metadata: {labels: {app: shop}}
    spec: {containers: [{name: shop, image: shop}]}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: sweeper}
spec:
  selector: {matchLabels: {app: sweeper}}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 10%, maxUnavailable: 0}}
  template:
    metadata: {labels: {app: sweeper}}
    spec:
      hostNetwork: true
      hostPID: true
      containers: [{name: sweep, image: sweep, ports: [{containerPort: 80, hostPort: 80}, {containerPort: 81}]}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: ledger}
spec:
  serviceName: ledger
  podManagementPolicy: Parallel
  ordinals: {start: 1}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 1}}
  selector: {matchLabels: {app: ledger}}
  template:
    metadata: {labels: {app: ledger}}
    spec:
      containers: [{name: ledger, image: ledger, volumeMounts: [{name: books, mountPath: /books}, {name: tmp, mountPath: /tmp}]}]
      volumes: [{name: tmp, emptyDir: {}}]
  volumeClaimTemplates:
    - metadata: {name: books}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: apps/v1
kind: ControllerRevision
metadata: {name: ledger-1}
revision: 1
data: {spec: {}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: knead}
spec:
  completionMode: Indexed
  completions: 10
  parallelism: 2
  backoffLimitPerIndex: 1
  maxFailedIndexes: 3
  ttlSecondsAfterFinished: 60
  managedBy: example.com/queue
  podReplacementPolicy: Failed
  podFailurePolicy:
    rules:
      - {action: FailIndex, onExitCodes: {containerName: knead, operator: In, values: [1, 42]}}
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
  successPolicy: {rules: [{succeededIndexes: "0,2-4", succeededCount: 2}]}
  template:
    metadata: {labels: {job-name: knead}}
    spec: {restartPolicy: Never, containers: [{name: knead, image: knead}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: by-hand}
spec:
  manualSelector: true
  selector: {matchLabels: {app: knead}}
  backoffLimit: 2
  activeDeadlineSeconds: 60
  template:
    metadata: {labels: {app: knead}}
    spec: {restartPolicy: OnFailure, containers: [{name: knead, image: knead}]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: dawn}
spec:
  schedule: "*/15 4-6 * JAN-NOV mon,fri"
  timeZone: Europe/Oslo
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 60
  successfulJobsHistoryLimit: 1
  jobTemplate:
    metadata: {labels: {app: dawn}}
    spec:
      template:
        spec: {restartPolicy: Never, containers: [{name: wake, image: wake}]}
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}
  minReplicas: 2
  maxReplicas: 5
  targetCPUUtilizationPercentage: 70
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}
  minReplicas: 2
  maxReplicas: 5
  metrics:
    - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}
    - {type: ContainerResource, containerResource: {name: memory, container: shop, target: {type: AverageValue, averageValue: 1Gi}}}
    - {type: Pods, pods: {metric: {name: orders}, target: {type: AverageValue, averageValue: 10}}}
    - type: Object
      object:
        describedObject: {apiVersion: v1, kind: Service, name: shop}
        metric: {name: hits, selector: {matchLabels: {verb: GET}}}
        target: {type: Value, value: 1k}
    - {type: External, external: {metric: {name: queue}, target: {type: Value, value: 30}}}
  behavior:
    scaleUp: {stabilizationWindowSeconds: 0, selectPolicy: Max, policies: [{type: Pods, value: 2, periodSeconds: 60}]}
    scaleDown: {selectPolicy: Disabled}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: shop}
spec:
  minAvailable: 50%
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector: {matchLabels: {app: shop}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: resting}
spec:
  suspend: true
  template:
    metadata: {labels: {app: dough}}
    spec:
      restartPolicy: Never
      nodeSelector: {example.com/zone: north}
      tolerations: [{key: cool, operator: Exists}]
      containers: [{name: main, image: main, resources: {requests: {cpu: 1}}}]
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata:
  name: annotated
  annotations:
    autoscaling.alpha.kubernetes.io/metrics: '[{"type": "Pods", "pods": {"metricName": "orders", "targetAverageValue": "5"}}]'
    autoscaling.alpha.kubernetes.io/behavior: '{"ScaleUp": {"Policies": [{"Type": "Pods", "Value": 1, "PeriodSeconds": 60}]}}'
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: counter}
  maxReplicas: 3
