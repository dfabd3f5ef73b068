- name: whole blocks leave initProvider
  versions:
  - {for: &all {disk: [{type: str, size: int}], rules: [{id: str, weight: int}], extra: any}, init: *all}
  - {for: {disk: {type: str, size: int}, rules: [{id: str, weight: int}], extra: any}, init: {}}
  cases:
  - name: an empty block is a setting too
    given: {init: {rules: [{}, {}]}}
    want:  {for: {rules: [{}, {}]}}
  - name: they merge leaf by leaf
    given: {for: {disk: [{size: 1}], rules: [{weight: 1}]}, init: {disk: [{type: a, size: 2}], rules: [{id: a}, {id: b}]}}
    want:  {for: {disk: {type: a, size: 1}, rules: [{id: a, weight: 1}]}}
  - name: a field that is set later stays enforced
    given: {init: {disk: [{type: a}]}}
    edit:  {for: {disk: {size: 3}}}
    back:  {for: {disk: [{size: 3}]}, init: {disk: [{type: a}]}}
  - name: a deleted block does not come back
    given: {for: {disk: [{size: 1}]}, init: {disk: [{type: a, size: 2}]}}
    edit:  {for: {disk: null}}
    back:  {for: {}}
  - name: an item that lost by length does not come into force
    given: {for: {rules: [{id: x}]}, init: {rules: [{}, {id: b}]}}
    edit:  {for: {rules: [{id: x}, {weight: 1}]}}
    back:  {for: {rules: [{id: x}, {weight: 1}]}}
  - name: free-form content merges as upjet's does
    given: {for: {extra: {a: 1, b: {c: 0}}}, init: {extra: {a: 2, b: {c: 3}, d: [1], e: null}}}
    want:  {for: {extra: {a: 1, b: {c: 3}, d: [1]}}}

- name: references
  versions:
  - {for: &ids {ids: [str], groupRefs: [ref ids], groupSelector: selector ids}, init: *ids}
  - {for: *ids, init: {}}
  cases:
  - name: an empty selector selects anything, so it is set
    given: {for: {groupSelector: {}}, init: {ids: [a]}}
    want:  {for: {}}
  - name: an empty list of references is not
    given: {for: {groupRefs: []}, init: {ids: [a]}}
    want:  {for: {ids: [a]}}

- name: a unit is renamed and leaves initProvider
  versions:
  - {for: &sg {sg: str, sgRef: ref sg, sgSelector: selector sg, net: str, netRef: ref net}, init: *sg}
  - {for: {sgId: str, sgRef: ref sgId, sgSelector: selector sgId, vpc: str, vpcRef: ref vpc}, init: {}}
  rules:
  - move: {from: sg, to: sgId}
  - move: {from: net, to: vpc}
  cases:
  - name: it is still one, whether its reference keeps its name or not
    given: {for: {sgRef: {name: a}, net: b}, init: {sg: old, netRef: {name: old}}}
    want:  {for: {sgRef: {name: a}, vpc: b}}

- name: equal items
  versions:
  - {for: {rules: [{a: str, note: str}], port: num}, init: {port: int}}
  - {for: {rules: [{a: str}], port: num}, init: {}}
  cases:
  - name: an edit to one leaves the other its own
    given: {for: {rules: [{a: k, note: "1"}, {a: k, note: "2"}]}}
    edit:  {for: {rules: [{a: x}, {a: k}]}}
    back:  {for: {rules: [{a: x, note: "1"}, {a: k, note: "2"}]}}
  - name: they keep their order when they shift
    given: {for: {rules: [{a: k, note: "1"}, {a: k, note: "2"}, {a: z}]}}
    edit:  {for: {rules: [{a: z}, {a: k}, {a: k}]}}
    back:  {for: {rules: [{a: z}, {a: k, note: "1"}, {a: k, note: "2"}]}}
  - name: an integer moves into a number, and stays there once it is none
    given: {init: {port: 1}}
    want:  {for: {port: 1}}
    edit:  {for: {port: 1.5}}
    back:  {for: {port: 1.5}}

- name: keyed lists
  versions:
  - {for: &keyed {vpc: [{index: str, subnet: str, name: str}]}, init: *keyed}
  - {for: *keyed, init: {vpc: [{index: str, name: str}]}}
  cases:
  - name: a list that the move makes has its keys
    given: {init: {vpc: [{index: "0"}, {index: "1", subnet: a}]}}
    want:  {for: {vpc: [{index: "0"}, {index: "1", subnet: a}]}, init: {vpc: [{index: "0"}, {index: "1"}]}}
  - name: and so has one that the way back makes
    given: {for: {vpc: [{index: "4", name: x}]}, init: {vpc: [{index: "4", subnet: a}]}}
    edit:  {init: null}
    back:  {for: {vpc: [{index: "4", name: x}]}, init: {vpc: [{index: "4", subnet: a}]}}

- name: forProvider gains what leaves initProvider
  versions:
  - {for: {region: str}, init: {zone: str}}
  - {for: {region: str, zone: str}, init: {}}
  cases:
  - name: it moves
    given: {init: {zone: a}}
    want:  {for: {zone: a}}
  - name: and always goes back, since nothing else can show it
    from: v1beta2
    to: v1beta1
    given: {for: {zone: a}}
    want:  {init: {zone: a}}

