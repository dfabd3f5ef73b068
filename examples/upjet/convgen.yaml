replaceable: ["*"]
kinds:
  - kind: Database.*
    immutable:
      inLists:
        - network[*].subnet
  - kind: Bucket.*
    immutable:
      inLists:
        - encryption[*].algorithm
