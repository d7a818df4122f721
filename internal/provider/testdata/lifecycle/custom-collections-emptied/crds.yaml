apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: crates.custom-collections-emptied.example.com}
spec:
  group: custom-collections-emptied.example.com
  scope: Namespaced
  names: {kind: Crate, plural: crates}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [tags]
              properties:
                notes: {type: object, additionalProperties: {type: string}}
                tags: {type: array, items: {type: string}, x-kubernetes-list-type: set}
