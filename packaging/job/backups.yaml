# A pod to copy the backups from, since kubectl cp needs a running container with tar. See docs/job.md.
apiVersion: v1
kind: Pod
metadata:
  name: convgen-backups
  namespace: convgen
spec:
  automountServiceAccountToken: false
  restartPolicy: Never
  terminationGracePeriodSeconds: 0
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532 # a backup has the mode 0600
    seccompProfile: {type: RuntimeDefault}
  containers:
    - name: shell
      image: busybox:1.37
      command: [sleep, "3600"]
      volumeMounts:
        - {name: backups, mountPath: /backups, readOnly: true}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
  volumes:
    - name: backups
      persistentVolumeClaim: {claimName: convgen-backups}
