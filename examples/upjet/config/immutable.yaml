Bucket.cloud.loopback.convgen.dev:
- encryption[*].algorithm
- location
- placement
Bucket.cloud.loopback.m.convgen.dev:
- encryption[*].algorithm
- location
- placement
Database.cloud.loopback.convgen.dev:
- network[*].subnet
- parameters
- region
- snapshot
- storage.type
Database.cloud.loopback.m.convgen.dev:
- network[*].subnet
- parameters
- region
- snapshot
- storage.type
Zone.cloud.loopback.convgen.dev:
- domain
- lifetime
Zone.cloud.loopback.m.convgen.dev:
- domain
- lifetime
