# yaml-language-server: $schema=../../convgen.schema.json
#
# The conversions between the API versions of crossplane-contrib/provider-upjet-aws.
# Try it in a checkout of that provider: convgen diff --config <this file>
#
# One field still warns: Route's instanceId has no successor with the same values.

# Its build adds spec.conversion with kustomize.
packagingAddsConversion: true

kinds:
  - kind: Instance.rds.aws.*upbound.io
    from: v1beta1
    to: v1beta2
    rules:
      - move: {from: name, to: dbName}
      - drop: securityGroupNames

  - kind: Attachment.autoscaling.aws.*upbound.io
    from: v1beta1
    to: v1beta2
    rules:
      - move: {from: albTargetGroupArn, to: lbTargetGroupArn}

  # v1beta1 has both tag, a list of blocks, and tags, a list of maps, which wins. v1beta2 has only tag.
  - kind: AutoscalingGroup.autoscaling.aws.*upbound.io
    from: v1beta1
    to: v1beta2
    rules:
      - cel:
          up:
            tag: >-
              !has(self.tags) ? dyn(self.?tag) : self.tags.map(t, {
                'key': t.?key,
                'value': t.?value,
                'propagateAtLaunch': t.?propagate_at_launch.orValue('').matches(
                  '^([01tTfF]|[Tt]rue|TRUE|[Ff]alse|FALSE)$') ? bool(t.propagate_at_launch) : null})
          down:
            tag: self.?tag
            tags: "null"

  - kind: ReplicationGroup.elasticache.aws.*upbound.io
    from: v1beta1
    to: v1beta2
    rules:
      - move: {from: "clusterMode[0].numNodeGroups", to: numNodeGroups}
      - move: {from: "clusterMode[0].replicasPerNodeGroup", to: replicasPerNodeGroup}
      - move: {from: clusterOperationMode, to: clusterMode}
      - move: {from: availabilityZones, to: preferredCacheClusterAzs}
      - move: {from: numberCacheClusters, to: numCacheClusters}
      - move: {from: replicationGroupDescription, to: description}

  - kind: Cluster.kafka.aws.*upbound.io
    from: v1beta1
    to: v1beta2
    rules:
      - move:
          from: brokerNodeGroupInfo[*].ebsVolumeSize
          to: brokerNodeGroupInfo[*].storageInfo[0].ebsStorageInfo[0].volumeSize

  - kind: HoursOfOperation.connect.aws.*upbound.io
    from: v1beta1
    to: v1beta2
    rules:
      - move: {from: hoursOfOperationArn, to: arn}

  - kind: Queue.connect.aws.*upbound.io
    from: v1beta1
    to: v1beta2
    rules:
      - move: {from: quickConnectIdsAssociated, to: quickConnectIds}

  - kind: RoutingProfile.connect.aws.*upbound.io
    from: v1beta1
    to: v1beta2
    rules:
      - move: {from: queueConfigsAssociated, to: queueConfigs}
