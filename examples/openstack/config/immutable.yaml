InstanceV1.db.openstack.convgen.dev:
  conditional:
  - database.#
  - datastore.#
  - network.#
  - user.#
  immutable:
  - database[*].charset
  - database[*].collate
  - database[*].name
  - datastore.type
  - datastore.version
  - flavorId
  - name
  - network[*].fixedIpV4
  - network[*].fixedIpV6
  - network[*].port
  - network[*].uuid
  - size
  - user[*].databases
  - user[*].host
  - user[*].name
  - user[*].passwordSecretRef
  - volumeType
InstanceV1.db.openstack.m.convgen.dev:
  conditional:
  - database.#
  - datastore.#
  - network.#
  - user.#
  immutable:
  - database[*].charset
  - database[*].collate
  - database[*].name
  - datastore.type
  - datastore.version
  - flavorId
  - name
  - network[*].fixedIpV4
  - network[*].fixedIpV6
  - network[*].port
  - network[*].uuid
  - size
  - user[*].databases
  - user[*].host
  - user[*].name
  - user[*].passwordSecretRef
  - volumeType
NetworkV2.networking.openstack.convgen.dev:
  immutable:
  - availabilityZoneHints
  - region
  - tenantId
  - transparentVlan
  - valueSpecs
NetworkV2.networking.openstack.m.convgen.dev:
  immutable:
  - availabilityZoneHints
  - region
  - tenantId
  - transparentVlan
  - valueSpecs
SubnetV2.networking.openstack.convgen.dev:
  immutable:
  - cidr
  - ipVersion
  - ipv6AddressMode
  - ipv6RaMode
  - networkId
  - prefixLength
  - region
  - subnetpoolId
  - tenantId
  - valueSpecs
SubnetV2.networking.openstack.m.convgen.dev:
  immutable:
  - cidr
  - ipVersion
  - ipv6AddressMode
  - ipv6RaMode
  - networkId
  - prefixLength
  - region
  - subnetpoolId
  - tenantId
  - valueSpecs
UserV1.db.openstack.convgen.dev:
  immutable:
  - host
  - instanceId
  - name
  - passwordSecretRef
  - region
UserV1.db.openstack.m.convgen.dev:
  immutable:
  - host
  - instanceId
  - name
  - passwordSecretRef
  - region
