replaceable: ["*.networking.*"]
kinds:
  - kind: InstanceV1.db.*
    immutable:
      # These stay in initProvider, to show blocks that lose only some of their leaves.
      exempt:
        - datastore.version
        - network[*].port
        - user[*].databases
      # In a repeated block that stays, only the leaves named here go.
      inLists:
        - network[*].uuid
        - user[*].passwordSecretRef
