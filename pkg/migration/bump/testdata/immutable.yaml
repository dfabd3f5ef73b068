Widget.demo.convgen.dev:
  - replicas
