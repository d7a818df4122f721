apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: mixer.example.com}
spec:
  extendedResourceName: example.com/mixer
  selectors: [{cel: {expression: 'device.driver == "mixer.example.com"'}}]
  config: [{opaque: {driver: mixer.example.com, parameters: {speed: 2}}}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: mixer}
spec:
  devices:
    requests:
      - name: bowl
        exactly:
          deviceClassName: mixer.example.com
          allocationMode: ExactCount
          count: 2
          selectors: [{cel: {expression: 'device.attributes["mixer.example.com"].steel'}}]
          tolerations: [{key: worn, operator: Equal, value: little, effect: NoSchedule}]
      - name: hook
        firstAvailable:
          - name: large
            deviceClassName: mixer.example.com
            selectors: [{cel: {expression: 'device.capacity["mixer.example.com"].dough.isGreaterThan(quantity("5"))'}}]
          - {name: any, deviceClassName: mixer.example.com, allocationMode: All}
    constraints: [{requests: [bowl, hook/large], matchAttribute: mixer.example.com/maker}]
    config: [{requests: [hook], opaque: {driver: mixer.example.com, parameters: {speed: 1}}}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: scale}
spec:
  metadata: {labels: {app: scale}}
  spec:
    devices:
      requests: [{name: grams, exactly: {deviceClassName: scale.example.com}}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: shelf-mixers}
spec:
  driver: mixer.example.com
  nodeName: shelf
  pool: {name: north/shelf, generation: 1, resourceSliceCount: 1}
  devices:
    - name: first
      attributes:
        steel: {bool: true}
        maker: {string: mill}
        example.com/firmware: {version: 1.2.3-rc.1}
        speeds: {int: 0}
      allowMultipleAllocations: true
      capacity:
        dough: {value: 10, requestPolicy: {default: 2, validValues: [1, 2, 5]}}
        power: {value: 100, requestPolicy: {default: 20, validRange: {min: 10, max: 50}}}
      taints: [{key: worn, value: little, effect: NoSchedule}]
      consumesCounters: []
      bindingConditions: [Plugged]
      bindingFailureConditions: [Tripped]
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: north-mixers}
spec:
  driver: mixer.example.com
  nodeSelector:
    nodeSelectorTerms: [{matchExpressions: [{key: example.com/zone, operator: In, values: [north]}]}]
  pool: {name: north, resourceSliceCount: 2}
  sharedCounters: [{name: motor, counters: {watts: {value: 500}}}]
---
apiVersion: resource.k8s.io/v1
kind: DeviceTaintRule
metadata: {name: cleaning}
spec:
  deviceSelector: {driver: mixer.example.com, pool: north, device: first}
  taint: {key: wet, value: very, effect: NoExecute}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: shared-mixers}
spec:
  driver: mixer.example.com
  perDeviceNodeSelection: true
  pool: {name: north, resourceSliceCount: 2}
  devices: [{name: first, allNodes: true}]
