apiVersion: v1
kind: ConfigMap
metadata: {name: not-a-crd}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: notes.test.convgen.dev}
spec:
  group: test.convgen.dev
  names: {kind: Note, listKind: NoteList, plural: notes, singular: note}
  scope: Namespaced
  versions:
  - name: v1beta1
    served: true
    storage: true
    schema: &schema
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              title: {type: string}
              text: {type: string}
  - name: v1
    served: true
    storage: false
    schema: *schema
  - name: v2
    served: false
    storage: false
    schema: *schema
