apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: ovens.bakery.example.com}
spec:
  group: bakery.example.com
  scope: Namespaced
  names: {kind: Oven, plural: ovens}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-validations:
            - {rule: "!has(self.status) || !has(self.status.trays) || self.status.trays <= self.spec.trays", fieldPath: .status.trays}
          properties:
            spec:
              type: object
              default: {}
              properties:
                trays: {type: integer, minimum: 1, default: 4}
                fuel: {type: string, maxLength: 9, x-kubernetes-validations: [{rule: self == oldSelf, reason: FieldValueForbidden}]}
            status:
              type: object
              required: [phase]
              properties:
                phase: {type: string, enum: [Cold, Hot], default: Cold}
                trays: {type: integer, minimum: 0}
                bakes: {type: integer, x-kubernetes-validations: [{rule: self >= oldSelf}]}
                lit: {type: string, format: date-time, nullable: true}
                zones: {type: object, maxProperties: 2, additionalProperties: {type: number, maximum: 300}}
                cooks: {type: array, maxItems: 3, x-kubernetes-list-type: set, items: {type: string, pattern: "^[a-z]+$"}}
                log: {type: object, x-kubernetes-preserve-unknown-fields: true}
                conditions:
                  type: array
                  maxItems: 4
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status]
                    x-kubernetes-validations: [{rule: "self.status == 'True' || has(self.reason)", reason: FieldValueRequired}]
                    properties:
                      type: {type: string, maxLength: 20}
                      status: {type: string, enum: ["True", "False", Unknown]}
                      reason: {type: string, minLength: 1}
