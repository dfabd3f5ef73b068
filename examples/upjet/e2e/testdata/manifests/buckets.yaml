apiVersion: cloud.loopback.convgen.dev/v1beta1
kind: Bucket
metadata:
  name: receipts
spec:
  managementPolicies: [Observe, Create, Update, Delete]
  forProvider:
    description: edit-0
    encryption:
      - key: first
  initProvider:
    location: north
    retentionDays: 30
    placement: {rack: "1"}
    encryption:
      - algorithm: aes
