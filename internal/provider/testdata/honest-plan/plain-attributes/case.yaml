title: name, namespace, uid and status serve outputs and for_each, and an update leaves the uid known
steps:
- config: 1.tf
  outputs: {id: default/plain-attributes, uid_length: 36, address: none}
  live:
  - {object: service/plain-attributes}
- config: 1.tf
  before:
  - [patch, service/plain-attributes, --subresource=status, --field-manager=cloud, --type=merge, -p, '{"status":{"loadBalancer":{"ingress":[{"ip":"192.0.2.1"}]}}}']
  outputs: {address: 192.0.2.1}
- config: 2.tf
  in_place: true
