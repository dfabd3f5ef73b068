---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: services.compute.demo.convgen.dev
spec:
  group: compute.demo.convgen.dev
  names:
    categories:
    - crossplane
    - managed
    kind: Service
    plural: services
  scope: Cluster
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              forProvider:
                properties:
                  disk:
                    properties:
                      size:
                        type: number
                      type:
                        description: Changing this creates a new service.
                        type: string
                    type: object
                  image:
                    description: The image to run.
                    type: string
                  replicas:
                    description: Changing this creates a new service if it is the
                      only one.
                    type: number
                  zone:
                    description: |-
                      Where the service runs. Changing this
                      creates a new service.
                    type: string
                type: object
              initProvider:
                properties:
                  disk:
                    properties:
                      size:
                        type: number
                      type:
                        type: string
                    type: object
                  image:
                    type: string
                  replicas:
                    type: number
                  zone:
                    type: string
                type: object
              managementPolicies:
                default:
                - '*'
                items:
                  enum:
                  - Observe
                  - Create
                  - Update
                  - Delete
                  - LateInitialize
                  - '*'
                  type: string
                type: array
              providerConfigRef:
                properties:
                  name:
                    type: string
                type: object
            required:
            - forProvider
            type: object
            x-kubernetes-validations:
            - message: spec.forProvider.zone is a required parameter
              rule: '!(''*'' in self.managementPolicies || ''Create'' in self.managementPolicies)
                || has(self.forProvider.zone) || (has(self.initProvider) && has(self.initProvider.zone))'
        required:
        - spec
        type: object
    served: true
    storage: true