- name: moves between blocks
  versions:
  - for: {mode: [{shards: int}], operation: str, shards: int, key: str, rules: [{cidr: str}]}
  - for: {mode: str, shards: int, encryption: {key: str, kind: str}, rules: [{source: {cidr: str}}]}
  rules:
  - move: {from: "mode[0].shards", to: shards}
  - move: {from: operation, to: mode}
  - move: {from: key, to: encryption.key}
  - move: {from: "rules[*].cidr", to: "rules[*].source.cidr"}
  cases:
  - name: out of a block, into a new one, and within each item
    given: {for: {mode: [{shards: 2}], key: k, rules: [{cidr: a}, {}]}}
    want:  {for: {shards: 2, encryption: {key: k}, rules: [{source: {cidr: a}}, {}]}}
  - name: an edit follows the value into its block
    given: {for: {mode: [{shards: 2}]}}
    edit:  {for: {shards: 3, mode: enabled}}
    back:  {for: {mode: [{shards: 3}], operation: enabled}}
  - name: a name that meant something else is free
    given: {for: {mode: [{}, {shards: 2}], operation: enabled}}
    want:  {for: {mode: enabled}}
  - name: the rest of the new block outlives a deletion
    from: v1beta2
    to: v1beta1
    given: {for: {encryption: {key: k, kind: aes}}}
    want:  {for: {key: k}}
    edit:  {for: {key: null}}
    back:  {for: {encryption: {kind: aes}}}

- name: tables
  versions:
  - for: {tier: str, enabled: bool, zones: [str], ports: [str]}
  - for: {tier: str, enabled: str, zones: [str], ports: [int32]}
  rules:
  - map: {path: tier, values: {basic: standard, free: standard}}
  - map: {path: enabled, values: {"true": Enabled, "false": Disabled}}
  - map: {path: zones, values: {a: eu-a}}
  cases:
  - name: values are translated, and others stay
    given: {for: {tier: free, enabled: true, zones: [a, b]}}
    want:  {for: {tier: standard, enabled: Enabled, zones: [eu-a, b]}}
  - name: a new object goes down to the first row
    from: v1beta2
    to: v1beta1
    given: {for: {tier: standard, enabled: Sometimes}}
    want:  {for: {tier: basic}}
  - name: an edit beats the saved value
    given: {for: {tier: free}}
    edit:  {for: {tier: gold}}
    back:  {for: {tier: gold}}
  - name: items keep their spelling past an edit, and what does not fit is left out
    given: {for: {ports: ["080", http, "4294967296", "443"]}}
    want:  {for: {ports: [80, 443]}}
    edit:  {for: {ports: [22, 80]}}
    back:  {for: {ports: ["22", "080"]}}

- name: upjet's annotation
  versions:
  - for: {disk: [{size: int}], rules: [{id: str}], region: str}
  - for: {disk: {size: int, type: str}, rules: [{id: str, note: str}], region: str, tier: str, logs: [{level: str}]}
  cases:
  - name: its fields are restored where the version has a place for them
    annotations: &upjet
      internal.upjet.crossplane.io/field-conversions: >-
        {"spec.forProvider.tier": "gold", "spec.forProvider.disk[0].type": "ssd", "spec.forProvider.rules[1].note": "b",
        "spec.forProvider.rules[7].note": "gone", "spec.forProvider.rules[0].note": 5, "spec.forProvider.region": "eu"}
    given: {for: {disk: [{size: 1}], rules: [{id: a}, {id: b}]}}
    want:  {for: {tier: gold, disk: {size: 1, type: ssd}, rules: [{id: a}, {id: b, note: b}]}}
  - name: and inside a block that is new as a whole
    annotations: {internal.upjet.crossplane.io/field-conversions: '{"spec.forProvider.logs[1].level": "b", "spec.forProvider.logs[0].level": "a"}'}
    given: {for: {region: us}}
    want:  {for: {region: us, logs: [{level: a}, {level: b}]}}
  - name: it does not revive a deleted field
    annotations: *upjet
    given: {for: {region: us}}
    edit:  {for: {tier: null}}
    back:  {for: {region: us}}
  - name: one that does not parse is ignored
    annotations: {internal.upjet.crossplane.io/field-conversions: "[1,"}
    given: {for: {region: us}}
    want:  {for: {region: us}}

- name: a full ID becomes a name
  versions:
  - {for: &place {group: str, groupRef: ref group, groupSelector: selector group}, init: *place, at: {id: str}}
  - {for: {group: str, groupRef: ref group, groupSelector: selector group, port: int}, init: *place, at: {id: str}}
  rules:
  - externalName:
      template: "/groups/{{ .parameters.group }}/{{ .parameters.port }}/{{ .external_name }}"
      samples: [/groups/prod/22/ssh]
  cases:
  - name: it fills in the fields
    given: {name: /groups/prod/22/ssh}
    want:  {name: ssh, for: {group: prod, port: 22}}
  - name: fixed text keeps its case, and an empty field comes back
    given: {name: /GROUPS/Prod/22/ssh, for: {group: ""}}
    want:  {name: ssh, for: {group: Prod, port: 22}}
  - name: initProvider counts as set
    given: {name: /groups/prod/22/ssh, init: {group: prod}}
    want:  {name: ssh, for: {port: 22}, init: {group: prod}}
  - name: a name that does not match is kept, whatever is edited
    given: {name: ssh, for: {group: prod}}
    want:  {name: ssh, for: {group: prod}}
    edit:  {for: {port: 22}}
    back:  {name: ssh, for: {group: prod}}
  - name: an ID that a field contradicts is kept
    given: {name: /groups/prod/22/ssh, for: {group: test}}
    want:  {name: /groups/prod/22/ssh, for: {group: test}}
  - name: so is one beside a reference that is not resolved
    given: {name: /groups/prod/22/ssh, for: {groupRef: {name: a}}}
    want:  {name: /groups/prod/22/ssh, for: {groupRef: {name: a}}}
  - name: so is one with two readings
    given: {name: /groups/prod/22/80/ssh}
    want:  {name: /groups/prod/22/80/ssh}
  - name: so is one that a field cannot hold exactly
    given: {name: /groups/prod/022/ssh}
    want:  {name: /groups/prod/022/ssh}
  - name: an edited name goes into the ID
    given: {name: /groups/prod/22/ssh}
    edit:  {name: shell}
    back:  {name: /groups/prod/22/shell}
  - name: an edited field goes into the ID
    given: {name: /groups/prod/22/ssh}
    edit:  {for: {group: test}}
    back:  {name: /groups/test/22/ssh, for: {group: test}}
  - name: a deleted field stays deleted
    given: {name: /groups/prod/22/ssh}
    edit:  {for: {port: null}}
    back:  {name: ssh, for: {group: prod}}
  - name: a new object gets its ID, though the name holds the separator
    from: v1beta2
    to: v1beta1
    given: {name: 80/ssh, for: {group: prod, port: 22}}
    want:  {name: /groups/prod/22/80/ssh, for: {group: prod}}
  - name: an edited ID wins over the saved field
    from: v1beta2
    to: v1beta1
    given: {name: ssh, for: {group: prod, port: 22}}
    edit:  {name: /groups/prod/80/web}
    back:  {name: web, for: {group: prod, port: 80}}
  - name: a field that is edited against the ID points at no other resource
    from: v1beta2
    to: v1beta1
    given: {name: ssh, for: {group: prod, port: 22}}
    edit:  {for: {group: test}}
    back:  {name: /groups/prod/22/ssh, for: {group: test, port: 22}}
  - name: an import by full ID in the newer version waits for the provider
    from: v1beta2
    to: v1beta1
    given: {name: /groups/prod/22/ssh}
    want:  {name: /groups/prod/22/ssh}

