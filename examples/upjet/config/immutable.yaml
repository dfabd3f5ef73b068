Bucket.cloud.loopback.convgen.dev:
  conditional:
  - retentionDays
  immutable:
  - encryption[*].algorithm
  - location
  - placement
Bucket.cloud.loopback.m.convgen.dev:
  conditional:
  - retentionDays
  immutable:
  - encryption[*].algorithm
  - location
  - placement
Database.cloud.loopback.convgen.dev:
  conditional:
  - labels
  - size
  immutable:
  - network[*].subnet
  - parameters
  - region
  - snapshot
  - storage.type
Database.cloud.loopback.m.convgen.dev:
  conditional:
  - labels
  - size
  immutable:
  - network[*].subnet
  - parameters
  - region
  - snapshot
  - storage.type
Zone.cloud.loopback.convgen.dev:
  immutable:
  - domain
  - lifetime
  normalized:
  - domain
  - lifetime
Zone.cloud.loopback.m.convgen.dev:
  immutable:
  - domain
  - lifetime
  normalized:
  - domain
  - lifetime
