# What job.yaml needs, and what outlives it. kinds.sh prints the ClusterRole convgen-upgrade-kinds. See docs/job.md.
apiVersion: v1
kind: Namespace
metadata:
  name: convgen
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: convgen-backups
  namespace: convgen
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Gi}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: convgen-upgrade
  namespace: convgen
---
# It only reads, and is the same in every cluster.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: convgen-upgrade
rules:
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [list]
  - apiGroups: [apiextensions.crossplane.io] # Crossplane keeps the provider's rules there
    resources: [managedresourcedefinitions]
    verbs: [get]
  - apiGroups: [pkg.crossplane.io] # which release runs
    resources: [providerrevisions]
    verbs: [list]
  - apiGroups: [admissionregistration.k8s.io] # their rules may name the old version
    resources:
      - validatingwebhookconfigurations
      - mutatingwebhookconfigurations
      - validatingadmissionpolicies
      - validatingadmissionpolicybindings
      - mutatingadmissionpolicies
      - mutatingadmissionpolicybindings
    verbs: [list]
  - apiGroups: [""] # so may a Helm release
    resources: [configmaps]
    verbs: [list, get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: convgen-upgrade
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: convgen-upgrade}
subjects:
  - {kind: ServiceAccount, name: convgen-upgrade, namespace: convgen}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: convgen-upgrade-kinds
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: convgen-upgrade-kinds}
subjects:
  - {kind: ServiceAccount, name: convgen-upgrade, namespace: convgen}