- name: an ID has the provider's settings
  versions: [{for: {size: int}, at: {id: str}}, {for: {size: int}, at: {id: str}}]
  rules:
  - externalName:
      template: "/subscriptions/{{ .setup.configuration.subscription_id }}/resourceGroups/{{ .external_name }}"
      samples: [/subscriptions/0f3c/resourcegroups/prod]
  cases:
  - name: the record keeps them
    given: {name: /subscriptions/0f3c/resourcegroups/prod}
    want:  {name: prod}
    edit:  {name: test}
    back:  {name: /subscriptions/0f3c/resourceGroups/test}
  - name: a new object has them in its status
    from: v1beta2
    to: v1beta1
    given: {name: prod, at: {id: /subscriptions/0f3c/resourceGroups/prod}}
    want:  {name: /subscriptions/0f3c/resourceGroups/prod, at: {id: /subscriptions/0f3c/resourceGroups/prod}}
  - name: until then it keeps its name
    from: v1beta2
    to: v1beta1
    given: {name: prod}
    want:  {name: prod}

- name: managementPolicy becomes managementPolicies
  versions:
  - {managementPolicy: str=FullControl, deletionPolicy: str=Delete}
  - {managementPolicies: "strs=*", deletionPolicy: str=Delete}
  cases:
  - {name: FullControl, given: {managementPolicy: FullControl}, want: {managementPolicies: ["*"]}}
  - {name: ObserveOnly, given: {managementPolicy: ObserveOnly}, want: {managementPolicies: [Observe]}}
  - {name: OrphanOnDelete, given: {managementPolicy: OrphanOnDelete}, want: {managementPolicies: [Observe, Create, Update, LateInitialize]}}
  - {name: an unknown value, given: {managementPolicy: Full}, want: {managementPolicies: [Observe]}}
  - {name: equal defaults, given: {deletionPolicy: Orphan}, want: {deletionPolicy: Orphan}}
  - {name: a pause, from: v1beta2, to: v1beta1, given: {managementPolicies: []}, want: {managementPolicy: ObserveOnly}}
  - {name: Replace, from: v1beta2, to: v1beta1, given: {managementPolicies: ["*", Replace]}, want: {managementPolicy: FullControl}}
  - {name: a set that no provider accepts, from: v1beta2, to: v1beta1, given: {managementPolicies: ["*", Observe]}, want: {managementPolicy: ObserveOnly}}
  - name: an edit wins over the saved set
    from: v1beta2
    to: v1beta1
    given: {managementPolicies: [Observe, Create, Delete]}
    want:  {managementPolicy: ObserveOnly}
    edit:  {managementPolicy: OrphanOnDelete}
    back:  {managementPolicies: [Observe, Create, Update, LateInitialize]}
  - name: a saved Delete does not override an Orphan that is set later
    from: v1beta2
    to: v1beta1
    given: {managementPolicies: &five [Observe, Create, Update, Delete, LateInitialize]}
    edit:  {deletionPolicy: Orphan}
    back:  {managementPolicies: ["*"], deletionPolicy: Orphan}
  - {name: it does override its own, from: v1beta2, to: v1beta1, given: {managementPolicies: *five, deletionPolicy: Orphan}}

- name: the policies' defaults differ, and deletionPolicy goes
  versions:
  - {managementPolicy: str=ObserveOnly, deletionPolicy: str}
  - {managementPolicies: "strs=*"}
  cases:
  - {name: the old default is written out, given: {deletionPolicy: Delete}, want: {managementPolicies: [Observe]}}
  - name: Orphan goes into the set
    given: {managementPolicy: FullControl, deletionPolicy: Orphan}
    want:  {managementPolicies: [Observe, Create, Update, LateInitialize]}

- name: the older version has both policy fields
  versions: [{managementPolicy: str, managementPolicies: "strs=*"}, {managementPolicies: "strs=*"}]
  cases:
  - {name: the value limits the set, given: {managementPolicy: ObserveOnly, managementPolicies: ["*"]}, want: {managementPolicies: [Observe]}}
  - {name: the set limits the value, given: {managementPolicy: OrphanOnDelete, managementPolicies: [Observe, Delete]}, want: {managementPolicies: [Observe]}}

