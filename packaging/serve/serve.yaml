# Runs `convgen serve` as the conversion webhook of XRDs. docs/xrd.md makes the Secret convgen-tls,
# which holds its certificate, and the ConfigMap convgen-xrds. It never calls the API server.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: convgen
  namespace: crossplane-system
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: convgen}
  template:
    metadata:
      labels: {app.kubernetes.io/name: convgen}
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 40
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: convgen}
      containers:
        - name: convgen
          image: registry.example.org/convgen:latest # build it from convgen's Dockerfile
          args: [serve, --crds, /xrds]
          ports:
            - {name: webhook, containerPort: 9443}
            - {name: metrics, containerPort: 8080}
            - {name: health, containerPort: 8081}
          volumeMounts:
            - {name: xrds, mountPath: /xrds, readOnly: true}
            - {name: tls-server-certs, mountPath: /tls/server, readOnly: true}
          readinessProbe:
            httpGet: {path: /readyz, port: health}
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            initialDelaySeconds: 10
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
            seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: xrds
          configMap: {name: convgen-xrds}
        - name: tls-server-certs
          secret: {secretName: convgen-tls}
---
apiVersion: v1
kind: Service
metadata:
  name: convgen
  namespace: crossplane-system
spec:
  selector: {app.kubernetes.io/name: convgen}
  ports:
    - {name: webhook, port: 443, targetPort: webhook}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: convgen
  namespace: crossplane-system
spec:
  minAvailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: convgen}
