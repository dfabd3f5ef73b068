# Runs `convgen upgrade` once. Name your image and the package, apply setup.yaml, and use kubectl create. See docs/job.md.
apiVersion: batch/v1
kind: Job
metadata:
  generateName: convgen-upgrade-
  namespace: convgen
spec:
  backoffLimit: 0 # exit 1 is an answer, and a second run would give the same
  podFailurePolicy:
    rules:
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget}]} # an evicted run starts again
  template:
    spec:
      serviceAccountName: convgen-upgrade
      restartPolicy: Never
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: convgen
          image: registry.example.org/convgen:latest # build it from convgen's Dockerfile
          args:
            - upgrade
            - xpkg.example.org/acme/provider-sql:v1.2.0
            - --save-dir=/backups
            # - --apply
          env:
            - {name: DOCKER_CONFIG, value: /registry}
          volumeMounts:
            - {name: backups, mountPath: /backups}
            - {name: registry, mountPath: /registry, readOnly: true}
          resources:
            requests: {cpu: 100m, memory: 512Mi} # it holds all of the cluster's CRDs, so there is no limit
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      volumes:
        - name: backups
          persistentVolumeClaim: {claimName: convgen-backups}
        - name: registry # for a private package
          secret:
            secretName: convgen-registry
            optional: true
            items: [{key: .dockerconfigjson, path: config.json}]
