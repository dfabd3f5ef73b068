apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: shop
spec:
  compositeTypeRef: {apiVersion: platform.convgen.dev/v1, kind: Shop}
  mode: Pipeline
  pipeline:
    - step: resources
      functionRef: {name: function-patch-and-transform}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: database
            base:
              apiVersion: cloud.loopback.m.convgen.dev/v1beta1
              kind: Database
              spec:
                managementPolicies: [Observe, Create, Update, Delete]
                forProvider:
                  size: 5
                initProvider:
                  snapshot: empty-shop
            patches:
              - fromFieldPath: spec.region
                toFieldPath: spec.initProvider.region
              - fromFieldPath: spec.note
                toFieldPath: spec.forProvider.labels.note
---
apiVersion: platform.convgen.dev/v1
kind: Shop
metadata:
  name: books
  namespace: default
spec:
  region: west
  note: edit-0
