packagingAddsConversion: true
typed: ["Thing.*"]
replaceable: ["Thing.*"]
kinds:
  - kind: Thing.demo.convgen.dev
    from: v1beta1
    to: v1beta2
    rules:
      - move: {from: name, to: dbName}
      - move: {from: "mode[0].count", to: count}
      - map: {path: tier, values: {a: x, b: x}}
      - drop: old
      - externalName:
          template: "/regions/{{ .parameters.region }}/things/{{ .external_name }}"
          samples: [/regions/eu/things/one]
    immutable:
      add: [region]
      exempt: [tags]
      inLists: ["rules[*].id"]
