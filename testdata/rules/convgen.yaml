# The rules of testkit.RuledCRDs.
kinds:
- kind: Server.demo.convgen.dev
  from: v1beta1
  to: v1beta2
  rules:
  - duration: {from: drainTimeout, to: deletion.drainSeconds, unit: s}
  - split: {path: zones, separator: ","}
  - split: {from: image, to: [repository, version], separator: ":"}
  - join: {from: [host, port], to: endpoint, separator: ":"}
  - pairs: {path: env, key: name, value: value}
  - pairs: {path: labels, key: key, value: value}
  - pairs: {path: volumes, key: name}
  - drop: volumes.legacy
  - default: {path: policy}
  - default: {path: tier, value: basic}
  - default: {path: backup.days, value: 7}
  - copy: {from: name, to: displayName}
  - union: {from: [tags, moreTags], to: tags}
  - union: {from: [secret, configMap], to: source, discriminator: sourceKind}
  - move: {from: replicas, to: values.scale.count}
  - move: {from: values.debug, to: debug}
  - parse: {path: config, format: yaml}
  - cel: {from: public, to: private, up: "!self", down: "!self"}
  - cel:
      in: disk
      up: {bytes: "quantity(string(self.size) + self.unit).asInteger()", class: "'class-' + self.type"}
      down: {size: self.bytes / 1024, unit: "'Ki'"}
  - move: {from: primary, to: former}
  - move: {from: standby, to: primary}
  - move: {from: former, to: standby}
  - move: {from: probes, to: checks}
  - duration: {from: checks.period, to: checks.seconds, unit: s}
  - drop: checks.note
  - cel:
      in: retention
      up: {hours: "24 * (self.?days.orValue(0) + 7 * self.?weeks.orValue(0))"}
      down: {days: self.hours / 24, weeks: "null"}
- kind: Cache.demo.convgen.dev
  from: v1beta1
  to: v1beta2
  rules:
  - duration: {from: ttl, to: ttlSeconds, unit: s}
  - pairs: {path: tag, key: key, value: value}
  - move: {from: tag, to: tags}
  - copy: {from: name, to: displayName}
- kind: Cache.demo.convgen.dev
  from: v1beta2
  to: v1beta3
  rules:
  - cel: {from: ttlSeconds, to: ttlMinutes, up: "self / 60", down: "self * 60"}
