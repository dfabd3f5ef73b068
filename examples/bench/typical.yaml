apiVersion: bench.example.convgen.dev/v1beta1
kind: Cluster
metadata:
  name: production-eu-west-1
  uid: 0b7c6d0e-52f1-4f0b-9d53-6f1b6f0c2a11
  resourceVersion: "48211937"
  generation: 4
  creationTimestamp: "2026-03-02T09:14:07Z"
  finalizers: [finalizer.managedresource.crossplane.io]
  labels: {crossplane.io/composite: production-7xk2p, environment: production, team: platform}
  annotations:
    crossplane.io/composition-resource-name: cluster
    crossplane.io/external-create-pending: "2026-03-02T09:14:08Z"
    crossplane.io/external-create-succeeded: "2026-03-02T09:14:09Z"
    crossplane.io/external-name: production-eu-west-1
  ownerReferences:
    - {apiVersion: platform.example.org/v1, kind: XCluster, name: production-7xk2p, uid: 5d2f0a34-8c1e-4b77-a1f0-3c9e7d5b6a22, controller: true}
spec:
  deletionPolicy: Delete
  managementPolicies: ["*"]
  providerConfigRef: {name: default}
  writeConnectionSecretToRef: {name: production-kubeconfig, namespace: crossplane-system}
  initProvider:
    roleArn: arn:aws:iam::123456789012:role/production-control-plane
  forProvider: &parameters
    region: eu-west-1
    version: "1.34"
    accessConfig: [{authenticationMode: API_AND_CONFIG_MAP, bootstrapAdmin: true}]
    addons:
      - {name: vpc-cni, version: v1.20.1, options: [{priority: 1}]}
      - {name: coredns, version: v1.12.3, options: [{priority: 2}]}
    computeConfig: [{enabled: true, nodePools: [general-purpose, system], nodeRoleArn: "arn:aws:iam::123456789012:role/production-nodes"}]
    encryptionConfig: [{provider: [{keyArn: "arn:aws:kms:eu-west-1:123456789012:key/1f3b7c52-9d4e-4a60-8b21-7e5c0d9a6f44"}], resources: [secrets]}]
    logTypes: [api, audit, authenticator, controllerManager, scheduler]
    networkConfig: [{ipFamily: ipv4, serviceCidr: 172.20.0.0/16, loadBalancing: [{enabled: true}]}]
    upgradePolicy: [{supportType: STANDARD}]
    tags: {crossplane-kind: cluster.bench.example.convgen.dev, crossplane-name: production-eu-west-1, crossplane-providerconfig: default, cost-centre: "4410", team: platform}
    vpcConfig:
      - privateAccess: true
        publicAccess: true
        publicCidrs: [192.0.2.0/24, 198.51.100.0/24]
        securityGroupIds: [sg-0a1b2c3d4e5f60718, sg-08f7e6d5c4b3a2910]
        subnetIds: [subnet-0a1b2c3d4e5f60718, subnet-0b2c3d4e5f6071829, subnet-0c3d4e5f607182930]
        vpcId: vpc-0d4e5f60718293041
status:
  conditions:
    - {type: Synced, status: "True", reason: ReconcileSuccess, lastTransitionTime: "2026-03-02T09:14:09Z", observedGeneration: 4}
    - {type: Ready, status: "True", reason: Available, lastTransitionTime: "2026-03-02T09:25:41Z"}
    - {type: LastAsyncOperation, status: "True", reason: Success, lastTransitionTime: "2026-03-02T09:25:40Z"}
  atProvider:
    <<: *parameters
    id: production-eu-west-1
    arn: arn:aws:eks:eu-west-1:123456789012:cluster/production-eu-west-1
    roleArn: arn:aws:iam::123456789012:role/production-control-plane
    createdAt: "2026-03-02T09:14:10Z"
    endpoint: https://4f2a9c1e7b3d5a608c1e7b3d5a604f2a.eks.example.org
    platformVersion: eks.12
    status: ACTIVE
    certificate: >-
      bjQLnP+zepicpUTmu3gKLHiQHT+zNzh2hRGjBhevoB1L9RIvNEVUxTveLruM0rfj0WAK1jHDhaXXzOI8d4VFmtvBtMkA/+SNV1tdpcY4BAEl
      9l2w/j4kSUt26phkV9mGCE/tCLl4r019GWp0RqhrWACeY2thHbFiEbZamq3/KcXlLZxQjFAjRzRNjAetkcvWBor8df9ikvBioJyjgcieced7
      mprp4wsNvbb1EKJk753ngVAde2uSronrBZxat0PbZ1humPrSfaC5lovAOaHvNMk5ubjlI6i++J1HhgjF7PbKNYdY9tJ+bPRScpN5d6dI/Yg5
      HbZ5ztp9x78fAF7oeb7q13mUz1czQewXtYu/frNNJxHJk8HZdrEosxiNwYKaK0w0L1Qz6+WRodp34BPRtyR1Vi1IV43Ki4S6xmUcPLkBukcZ
      yAtv6RGwkafAUSS2Tu7Olk4JwFjvj5gF2spUa+fPRqB4/tT6/QteOv8USAK4U/iuRZpPDBSt0zFLfMOm72y9IWHq6nlDzoaTuYJNI9F5P/sc
      D8oFtgDTiZtEyXedHg4tlFnQZSOtE+KKQJPCMWuq/nrsWyXzDrouETWZxE17PvcwCs9wyJLYMn24Jy9UQ0rbxhpOEwpWPLWaDQ9H3A6cNlih
      o+0eyUJ02LGZJck+Grt926KUkjrZveMPjLjFVeq0XQiEWunxDUUqmb/LBvdKULmI/n5I3TI3ibiO40pkoQfwyzJTblvObJjDk9shzKf06hh7
      qMTcqLUdTqgK8pl5HN3T1mZPZnCEKBLvYFPrZQG9YoKkdru/PukedQyriX+97fpQKy2Dm2pWEAiH3M3FB1VcKC5ZWJ4GMApi4g==
