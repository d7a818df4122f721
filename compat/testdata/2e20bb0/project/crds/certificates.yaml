# A small CRD to try morphcheck on.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: certificates.certs.example.com
spec:
  group: certs.example.com
  scope: Namespaced
  names:
    kind: Certificate
    plural: certificates
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              description: The certificate that is wanted.
              required: [secretName]
              x-kubernetes-validations:
                - rule: "!has(self.renewBefore) || self.renewBefore < self.duration"
                  message: renewBefore must be shorter than duration
                  fieldPath: .renewBefore
              properties:
                secretName:
                  type: string
                  maxLength: 253
                  description: The Secret that receives the key and the certificate.
                dnsNames:
                  type: array
                  x-kubernetes-list-type: set
                  items: {type: string, format: hostname}
                  description: The host names that the certificate is for.
                duration:
                  type: string
                  format: duration
                  default: 2160h
                  description: How long the certificate is valid.
                renewBefore:
                  type: string
                  format: duration
                  description: How long before its end the certificate is renewed.
                algorithm:
                  type: string
                  enum: [RSA, ECDSA, Ed25519]
                  default: ECDSA
                  description: The kind of private key.
            status:
              type: object
              properties:
                notAfter: {type: string, format: date-time}
