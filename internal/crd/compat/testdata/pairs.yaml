# `before` is the schema of spec, and `after` a merge patch on it. Without `want`, nothing is reported.

a bound in a list's item is spared until the list changes:
  before: {type: array, items: {type: object, properties: {port: {type: integer}}}}
  after: {items: {properties: {port: {maximum: 65535}}}}
  want: ["bound spec[*].port: rejected, spared until spec"]
but until the value changes in a list of type map:
  before:
    type: array
    x-kubernetes-list-type: map
    x-kubernetes-list-map-keys: [name]
    items: {type: object, required: [name], properties: {name: {type: string}, port: {type: integer}}}
  after: {items: {properties: {port: {maximum: 65535}}}}
  want: ["bound spec[*].port: rejected, spared until spec[*].port"]
looser bounds:
  before: {type: integer, minimum: 5, maximum: 10, exclusiveMaximum: true, multipleOf: 4}
  after: {minimum: 1, maximum: 9, exclusiveMaximum: null, multipleOf: 2}
a factor with a fraction is divided:
  before: {type: number, multipleOf: 0.1}
  after: {multipleOf: 0.05}
a factor below 1 refuses every whole number:
  before: {type: number, multipleOf: 1}
  after: {multipleOf: 0.5}
  want: ["bound spec: rejected, spared until spec"]
a bound that the enum keeps:
  before: {type: integer, enum: [80, 443]}
  after: {minimum: 1, maximum: 65535}
a length that the pattern keeps:
  before: {type: string, pattern: "^[a-z]{1,63}$"}
  after: {minLength: 1, maxLength: 63}
a limit too large for a witness:
  before: {type: string}
  after: {maxLength: 1000000}
  want: ["bound spec: no witness"]
a set needs many different items to fail:
  before: {type: array, x-kubernetes-list-type: set, items: {type: string, pattern: "^[a-f]+$"}}
  after: {maxItems: 20}
  want: ["bound spec: rejected, spared until spec"]
a count that the fields keep:
  before: {type: object, required: [a], properties: {a: {type: string}, b: {type: string}}}
  after: {minProperties: 1, maxProperties: 2}
a new default meets an old count:
  before: {type: object, maxProperties: 1, properties: {a: {type: string}}}
  after: {properties: {b: {type: string, default: x}}}
  want: ["bound spec: rejected, spared until spec", added spec.b]

a wider pattern:
  before: {type: string, pattern: '^\d+(ms|s)$'}
  after: {pattern: "^([0-9]+(ms|s|m|h))+$"}