- name: managementPolicy has provider-kubernetes's values
  versions:
  - {managementPolicy: Default|ObserveCreateUpdate|ObserveDelete|Observe, deletionPolicy: str=Delete}
  - {managementPolicies: "strs=*", deletionPolicy: str=Delete}
  cases:
  - {name: Default, given: {managementPolicy: Default}, want: {managementPolicies: ["*"]}}
  - {name: equal defaults, given: {deletionPolicy: Delete}, want: {deletionPolicy: Delete}}
  - {name: ObserveCreateUpdate, given: {managementPolicy: ObserveCreateUpdate}, want: {managementPolicies: [Observe, Create, Update]}}
  - {name: ObserveDelete, given: {managementPolicy: ObserveDelete}, want: {managementPolicies: [Observe, Delete]}}
  - {name: Observe, given: {managementPolicy: Observe}, want: {managementPolicies: [Observe]}}
  - name: Orphan still holds Delete back
    given: {managementPolicy: ObserveDelete, deletionPolicy: Orphan}
    want:  {managementPolicies: [Observe], deletionPolicy: Orphan}
  - {name: everything, from: v1beta2, to: v1beta1, given: {managementPolicies: ["*"]}, want: {managementPolicy: Default}}
  - {name: a pause, from: v1beta2, to: v1beta1, given: {managementPolicies: []}, want: {managementPolicy: Observe}}
  - {name: a set with a value, from: v1beta2, to: v1beta1, given: {managementPolicies: [Delete, Observe]}, want: {managementPolicy: ObserveDelete}}
  - name: a set between the values
    from: v1beta2
    to: v1beta1
    given: {managementPolicies: [Observe, Create, Update, Delete]}
    want:  {managementPolicy: ObserveCreateUpdate}

