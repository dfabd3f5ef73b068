Thing.demo.convgen.dev:
- zone
- disk[*].type
- tags
