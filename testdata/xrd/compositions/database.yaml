apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: database
spec:
  compositeTypeRef:
    apiVersion: platform.example.org/v1
    kind: XDatabase
  mode: Pipeline
  pipeline:
    - step: render
      functionRef: {name: function-patch-and-transform}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: settings
            base: {apiVersion: v1, kind: ConfigMap, metadata: {name: database, namespace: default}}
            readinessChecks: [{type: None}]
            patches:
              - fromFieldPath: spec.size
                toFieldPath: data.size
                transforms: [{type: convert, convert: {toType: string}}]
              - type: ToCompositeFieldPath
                fromFieldPath: metadata.name
                toFieldPath: status.host
