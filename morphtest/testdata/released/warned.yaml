# The server's warnings came after format 1.
apiVersion: v1
kind: Service
metadata: {name: external}
spec: {type: ExternalName, externalName: example.com, externalIPs: [192.0.2.1]}
