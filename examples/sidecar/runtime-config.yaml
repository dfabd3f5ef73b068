# Runs `convgen serve` beside a provider, so that conversion outlives a crashing provider.
# Name it in the Provider's spec.runtimeConfigRef. docs/webhook.md has the one other step.
apiVersion: pkg.crossplane.io/v1beta1
kind: DeploymentRuntimeConfig
metadata:
  name: conversion-sidecar
spec:
  deploymentTemplate:
    spec:
      selector: {}
      template:
        spec:
          terminationGracePeriodSeconds: 40
          containers:
            # Crossplane's Service targets the port named webhook, and leaves that alone
            # if this container has one. The containers share a network, so it reaches the sidecar.
            - name: package-runtime
              ports:
                - {name: webhook, containerPort: 9444}
            - name: conversion
              image: registry.example.org/provider-example-conversion:v1.0.0
              args: [serve, --crds, /crds, --listen, ":9444", --metrics-listen, ":9445", --health-listen, ":9446"]
              volumeMounts:
                - {name: tls-server-certs, mountPath: /tls/server, readOnly: true} # Crossplane adds this volume
              readinessProbe:
                httpGet: {path: /readyz, port: 9446}
              livenessProbe:
                httpGet: {path: /healthz, port: 9446}
                initialDelaySeconds: 60
              lifecycle:
                preStop:
                  sleep: {seconds: 5} # until the Service has let go of the pod
              resources:
                requests: {cpu: 50m, memory: 128Mi}
                limits: {memory: 1Gi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                runAsNonRoot: true
                capabilities: {drop: [ALL]}
