kinds:
  - kind: XDatabase.platform.example.org
    from: v1
    to: v2
    rules:
      - move: {from: spec.size, to: spec.storage.gb}
      - move: {from: status.host, to: status.endpoint}
      - drop: spec.owner
  - kind: App.platform.example.org
    from: v1
    to: v2
    rules:
      - move: {from: spec.image, to: spec.containerImage}
