{apiVersion: v1, kind: Secret, metadata: {name: patch-twice}, stringData: {theirs: x}}
