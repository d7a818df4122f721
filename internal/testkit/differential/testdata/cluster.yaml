apiVersion: v1
kind: Namespace
metadata: {name: bakery, labels: {team: bread}}
spec: {finalizers: [kubernetes, example.com/sweep]}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: baker}
secrets: [{name: baker}]
imagePullSecrets: [{name: registry}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: "bakery:Reader"}
rules: [{apiGroups: [""], resources: [pods], resourceNames: [oven], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: inspector}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {example.com/inspect: "true"}}]}
rules:
  - {apiGroups: [apps], resources: ["*"], verbs: [list]}
  - {nonResourceURLs: [/healthz], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: readers}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "bakery:Reader"}
subjects: [{kind: ServiceAccount, name: baker}, {kind: User, name: Night Shift, apiGroup: rbac.authorization.k8s.io}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: inspectors}
roleRef: {kind: ClusterRole, name: inspector}
subjects: [{kind: ServiceAccount, name: baker, namespace: bakery}, {kind: Group, name: inspectors}]
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: rations}
spec:
  hard: {pods: 10, requests.cpu: 4, count/jobs.batch: 5, requests.example.com/whisk: 2}
  scopes: [NotTerminating, NotBestEffort]
  scopeSelector:
    matchExpressions: [{scopeName: PriorityClass, operator: In, values: [urgent]}, {scopeName: Terminating, operator: Exists}]
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: shelves}
spec: {hard: {requests.storage: 1Ti, services: 3}}
---
apiVersion: v1
kind: LimitRange
metadata: {name: portions}
spec:
  limits:
    - type: Container
      min: {cpu: 100m}
      defaultRequest: {cpu: 200m, example.com/whisk: 1}
      default: {cpu: 500m, memory: 1Gi}
      max: {cpu: 2, example.com/whisk: 1}
      maxLimitRequestRatio: {cpu: 4}
    - {type: Pod, max: {memory: 4Gi}}
    - {type: PersistentVolumeClaim, min: {storage: 1Gi}}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: urgent}
value: 1000
preemptionPolicy: Never
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: sandbox}
handler: sandbox
overhead: {podFixed: {memory: 100Mi}}
scheduling:
  nodeSelector: {sandbox: "true"}
  tolerations: [{key: sandbox, operator: Exists}]
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: head-baker}
spec: {holderIdentity: oven, leaseDurationSeconds: 15, leaseTransitions: 0, renewTime: "2030-01-31T12:00:00.000000Z"}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.loaves.example.com}
spec:
  group: loaves.example.com
  version: v1
  groupPriorityMinimum: 100
  versionPriority: 10
  caBundle: dGVh
  service: {name: loaves, namespace: bakery, port: 443}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: taster}
webhooks:
  - name: taste.example.com
    admissionReviewVersions: [v1, v2]
    sideEffects: None
    timeoutSeconds: 5
    failurePolicy: Ignore
    matchPolicy: Exact
    clientConfig: {caBundle: dGVh, service: {name: taster, namespace: bakery, path: /taste/v1, port: 8443}}
    namespaceSelector: {matchLabels: {team: bread}}
    matchConditions: [{name: example.com/always, expression: "true"}]
    rules:
      - {operations: [CREATE, UPDATE], apiGroups: ["", apps], apiVersions: [v1], resources: [pods, pods/*, "*/scale"], scope: Namespaced}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: glazer}
webhooks:
  - name: glaze.example.com
    admissionReviewVersions: [v1beta1]
    sideEffects: NoneOnDryRun
    reinvocationPolicy: IfNeeded
    clientConfig: {url: "https://example.com/glaze"}
    rules: [{operations: ["*"], apiGroups: ["*"], apiVersions: ["*"], resources: ["*", pods/log]}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: fresh}
spec:
  failurePolicy: Fail
  paramKind: {apiVersion: example.com/v1, kind: Limit}
  matchConstraints:
    resourceRules: [{operations: [CREATE], apiGroups: [apps], apiVersions: [v1], resources: [deployments], resourceNames: [shop]}]
  variables: [{name: age, expression: "1"}]
  validations: [{expression: "true", message: is stale, reason: Invalid}]
  auditAnnotations: [{key: age, valueExpression: "'new'"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: fresh}
spec:
  policyName: fresh
  validationActions: [Deny, Audit]
  paramRef: {name: limits, namespace: bakery, parameterNotFoundAction: Deny}
  matchResources: {namespaceSelector: {matchLabels: {team: bread}}}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: bakers}
spec:
  matchingPrecedence: 500
  priorityLevelConfiguration: {name: bakers}
  distinguisherMethod: {type: ByUser}
  rules:
    - subjects:
        - {kind: ServiceAccount, serviceAccount: {name: "*", namespace: bakery}}
        - {kind: User, user: {name: baker}}
        - {kind: Group, group: {name: bakers}}
      resourceRules: [{verbs: [get, list], apiGroups: [""], resources: [pods], namespaces: [bakery]}]
      nonResourceRules: [{verbs: ["*"], nonResourceURLs: [/healthz/*, /version]}]
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: bakers}
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: 10
    lendablePercent: 50
    limitResponse: {type: Queue, queuing: {queues: 16, handSize: 4, queueLengthLimit: 50}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata: {name: glaze}
spec:
  reinvocationPolicy: Never
  matchConstraints:
    resourceRules: [{apiGroups: [bakery.example.com], apiVersions: [v1], operations: [CREATE], resources: [cakes]}]
  matchConditions: [{name: plain, expression: "!has(object.glaze)"}]
  variables: [{name: glaze, expression: '"sugar"'}]
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration: {expression: "Object{glaze: variables.glaze}"}
    - patchType: JSONPatch
      jsonPatch: {expression: '[JSONPatch{op: "add", path: "/shiny", value: true}]'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata: {name: glaze}
spec:
  policyName: glaze
  matchResources:
    resourceRules: [{apiGroups: [bakery.example.com], apiVersions: [v1], operations: [UPDATE], resources: [cakes]}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: cakes.bakery.example.com}
spec:
  group: bakery.example.com
  scope: Namespaced
  names: {plural: cakes, kind: Cake}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            baked: {type: string, format: date, x-kubernetes-validations: [{rule: self == oldSelf}]}
