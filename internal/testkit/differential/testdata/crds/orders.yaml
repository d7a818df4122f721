apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: orders.bakery.example.com}
spec:
  group: bakery.example.com
  scope: Namespaced
  names: {kind: Order, plural: orders}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          x-kubernetes-validations: [{rule: size(self.metadata.name) <= 40}]
          properties:
            status:
              type: object
              properties:
                phase: {type: string, enum: [Baking, Done]}
            spec:
              type: object
              required: [customer, lines]
              x-kubernetes-validations:
                - {rule: self.least <= self.most, message: least must not pass most}
                - {rule: "!has(self.discount) || self.lines.size() > 1"}
              properties:
                customer: {type: string, minLength: 2, maxLength: 20, pattern: "^[a-z][a-z0-9-]*$"}
                due: {type: string, format: date-time, nullable: true}
                least: {type: integer, minimum: 1, default: 1}
                most: {type: integer, format: int32, maximum: 100, exclusiveMaximum: true, default: 5}
                discount: {type: number, minimum: 0, maximum: 1, multipleOf: 0.25}
                share:
                  x-kubernetes-int-or-string: true
                  x-kubernetes-validations: [{rule: "type(self) == int ? self >= 0 : self.endsWith('%')"}]
                tags: {type: array, maxItems: 3, x-kubernetes-list-type: set, items: {type: string, maxLength: 10}}
                prices: {type: object, maxProperties: 2, additionalProperties: {type: integer, minimum: 0}}
                delivery:
                  type: object
                  oneOf: [{required: [address]}, {required: [pickup]}]
                  properties:
                    address: {type: string, format: ipv4}
                    pickup: {type: boolean}
                lines:
                  type: array
                  minItems: 1
                  maxItems: 10
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [item, size]
                  items:
                    type: object
                    required: [item]
                    x-kubernetes-validations: [{rule: "!has(self.glaze) || self.item == 'cake'"}]
                    properties:
                      item: {type: string, maxLength: 30}
                      size: {type: string, enum: [small, large], default: large}
                      count: {type: integer, minimum: 1, default: 1}
                      glaze: {type: string, not: {enum: [salt]}}
                notes: {type: object, x-kubernetes-preserve-unknown-fields: true}
                card: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
