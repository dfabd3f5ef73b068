# Helm 4 takes a post-renderer only as a plugin. This one passes --post-renderer-args on to convgen migrate.
apiVersion: v1
name: convgen
version: 1.0.0
type: postrenderer/v1
runtime: subprocess
runtimeConfig:
  platformCommand:
  - command: convgen
    args: [migrate, "-"]