a pattern that differs in one corner:
  before: {type: string, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"}
  after: {pattern: "^[a-z0-9]+(-[a-z0-9]+)*$"}
  want: ["pattern spec: rejected, spared until spec"]
an enum becomes a pattern and a format:
  before: {type: string, enum: [1s, 5m]}
  after: {enum: null, pattern: "^[0-9]+[sm]$", format: duration}
a wider format:
  before: {type: string, format: uuid4}
  after: {format: uuid}
formats that nothing checks:
  before: {type: object, properties: {a: {type: string}, b: {type: integer, format: int32}}}
  after: {properties: {a: {format: arn}, b: {format: int64}}}
int32 is a range:
  before: {type: object, properties: {a: {type: integer}, b: {type: integer, minimum: 0, maximum: 9000}}}
  after: {properties: {a: {format: int32}, b: {format: int32}}}
  want: ["type spec.a: no witness"]

wider types:
  before: {type: object, properties: {a: {type: integer}, b: {type: string}, c: {type: array, items: {type: string}}}}
  after:
    properties:
      a: {type: number}
      b: {type: null, x-kubernetes-int-or-string: true}
      c: {type: null, items: null, x-kubernetes-preserve-unknown-fields: true}
  want: [type spec.a, type spec.b, type spec.c]
a block becomes a map that holds its fields:
  before: {type: object, properties: {a: {type: string}}}
  after: {properties: null, additionalProperties: {type: string}}
a field is declared in free-form content:
  before: {type: object, x-kubernetes-preserve-unknown-fields: true}
  after: {properties: {a: {type: string}}}
  want: ["type spec.a: rejected, spared until spec.a"]
additionalProperties true keeps only one level:
  before: {type: object, x-kubernetes-preserve-unknown-fields: true}
  after: {x-kubernetes-preserve-unknown-fields: null, additionalProperties: true}
  want: ["unknown-fields spec.*: pruned"]
a list preserves for its items:
  before: {type: array, x-kubernetes-preserve-unknown-fields: true, items: {type: object}}
  after: {x-kubernetes-preserve-unknown-fields: null}
  want: ["unknown-fields spec[*]: pruned"]
a wider type changes what a rule says:
  before: {type: string, format: duration, x-kubernetes-validations: [{rule: self >= oldSelf}]}
  after: {format: null}
  want: ["rule spec: an update is rejected"]

a required field gets a default:
  before: {type: object, required: [a], properties: {a: {type: string}}}
  after: {required: null, properties: {a: {default: x}}}
a defaulted field becomes required:
  before: {type: object, properties: {a: {type: string, default: x}}}
  after: {required: [a, b], properties: {b: {type: string, default: x}}}
  want: [added spec.b]
a default is spelled out:
  before: {type: object, default: {}, properties: {a: {type: number, default: 1}}}
  after: {default: {a: 1.0}}
null stops meaning the default:
  before: {type: string, default: Orphan}
  after: {nullable: true}
  want: ["default spec: changed"]

a set becomes atomic:
  before: {type: array, x-kubernetes-list-type: set, items: {type: string}}
  after: {x-kubernetes-list-type: atomic}
  want: ["list-type spec: no witness"]
a list of one becomes a set:
  before: {type: array, maxItems: 1, items: {type: string}}
  after: {x-kubernetes-list-type: set}
  want: [list-type spec]

one more alternative:
  before: {type: object, properties: &abc {a: {type: string}, b: {type: string}, c: {type: string}}, anyOf: [{required: [a]}, {required: [b]}]}
  after: {anyOf: [{required: [c]}, {required: [b]}, {required: [a]}]}
oneOf becomes a rule:
  before: {type: object, properties: *abc, oneOf: [{required: [a]}, {required: [b]}]}
  after: {oneOf: null, x-kubernetes-validations: [{rule: "[has(self.a), has(self.b)].filter(x, x == true).size() == 1"}]}
one more alternative in oneOf is one more clash:
  before: {type: object, properties: *abc, oneOf: [{required: [a]}, {required: [b]}]}
  after: {oneOf: [{required: [a]}, {required: [b]}, {required: [c]}]}
  want: ["logic spec: rejected, spared until spec"]

required becomes upjet's rule:
  before:
    type: object
    required: [forProvider]
    properties:
      managementPolicies: {type: array, items: {type: string}, default: ["*"]}
      forProvider: {type: object, required: [a], properties: *abc}
  after:
    properties: {forProvider: {required: null}, initProvider: {type: object, properties: *abc}}
    x-kubernetes-validations:
    - rule: "!('*' in self.managementPolicies) || has(self.forProvider.a) || has(self.initProvider) && has(self.initProvider.a)"
  want: [added spec.initProvider]
one more of upjet's rules:
  before:
    type: object
    required: [forProvider]
    properties:
      managementPolicies: {type: array, items: {type: string}, default: ["*"]}
      forProvider: {type: object, properties: *abc}
    x-kubernetes-validations: [&needsA {rule: "!('*' in self.managementPolicies) || has(self.forProvider.a)"}]
  after:
    x-kubernetes-validations: [*needsA, {rule: "!('*' in self.managementPolicies) || has(self.forProvider.b)"}]
  want: ["rule spec: rejected, spared until spec"]
a rule becomes keywords:
  before: {type: object, properties: {a: {type: integer}}, x-kubernetes-validations: [{rule: "has(self.a) && self.a > 0"}]}
  after: {x-kubernetes-validations: null, required: [a], properties: {a: {minimum: 1}}}
a rule about a new field:
  before: {type: object, properties: {a: {type: string}}}
  after: {properties: {b: {type: string}}, x-kubernetes-validations: [{rule: "!has(self.b) || self.b.lowerAscii() == self.a"}]}
  want: [added spec.b]
a rule about a new value:
  before: {type: array, items: {type: object, required: [kind], properties: {kind: {type: string, enum: [a]}}}}
  after:
    items: {properties: {kind: {enum: [a, b]}}}
    x-kubernetes-validations: [{rule: "self.filter(x, x.kind == 'b').size() <= 1"}]
a rule is reformatted, renamed and split:
  before:
    type: array
    items: {type: string}
    x-kubernetes-validations: [{rule: "self.size()<9&&self.all(x,self.exists_one(y,y.trim()==x))"}]
  after: {x-kubernetes-validations: [{rule: "self.all(a, self.exists_one(b, (b.trim() == a)))"}, {rule: "9 >= size(self)"}]}
more keys are allowed:
  before:
    type: object
    additionalProperties: {type: string}
    x-kubernetes-validations: [{rule: "self.all(k, k in ['a/b'] || k.split('/')[0] != 'a')"}]
  after: {x-kubernetes-validations: [{rule: "self.all(k, k in ['a/b', 'a/c'] || k.split('/')[0] != 'a')"}]}
fewer fields are immutable:
  before: {type: object, properties: *abc, x-kubernetes-validations: [{rule: self == oldSelf}]}
  after:
    x-kubernetes-validations: [{rule: has(self.a) == has(oldSelf.a)}]
    properties: {a: {x-kubernetes-validations: [{rule: self == oldSelf}]}}
a field can no longer be removed:
  before: {type: object, properties: *abc}
  after: {x-kubernetes-validations: [{rule: "!has(oldSelf.a) || has(self.a)"}]}
  want: ["rule spec: an update is rejected"]
a transition rule with optionalOldSelf:
  before: {type: string, x-kubernetes-validations: [{rule: self == oldSelf}]}
  after: {x-kubernetes-validations: [{rule: "oldSelf.orValue('a') == 'a' && self != 'b'", optionalOldSelf: true}]}
  want: ["rule spec: an update is rejected"]
a rule is an error where a field is absent, which ratcheting does not spare:
  before: {type: object, properties: {a: {type: integer, minimum: 1}}}
  after: {x-kubernetes-validations: [{rule: self.a > 0}]}
  want: ["rule spec: rejected"]
a rule holds for each of a few values:
  before: {type: integer, minimum: 0, maximum: 10}
  after: {x-kubernetes-validations: [{rule: self * self <= 100}]}
a rule holds, and nothing shows it:
  before: {type: string}
  after: {x-kubernetes-validations: [{rule: self.lowerAscii().upperAscii() == self.upperAscii()}]}
  want: ["rule spec: cannot tell"]
a field that no valid object has becomes a list:
  before: {type: object, not: {required: [a]}, properties: {a: {type: string}}}
  after: {properties: {a: {type: array, items: {type: string}}}}
  want: [type spec.a]

a null that was pruned meets an enum:
  before: {type: string, enum: [a]}
  after: {nullable: true}
  want: ["nullable spec: rejected"]
or oneOf:
  before: {type: object, properties: *abc, oneOf: [{required: [a]}, {required: [b]}]}
  after: {properties: {a: {nullable: true}}}
  want: ["nullable spec.a: rejected"]
or a rule:
  before: {type: object, additionalProperties: {type: string}, x-kubernetes-validations: [{rule: "self.all(k, self[k].size() > 0)"}]}
  after: {additionalProperties: {nullable: true}}
  want: ["nullable spec.*: rejected"]
or nothing:
  before: {type: object, properties: *abc, x-kubernetes-validations: [{rule: "has(self.a) || has(self.b)"}]}
  after: {properties: {a: {nullable: true}}}
a required field loses its default:
  before: {type: object, required: [a], properties: {a: {type: string, default: x}}}
  after: {properties: {a: {default: null}}}
  want: ["default spec.a: rejected"]
a new block's default fails once it has its own defaults:
  before: {type: object, properties: *abc}
  after:
    properties:
      d:
        type: object
        default: {}
        properties: {mode: {type: string, default: Custom}, key: {type: string}}
        x-kubernetes-validations: [{rule: "!has(self.mode) || has(self.key)"}]
  want: [added spec.d, "default spec.d: rejected"]
a new default meets a count further up:
  before: {type: object, allOf: [{properties: {p: {maxProperties: 1}}}], properties: {p: {type: object, properties: *abc}}}
  after: {properties: {p: {properties: {d: {type: string, default: x}}}}}
  want: ["logic spec: rejected, spared until spec", added spec.p.d]
equal durations become different texts:
  before: {type: string, format: duration, enum: [1h, 60m], x-kubernetes-validations: [{rule: self == oldSelf}]}
  after: {format: null}
  want: ["rule spec: an update is rejected"]
free-form content gets items:
  before: {x-kubernetes-preserve-unknown-fields: true}
  after: {items: {type: string}}
  want: ["type spec[*]: rejected, spared until spec"]
other fields are refused:
  before: {type: object, x-kubernetes-preserve-unknown-fields: true}
  after: {additionalProperties: false}
  want: ["unknown-fields spec: rejected"]
a long list of type map:
  before:
    type: array
    x-kubernetes-list-type: map
    x-kubernetes-list-map-keys: [a]
    items: {type: object, required: [a], properties: *abc}
  after: {maxItems: 256}
  want: ["bound spec: rejected, spared until spec"]
a format is never empty:
  before: {type: string, format: date-time}
  after: {minLength: 1}
optional syntax:
  before: {type: object, properties: *abc, x-kubernetes-validations: [{rule: "has(self.b) && (!has(self.a) || self.a != 'x')"}]}
  after:
    properties: {d: {type: string}}
    x-kubernetes-validations:
    - rule: self.?b.hasValue() && self.?a.orValue('') != 'x'
    - rule: self.?d == oldSelf.?d && size(self.?d.orValue('')) < 3
  want: [added spec.d]
looser comparisons:
  before:
    type: object
    required: [a, b, c]
    properties: *abc
    x-kubernetes-validations: [{rule: "self.a < self.b && duration(self.c) >= duration('10s')"}]
  after: {x-kubernetes-validations: [{rule: "self.a <= self.b && duration(self.c) >= duration('1s')"}]}
more items would do:
  before: {type: array, items: {type: string}, x-kubernetes-validations: [{rule: "self.exists(e, e == 'x') && self.all(i, v, i < 2 || v == '')"}]}
  after: {x-kubernetes-validations: [{rule: "self.exists(e, e == 'x' || e == 'y') && self.all(k, w, k < 2 || w == '')"}]}
every valid object is too large for a witness:
  before: {type: array, minItems: 1000, items: {type: array, minItems: 1000, items: {type: string}}}
  after: {items: {items: {maxLength: 1}}}
  want: ["bound spec[*][*]: cannot tell"]
a map's default is only for null:
  before: {type: object, additionalProperties: {type: string, default: x}}
  after: {required: [a]}
  want: ["required spec.a: rejected, spared until spec"]
so it does not stand in for a field's:
  before: {type: object, properties: {a: {type: string, default: x}}}
  after: {properties: null, additionalProperties: {type: string, default: x}}
  want: ["default spec.a: changed"]
