apiVersion: v1
kind: Service
metadata:
  name: shop
  annotations: {service.kubernetes.io/topology-mode: Auto}
spec:
  selector: {app: shop}
  clusterIP: 10.96.7.7
  clusterIPs: [10.96.7.7]
  ipFamilies: [IPv4]
  ipFamilyPolicy: SingleStack
  internalTrafficPolicy: Local
  trafficDistribution: PreferClose
  sessionAffinity: ClientIP
  sessionAffinityConfig: {clientIP: {timeoutSeconds: 600}}
  ports:
    - {name: http, port: 80, targetPort: http, appProtocol: http}
    - {name: bell, port: 81, targetPort: 8081, protocol: UDP}
---
apiVersion: v1
kind: Service
metadata: {name: door}
spec:
  type: LoadBalancer
  externalIPs: [192.0.2.1]
  externalTrafficPolicy: Local
  healthCheckNodePort: 31000
  allocateLoadBalancerNodePorts: false
  loadBalancerClass: example.com/door
  loadBalancerSourceRanges: [192.0.2.0/24]
  ports: [{name: http, port: 80, nodePort: 31001}, {name: https, port: 443, nodePort: 31002}]
---
apiVersion: v1
kind: Service
metadata: {name: hatch}
spec: {type: NodePort, ports: [{port: 80}]}
---
apiVersion: v1
kind: Service
metadata: {name: ledger}
spec: {clusterIP: None, selector: {app: ledger}}
---
apiVersion: v1
kind: Service
metadata: {name: mill}
spec: {type: ExternalName, externalName: mill.example.com.}
---
apiVersion: v1
kind: Endpoints
metadata: {name: mill}
subsets:
  - addresses: [{ip: 10.0.0.1, hostname: mill, nodeName: cellar, targetRef: {kind: Pod, name: mill}}]
    notReadyAddresses: [{ip: 10.0.0.2}]
    ports: [{name: http, port: 80, protocol: TCP, appProtocol: http}, {name: https, port: 443}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: mill}
addressType: IPv4
endpoints:
  - addresses: [10.0.0.1]
    hostname: mill
    nodeName: cellar
    zone: north
    conditions: {ready: true}
    hints: {forZones: [{name: north}]}
ports: [{name: http, port: 80, protocol: TCP, appProtocol: http}, {port: 443}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: mill-6}
addressType: IPv6
endpoints: [{addresses: ["2001:db8::1"]}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: shop
  annotations: {kubernetes.io/ingress.class: door}
spec:
  ingressClassName: door
  defaultBackend: {resource: {apiGroup: example.com, kind: Bucket, name: closed}}
  tls: [{hosts: [shop.example.com, "*.example.com"], secretName: shop}]
  rules:
    - host: shop.example.com
      http:
        paths:
          - {path: /, pathType: Prefix, backend: {service: {name: shop, port: {number: 80}}}}
          - {path: /old.*, pathType: ImplementationSpecific, backend: {service: {name: shop, port: {name: http}}}}
    - host: "*.example.com"
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: door}
spec:
  controller: example.com/door
  parameters: {apiGroup: example.com, kind: Door, name: front, scope: Namespace, namespace: bakery}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: shop}
spec:
  podSelector: {matchLabels: {app: shop}}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - ipBlock: {cidr: 10.0.0.0/8, except: [10.1.0.0/16]}
        - {namespaceSelector: {}, podSelector: {matchLabels: {app: door}}}
      ports: [{port: http, protocol: TCP}]
  egress:
    - to: [{namespaceSelector: {matchExpressions: [{key: team, operator: Exists}]}}]
      ports: [{port: 8000, endPort: 9000}]
