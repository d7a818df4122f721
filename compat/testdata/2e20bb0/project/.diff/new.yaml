{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {mode: fast, new: "1"}}
---
{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: b}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: new}}
