# v1beta2 has a short external name beside a new field, and managementPolicies.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: vaults.demo.convgen.dev
spec:
  group: demo.convgen.dev
  scope: Cluster
  names: {kind: Vault, listKind: VaultList, plural: vaults, singular: vault}
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                deletionPolicy: {type: string, default: Delete, enum: [Delete, Orphan]}
                managementPolicy: {type: string, default: FullControl, enum: [FullControl, ObserveOnly, OrphanOnDelete]}
                forProvider:
                  type: object
                  properties:
                    groupName: {type: string}
                    size: {type: integer}
                    tier: {type: string}
            status:
              type: object
              properties:
                atProvider:
                  type: object
                  properties:
                    id: {type: string}
    - name: v1beta2
      served: true
      storage: false
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                deletionPolicy: {type: string, default: Delete, enum: [Delete, Orphan]}
                managementPolicies:
                  type: array
                  default: ["*"]
                  items: {type: string, enum: [Observe, Create, Update, Delete, LateInitialize, "*"]}
                forProvider:
                  type: object
                  properties:
                    groupName: {type: string}
                    region: {type: string}
                    size: {type: integer}
                    tier: {type: string}
            status:
              type: object
              properties:
                atProvider:
                  type: object
                  properties:
                    id: {type: string}
