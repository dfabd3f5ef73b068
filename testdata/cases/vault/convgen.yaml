kinds:
  - kind: Vault.demo.convgen.dev
    from: v1beta1
    to: v1beta2
    rules:
      - externalName:
          template: "/accounts/{{ .setup.configuration.account }}/groups/{{ .parameters.group_name }}/regions/{{ .parameters.region }}/vaults/{{ .external_name }}"
          samples: [/accounts/1/groups/prod/regions/eu/vaults/keys]
