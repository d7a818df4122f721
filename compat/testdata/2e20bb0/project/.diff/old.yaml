{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {mode: slow, gone: "1"}}
---
{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: a}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: old}}
