# The policy allows a replacement, so a conversion that looks like a change would delete the zone.
apiVersion: cloud.loopback.m.convgen.dev/v1beta1
kind: Zone
metadata:
  name: shop
  namespace: default
spec:
  managementPolicies: [Observe, Create, Update, Delete, Replace]
  forProvider:
    domain: example.org.
    description: edit-0
  initProvider:
    lifetime: 60s
