title: Two patches of one Secret leave each other alone, and its own keys, which nobody owns, outlive both
steps:
  - {config: 1.tf, fails: [does not exist]}
  - config: 1.tf
    before: [[apply, --server-side, -f, existing.yaml]]
    live: [{object: secret/patch-twice, has: {data: {theirs: eA==, one: MQ==, two: Mg==}}}]
  - config: 2.tf
    live: [{object: secret/patch-twice, has: {data: {theirs: eA==, three: Mw==}}, lacks: [data.one, data.two]}]
survivors: [{object: secret/patch-twice, has: {data: {theirs: eA==}}, lacks: [data.three]}]
