# Without LateInitialize, nothing but the conversion puts these values into forProvider.
apiVersion: cloud.loopback.convgen.dev/v1beta1
kind: Database
metadata:
  name: orders
spec:
  managementPolicies: [Observe, Create, Update, Delete]
  forProvider:
    labels: {tier: gold, note: edit-0}
    storage:
      iops: 100
    network:
      - alias: main
      - alias: backup
  initProvider:
    region: north
    size: 10
    snapshot: monday
    parameters: {charset: utf8, timezone: utc}
    storage:
      type: ssd
    network:
      - subnet: a
      - subnet: b
---
apiVersion: cloud.loopback.m.convgen.dev/v1beta1
kind: Database
metadata:
  name: late-initialized
  namespace: default
spec:
  forProvider:
    labels: {note: edit-0}
  initProvider:
    region: south
    storage:
      type: hdd
      iops: 50