- name: managementPolicy has values of the provider's own
  versions: [{managementPolicy: Managed|Kept|ObserveOnly}, {managementPolicies: "strs=*"}]
  rules:
  - map: {path: spec.managementPolicy, values: {Managed: "*", Kept: "Observe, Create"}}
  cases:
  - {name: a rule's value, given: {managementPolicy: Kept}, want: {managementPolicies: [Observe, Create]}}
  - {name: a known value, given: {managementPolicy: ObserveOnly}, want: {managementPolicies: [Observe]}}
  - {name: down, from: v1beta2, to: v1beta1, given: {managementPolicies: [Observe, Create, Update]}, want: {managementPolicy: Kept}}

- name: managementPolicy lacks one of Crossplane's values
  versions: [{managementPolicy: FullControl|ObserveOnly}, {managementPolicies: "strs=*"}]
  cases:
  - name: the way down stays in the enum
    from: v1beta2
    to: v1beta1
    given: {managementPolicies: [Observe, Create, Update, LateInitialize]}
    want:  {managementPolicy: ObserveOnly}

- name: nullable fields
  versions:
  - for: {legacy: "str?", zone: "str?", days: "int?", port: "str?", note: "str?", name: str, db: {"?": true}, ips: ["str?"], tags: {"*": "str?"}}
    init: {zone: "str?"}
  - for: {zone: "str?", keep: "int?", port: "int?", note: str, db: {"?": true, name: str}, ips: "str?", tags: {"*": str}}
    init: {}
  rules:
  - move: {from: days, to: keep}
  - move: {from: name, to: db.name}
  cases:
  - {name: a stash saves null, given: {for: {legacy: null}}, want: {for: {}}}
  - {name: a rename takes it along, given: {for: {days: null}}, want: {for: {keep: null}}}
  - {name: a cast keeps it, given: {for: {port: null}}, want: {for: {port: null}}}
  - {name: it does not move, given: {for: {}, init: {zone: null}}, want: {for: {}}}
  - {name: a value that moves replaces it, given: {for: {zone: null}, init: {zone: a}}, want: {for: {zone: a}}}
  - {name: so does a renamed value's block, given: {for: {db: null, name: a}}, want: {for: {db: {name: a}}}}
  - {name: it is saved where it would be pruned, given: {for: {note: null, tags: {a: null, b: c}}}, want: {for: {tags: {b: c}}}}
  - {name: a first item that is null keeps the others, given: {for: {ips: [null, a]}}, want: {for: {}}}
  - name: an edit wins over a saved null
    given: {for: {note: null}}
    edit:  {for: {note: a}}
    back:  {for: {note: a}}
  - name: a replaced null does not undo a deletion
    given: {for: {zone: null}, init: {zone: a}}
    edit:  {for: {zone: null}}
    back:  {for: {}}

- name: renames into and out of blocks that upjet's annotation has saved
  versions:
  - {for: {name: str, net: {id: str, mtu: int}}}
  - {for: {db: {name: str, port: int}, netId: str}}
  rules:
  - move: {from: name, to: db.name}
  - move: {from: net.id, to: netId}
  cases:
  - name: the object's own value wins
    annotations: &upjet
      internal.upjet.crossplane.io/field-conversions: >-
        {"spec.forProvider.db.name": "old", "spec.forProvider.db.port": 1, "spec.forProvider.net.id": "old"}
    given: {for: {name: new}}
    want:  {for: {db: {name: new, port: 1}}}
  - name: going down too
    annotations: *upjet
    from: v1beta2
    to: v1beta1
    given: {for: {netId: new}}
    want:  {for: {net: {id: new}}}
  - name: and over what was saved before the rule was there
    annotations:
      convgen.dev/preserved: '{"v":1,"v1beta2>v1beta1":{"saved":{"spec.forProvider.db":{"name":"old"}}}}'
    given: {for: {name: new}}
    want:  {for: {db: {name: new}}}
  - name: the only copy comes back
    annotations: *upjet
    given: {for: {}}
    want:  {for: {db: {name: old, port: 1}}}
    back:  {for: {name: old}}

- name: a kind that is no managed resource
  versions:
  - {count: int, replicas: int, flags: {"*": bool}, gates: {"*": bool}, old: &ports [{id: str, port: int}], ports: *ports}
  - {replicas: int, gates: {"*": bool}, ports: *ports}
  rules:
  - move: {from: spec.count, to: spec.replicas}
  - move: {from: spec.flags, to: spec.gates}
  - move: {from: spec.old, to: spec.ports}
  cases:
  - {name: zero is a value, given: {count: 3, replicas: 0}, want: {replicas: 0}}
  - {name: an absent one gives way, given: {count: 0}, want: {replicas: 0}}
  - {name: false is a value, given: {flags: {a: true, b: true}, gates: {a: false}}, want: {gates: {a: false, b: true}}}
  - {name: an empty list is a value, given: {old: [{id: a}], ports: []}, want: {ports: []}}
  - {name: a list wins whole, given: {old: [{id: a, port: 1}], ports: [{id: b}]}, want: {ports: [{id: b}]}}
  - name: a value that had replaced zero gives it back, and stays in force
    annotations:
      convgen.dev/preserved: '{"v":1,"v1beta1>v1beta2":{"displaced":{"spec.count":0},"moved":{"spec.count":true}}}'
    from: v1beta2
    to: v1beta1
    given: {replicas: 3}
    want:  {count: 3, replicas: 0}
  - name: a list that had moved item by item goes back
    annotations:
      convgen.dev/preserved: >-
        {"v":1,"v1beta1>v1beta2":{"emptied":{"spec.old":[{}]},"made":{"spec.old":true},"moved":{"spec.old[0].id":true}}}
    from: v1beta2
    to: v1beta1
    given: {ports: [{id: a}]}
    want:  {old: [{id: a}]}

- name: free-form items and values get a type
  versions:
  - {for: {list: [any], map: {"*": any}}}
  - {for: {list: [str], map: {"*": str}}}
  cases:
  - name: their nulls are saved
    given: {for: {list: [a, null], map: {a: b, c: null}}}
    want:  {for: {list: [a], map: {a: b}}}

- name: durations
  versions: [{for: &old {wait: str, ttl: int, pause: str}, init: *old}, {for: {waitSeconds: int32, ttl: str, pause: num}, init: {}}]
  rules:
  - duration: {from: wait, to: waitSeconds, unit: s}
  - duration: {path: ttl, unit: m}
  - duration: {path: pause, unit: s}
  cases:
  - {name: either version may have the number, given: {for: {wait: 2m, ttl: 90}}, want: {for: {waitSeconds: 120, ttl: 1h30m0s}}}
  - {name: an integer gets whole units, given: {for: {wait: 1500ms, pause: 1500ms}}, want: {for: {waitSeconds: 1, pause: 1.5}}}
  - {name: what is no duration is saved, given: {for: {wait: Never}}, want: {for: {}}}
  - {name: what is too long is saved, given: {for: {wait: 1000000h, ttl: 9223372036854775807}}, want: {for: {}}}
  - {name: 0s wins over initProvider though 0 would not, given: {for: {wait: 0s}, init: {wait: 5s}}, want: {for: {waitSeconds: 0}}}
  - {name: an edit wins, given: {for: {wait: 90s}}, edit: {for: {waitSeconds: 60}}, back: {for: {wait: 1m0s}}}
  - {name: a deletion wins, given: {for: {wait: 90s}}, edit: {for: {waitSeconds: null}}, back: {for: {}}}
  - {name: an edit follows the value back to initProvider, given: {init: {wait: 1s}}, edit: {for: {waitSeconds: 2}}, back: {init: {wait: 2s}}}

- name: separators
  versions: [{ports: str, address: str, hosts: [str]}, {ports: [int], host: str, port: int, hosts: str}]
  rules:
  - split: {path: ports, separator: ","}
  - split: {from: address, to: [host, port], separator: ":"}
  - join: {path: hosts, separator: " "}
  cases:
  - {name: parts take their types, given: {ports: "80,443", address: "db:1", hosts: [a, b]}, want: {ports: [80, 443], host: db, port: 1, hosts: a b}}
  - {name: an empty string is an empty list, given: {ports: "", hosts: []}, want: {ports: [], hosts: ""}}
  - {name: a missing part stays unset, given: {address: db}, want: {host: db}}
  - {name: a list is not given in part, given: {ports: "80,http"}, want: {}}
  - {name: an item with the separator is not joined, given: {hosts: [a b, c]}, want: {}}
  - {name: a first part may be missing, from: v1beta2, to: v1beta1, given: {port: 1}, want: {address: ":1"}}

- name: pairs
  versions:
  - {tags: [{key: str, value: str}], users: {"*": {role: str}}}
  - {tags: {"*": str}, users: [{name: str, role: str, since: str}]}
  rules:
  - pairs: {path: tags, key: key, value: value}
  - pairs: {path: users, key: name}
  cases:
  - {name: the order comes back, given: {tags: [{key: b, value: "1"}, {key: a, value: "2"}]}, want: {tags: {a: "2", b: "1"}}}
  - {name: the last of a key wins, given: {tags: [{key: a, value: "1"}, {key: a, value: "2"}, {key: c}]}, want: {tags: {a: "2"}}}
  - name: an edit keeps the order, and the items that the map does not show
    given: {tags: [{key: z, value: "1"}, {key: c}, {key: m, value: "2"}, {key: d, value: "3"}, {key: b}, {value: "4"}]}
    edit: {tags: {a: new, m: changed, d: null, b: set}}
    back: {tags: [{key: z, value: "1"}, {key: c}, {key: m, value: changed}, {key: b, value: set}, {value: "4"}, {key: a, value: new}]}
  - name: an edit to a repeated key leaves one item
    given: {tags: [{key: a, value: "1"}, {key: a, value: "2"}]}
    edit: {tags: {a: "3"}}
    back: {tags: [{key: a, value: "3"}]}
  - {name: a deleted map takes all items, given: {tags: [{key: c}]}, edit: {tags: null}, back: {}}
  - {name: blocks get their key, given: {users: {z: {role: x}, a: {}}}, want: {users: [{name: a}, {name: z, role: x}]}}
  - name: an item's other fields outlast an edit to another item
    from: v1beta2
    to: v1beta1
    given: {users: [{name: a, since: then}, {name: b}]}
    edit: {users: {b: {role: x}}}
    back: {users: [{name: a, since: then}, {name: b, role: x}]}

- name: pairs with numbers for keys
  versions: [{ports: {"*": str}}, {ports: [{port: int, name: str}]}]
  rules:
  - pairs: {path: ports, key: port, value: name}
  cases:
  - {name: each item has a key of its own, given: {ports: {"09": a, "9": b, x: c}}, want: {ports: [{port: 9, name: a}]}}

- name: a union of keyed lists
  versions: [{a: &keyed [{index: str, size: int}], b: *keyed}, {a: *keyed}]
  rules:
  - union: {from: [a, b], to: a}
  cases:
  - name: the first item with a key wins
    given: {a: [{index: "0", size: 1}], b: [{index: "0", size: 2}, {index: "1"}]}
    want: {a: [{index: "0", size: 1}, {index: "1"}]}

- name: a list that leaves schemaless content
  versions: [{values: {"*": any}}, {values: {"*": any}, zones: [str]}]
  rules:
  - move: {from: values.zones, to: zones}
  cases:
  - {name: one with a null stays in it, given: {values: {zones: [a, null]}}, want: {values: {zones: [a, null]}}}

- name: a first item's value that moves, in a list that keeps the field
  versions: [{nics: &nics [{ip: str}]}, {nics: *nics, primary: str}]
  rules:
  - move: {from: "nics[0].ip", to: primary}
  cases:
  - {name: the newer first item's own is saved, from: v1beta2, to: v1beta1, given: {nics: [{ip: a}, {ip: b}]}, want: {nics: [{}, {ip: b}]}}
  - {name: also beside the one that moves, from: v1beta2, to: v1beta1, given: {nics: [{ip: a}], primary: p}, want: {nics: [{ip: p}]}}
  - {name: it goes with its list, from: v1beta2, to: v1beta1, given: {nics: [{ip: a}]}, edit: {nics: null}, back: {}}

- name: rules in blocks that keep unknown fields
  versions:
  - {open: {wait: str, host: str, "*": any}, other: {port: str}}
  - {open: {seconds: int, "*": any}, address: str, title: str}
  rules:
  - duration: {from: open.wait, to: open.seconds, unit: s}
  - copy: {from: open.host, to: title}
  - join: {from: [open.host, other.port], to: address, separator: ":"}
  cases:
  - {name: a result's name is saved, given: {open: {wait: 1s, seconds: x}}, want: {open: {seconds: 1}}}
  - {name: and a source's, from: v1beta2, to: v1beta1, given: {open: {wait: 2s}}, want: {}}
  - {name: no unknown field is taken for a source, given: {open: {host: a, port: x, title: z}}, want: {open: {port: x, title: z}, address: a, title: a}}

- name: a copy into new content of its own name
  versions: [{a: {values: str}}, {a: {values: str}, values: any}]
  rules:
  - copy: {from: a.values, to: values.values}
  cases:
  - {name: it arrives, given: {a: {values: x}}, want: {a: {values: x}, values: {values: x}}}

- name: two moves into one field of a new list
  versions: [{a: str, b: str}, {list: [{c: str}]}]
  rules:
  - move: {from: a, to: "list[0].c"}
  - move: {from: b, to: "list[0].c"}
  cases:
  - {name: either arrives, given: {b: x}, want: {list: [{c: x}]}}
  - {name: the first wins, given: {a: x, b: z}, want: {list: [{c: x}]}}

- name: content that moves into a block of its own name, and on
  versions: [{values: {"*": any}}, {values: {inline: str}}]
  rules:
  - move: {from: values, to: values.inline}
  - parse: {path: values.inline, format: json}
  cases:
  - {name: all of it arrives, given: {values: {a: 1}}, want: {values: {inline: '{"a":1}'}}}

- name: defaults, copies and unions
  versions:
  - {legacy: str, label: str, tag: [str], tags: [str], nets: [{id: str}]}
  - {label: str, meta: {title: str}, tag: [str], nets: [{id: str, mtu: int}]}
  rules:
  - default: {path: legacy, oldValue: none}
  - drop: legacy
  - default: {path: "nets[*].mtu", value: 1500}
  - copy: {from: label, to: meta.title}
  - union: {from: [tag, tags], to: tag}
  cases:
  - {name: each item gets the default, given: {nets: [{id: a}, {id: b}]}, want: {nets: [{id: a, mtu: 1500}, {id: b, mtu: 1500}]}}
  - {name: the way down fills its own, from: v1beta2, to: v1beta1, given: {nets: [{id: a}]}, want: {legacy: none, nets: [{id: a}]}}
  - {name: a copy follows its source, from: v1beta2, to: v1beta1, given: {label: a, meta: {title: a}}, edit: {label: b}, back: {label: b, meta: {title: b}}}
  - {name: a copy that differs stays, from: v1beta2, to: v1beta1, given: {label: a, meta: {title: t}}, edit: {label: b}, back: {label: b, meta: {title: t}}}
  - {name: lists join, given: {tag: [a, b], tags: [b, c]}, want: {tag: [a, b, c]}}
  - {name: an edit leaves an item in its field, given: {tag: [a], tags: [b]}, edit: {tag: [b]}, back: {tags: [b]}}
  - {name: a new item goes to the first, given: {tags: [b]}, edit: {tag: [b, c]}, back: {tag: [c], tags: [b]}}

- name: schemaless content
  versions: [{size: int, old: any}, {values: {"*": any}, mode: str, old: any}]
  rules:
  - move: {from: size, to: values.disk.size}
  - move: {from: old.a.mode, to: mode}
  cases:
  - {name: in and out, given: {size: 1, old: {a: {mode: x}, b: 1}}, want: {values: {disk: {size: 1}}, mode: x, old: {b: 1}}}
  - {name: what does not fit stays in it, given: {old: {a: {mode: [1]}}}, want: {old: {a: {mode: [1]}}}}
  - {name: content that is no block stays, given: {old: text}, want: {old: text}}
  - {name: nothing takes the place of such content, from: v1beta2, to: v1beta1, given: {old: text, mode: x}, want: {old: text}}
  - name: the rest of it outlasts an edit
    from: v1beta2
    to: v1beta1
    given: {values: {disk: {size: 1, type: ssd}, debug: true}}
    edit: {size: 2}
    back: {values: {disk: {size: 2, type: ssd}, debug: true}}

- name: CEL that loses, fails or costs too much
  versions: [{rules: [{name: str, share: int}], list: [int]}, {rules: [{name: str, share: int}], list: [int]}]
  rules:
  - cel: {path: "rules[*].name", up: self.lowerAscii(), down: self}
  - cel: {path: "rules[*].share", up: 100 / self, down: 100 / self}
  - cel: {path: list, up: "self.map(n, lists.range(n).map(a, lists.range(n).map(b, a * b)).size())", down: self}
  cases:
  - {name: what it loses comes back, given: {rules: [{name: Ab, share: 7}]}, want: {rules: [{name: ab, share: 14}]}}
  - {name: a failure leaves the field unset, given: {rules: [{name: a, share: 0}]}, want: {rules: [{name: a}]}}
  - {name: so does the cost limit, given: {list: [5000]}, want: {}}
  - name: a saved value finds its item
    given: {rules: [{name: A}, {name: B}]}
    edit: {rules: [{name: b}, {name: c}, {name: a}]}
    back: {rules: [{name: B}, {name: c}, {name: A}]}

- name: a rename in a list that moves
  versions: [{rules: [{port: int, note: str, zone: str}]}, {ingress: [{number: int, note: str}], zone: str}]
  rules:
  - move: {from: "rules[*].port", to: "ingress[*].number"}
  - move: {from: "rules[*].zone", to: zone}
  - move: {from: rules, to: ingress}
  cases:
  - name: every item is converted
    given: {rules: [{port: 80, zone: a}, {port: 443, note: x, zone: b}]}
    want: {ingress: [{number: 80}, {number: 443, note: x}], zone: a}

- name: rules that compute fields in lists and maps that move
  versions:
  - {checks: [{wait: str, host: str, port: str, steps: [{pause: str}]}], pools: {"*": {wait: str, size: int}}}
  - {probes: [{seconds: int, address: str, stages: [{seconds: int}]}], groups: {"*": {seconds: int, count: int}}}
  rules:
  - duration: {from: "checks[*].wait", to: "probes[*].seconds", unit: s}
  - join: {from: ["checks[*].host", "checks[*].port"], to: "probes[*].address", separator: ":"}
  - duration: {from: "checks[*].steps[*].pause", to: "probes[*].stages[*].seconds", unit: s}
  - move: {from: pools.*.size, to: groups.*.count}
  - duration: {from: pools.*.wait, to: groups.*.seconds, unit: s}
  cases:
  - name: every item is converted
    given: {checks: [{wait: 1m, host: a, port: b}, {wait: 2s, steps: [{pause: 3s}, {pause: 4s}]}]}
    want: {probes: [{seconds: 60, address: "a:b"}, {seconds: 2, stages: [{seconds: 3}, {seconds: 4}]}]}
  - name: and every value
    given: {pools: {a: {wait: 1s, size: 1}, b: {size: 2}}}
    want: {groups: {a: {seconds: 1, count: 1}, b: {count: 2}}}

- name: a list that moves by the rule for its items, and leaves initProvider
  versions:
  - {for: {rules: [{port: int, note: str}]}, init: {rules: [{port: int, note: str}]}}
  - {for: {ingress: [{number: int, note: str}]}, init: {}}
  rules:
  - move: {from: "rules[*].port", to: "ingress[*].number"}
  cases:
  - name: its other fields go along
    given: {for: {rules: [{port: 80}, {}]}, init: {rules: [{note: a}, {port: 443, note: b}]}}
    want: {for: {ingress: [{number: 80, note: a}, {number: 443, note: b}]}}

- name: a computed field leaves a list that ends
  versions: [{for: {timer: [{wait: str}]}}, {for: {seconds: int}}]
  rules:
  - duration: {from: "timer[*].wait", to: seconds, unit: s}
  cases:
  - {name: the first item's counts, given: {for: {timer: [{wait: 1s}, {wait: 2s}]}}, want: {for: {seconds: 1}}}

- name: a block follows a field that a rule has computed
  versions:
  - {probe: {wait: str, path: str, tls: {wait: str, name: str}}}
  - {health: {seconds: int, path: str, tls: {seconds: int, name: str}}}
  rules:
  - duration: {from: probe.wait, to: health.seconds, unit: s}
  - duration: {from: probe.tls.wait, to: health.tls.seconds, unit: s}
  - move: {from: probe, to: health}
  cases:
  - name: both arrive
    given: {probe: {wait: 1m, path: /, tls: {wait: 2s, name: a}}}
    want: {health: {seconds: 60, path: /, tls: {seconds: 2, name: a}}}
  - name: an edit goes back
    given: {probe: {wait: 1m, path: /}}
    want: {health: {seconds: 60, path: /}}
    edit: {health: {path: null, tls: {name: b}}}
    back: {probe: {wait: 1m, tls: {name: b}}}

- name: a block that is whole in initProvider and open in forProvider
  versions: [{for: {b: {x: str, "*": any}}, init: {b: {x: str, z: str}}}, {for: {b: {x: str, "*": any}}, init: {}}]
  cases:
  - {name: all of it moves, given: {init: {b: {x: a, z: b}}}, want: {for: {b: {x: a, z: b}}}}

- name: rules that build on each other
  versions: [{for: {name: str, tier: str}}, {for: {plan: str}}]
  rules:
  - move: {from: name, to: tier}
  - &table {map: {path: tier, values: {a: b, b: c}}}
  - {<<: *table}
  - move: {from: tier, to: plan}
  cases:
  - {name: a merged value goes on, given: {for: {name: a}}, want: {for: {plan: c}}}
  - {name: the one that lost comes back, given: {for: {name: a, tier: x}}, want: {for: {plan: x}}}

- name: documents in strings
  versions: [{config: str, policy: {allow: [str]}}, {config: {port: int, "*": any}, policy: str}]
  rules:
  - parse: {path: config, format: yaml}
  - parse: {path: policy, format: json}
  cases:
  - {name: comments come back, given: {config: "port: 1 # ours\nx: [a]"}, want: {config: {port: 1, x: [a]}}}
  - {name: what does not parse is saved, given: {config: "a: b: c"}, want: {}}
  - {name: so are several documents, given: {config: "port: 1\n---\nport: 2"}, want: {}}
  - {name: and text after the document, given: {config: "{port: 1} more"}, want: {}}
  - {name: and keys that become one, given: {config: "1: a\n'1': b"}, want: {}}
  - {name: empty documents after it do not count, given: {config: "---\nport: 1\n---\n"}, want: {config: {port: 1}}}
  - {name: aliases are expanded, given: {config: "a: &a {b: 1}\nc: {<<: *a}"}, want: {config: {a: {b: 1}, c: {b: 1}}}}
  - {name: odd characters are escaped, from: v1beta2, to: v1beta1, given: {config: {a: "\x7f"}}, want: {config: "a: \"\\x7F\"\n"}}
  - {name: no key is written that would merge, from: v1beta2, to: v1beta1, given: {config: {"<<": {a: 1}}}, want: {}}
  - {name: an edit is written anew, given: {config: "port: 1 # ours"}, edit: {config: {port: 2}}, back: {config: "port: 2\n"}}
  - {name: the older version may have the content, given: {policy: {allow: [a]}}, want: {policy: '{"allow":["a"]}'}}

- name: names that are used again
  versions:
  - {conditions: [{type: str}], next: {conditions: [{type: str, reason: str}]}, selector: {"*": str}, schedule: str}
  - {conditions: [{type: str, reason: str}], former: {conditions: [{type: str}]}, selector: {matchLabels: {"*": str}}, schedule: {minute: str, hour: str}}
  rules:
  - move: {from: conditions, to: former.conditions}
  - move: {from: next.conditions, to: conditions}
  - move: {from: selector, to: selector.matchLabels}
  - split: {from: schedule, to: [schedule.minute, schedule.hour], separator: " "}
  cases:
  - name: each value gets its own place
    given: {conditions: [{type: a}], next: {conditions: [{type: b, reason: c}]}, selector: {app: x}, schedule: 5 4}
    want: {former: {conditions: [{type: a}]}, conditions: [{type: b, reason: c}], selector: {matchLabels: {app: x}}, schedule: {minute: "5", hour: "4"}}

- name: references and first items, in rules that build on each other
  versions:
  - {for: &old {vpc: str, vpcRef: ref vpc, vpcSelector: selector vpc, window: [{wait: str, day: str}], old: str, seconds: int}, init: *old}
  - {for: {net: {id: str, idRef: ref id, idSelector: selector id}, window: {day: str}, wait: int, seconds: int}, init: {}}
  rules:
  - move: {from: vpc, to: network}
  - move: {from: network, to: net.id}
  - duration: {from: "window[0].wait", to: wait, unit: s}
  - duration: {from: old, to: seconds, unit: s}
  cases:
  - {name: a reference goes along, given: {init: {vpcRef: {name: a}}}, want: {for: {net: {idRef: {name: a}}}}}
  - {name: it still loses as a unit, given: {for: {vpc: a}, init: {vpcSelector: {}}}, want: {for: {net: {id: a}}}}
  - name: only the first item's value is taken
    given: {for: {window: [{wait: 1m, day: a}, {wait: 2m}]}}
    want: {for: {window: {day: a}, wait: 60}}
  - {name: a result fills a field that was there, given: {for: {old: 1m}}, want: {for: {seconds: 60}}}
  - {name: and loses to its value, given: {for: {old: 1m, seconds: 5}}, want: {for: {seconds: 5}}}
