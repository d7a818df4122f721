title: A StorageClass's parameters change, which the server allows only by replacement
source: https://github.com/gavinbunney/terraform-provider-kubectl/issues/117
steps:
- {config: 1.tf}
- config: 2.tf
  live:
  - object: storageclass/immutable-field
    has:
      parameters: {encrypted: 'true'}
