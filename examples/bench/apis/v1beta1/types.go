// Package v1beta1 has its singleton blocks as lists, and roleArn in initProvider.
//
// +kubebuilder:object:generate=true
// +groupName=bench.example.convgen.dev
package v1beta1

import (
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Cluster has the shape of a managed Kubernetes cluster in an upjet provider.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:storageversion
type Cluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              ClusterSpec   `json:"spec"`
	Status            ClusterStatus `json:"status,omitempty"`
}

// ClusterSpec is the desired state.
type ClusterSpec struct {
	xpv2.ClusterManagedResourceSpec `json:",inline"`
	ForProvider                     ClusterParameters     `json:"forProvider"`
	InitProvider                    ClusterInitParameters `json:"initProvider,omitempty"`
}

// ClusterStatus is the observed state.
type ClusterStatus struct {
	xpv2.ManagedResourceStatus `json:",inline"`
	AtProvider                 ClusterObservation `json:"atProvider,omitempty"`
}

// ClusterParameters are enforced.
type ClusterParameters struct {
	AccessConfig     []AccessConfig     `json:"accessConfig,omitempty"`
	Addons           []Addon            `json:"addons,omitempty"`
	ComputeConfig    []ComputeConfig    `json:"computeConfig,omitempty"`
	EncryptionConfig []EncryptionConfig `json:"encryptionConfig,omitempty"`
	LogTypes         []*string          `json:"logTypes,omitempty"`
	NetworkConfig    []NetworkConfig    `json:"networkConfig,omitempty"`
	RoleArn          *string            `json:"roleArn,omitempty"`
	Tags             map[string]*string `json:"tags,omitempty"`
	UpgradePolicy    []UpgradePolicy    `json:"upgradePolicy,omitempty"`
	Version          *string            `json:"version,omitempty"`
	VPCConfig        []VPCConfig        `json:"vpcConfig,omitempty"`
	Region           *string            `json:"region,omitempty"`
}

// ClusterInitParameters apply only at creation.
type ClusterInitParameters struct {
	AccessConfig     []AccessConfig     `json:"accessConfig,omitempty"`
	Addons           []Addon            `json:"addons,omitempty"`
	ComputeConfig    []ComputeConfig    `json:"computeConfig,omitempty"`
	EncryptionConfig []EncryptionConfig `json:"encryptionConfig,omitempty"`
	LogTypes         []*string          `json:"logTypes,omitempty"`
	NetworkConfig    []NetworkConfig    `json:"networkConfig,omitempty"`
	RoleArn          *string            `json:"roleArn,omitempty"`
	Tags             map[string]*string `json:"tags,omitempty"`
	UpgradePolicy    []UpgradePolicy    `json:"upgradePolicy,omitempty"`
	Version          *string            `json:"version,omitempty"`
	VPCConfig        []VPCConfig        `json:"vpcConfig,omitempty"`
}

// ClusterObservation is what the cloud reports.
type ClusterObservation struct {
	AccessConfig     []AccessConfig     `json:"accessConfig,omitempty"`
	Addons           []Addon            `json:"addons,omitempty"`
	ComputeConfig    []ComputeConfig    `json:"computeConfig,omitempty"`
	EncryptionConfig []EncryptionConfig `json:"encryptionConfig,omitempty"`
	LogTypes         []*string          `json:"logTypes,omitempty"`
	NetworkConfig    []NetworkConfig    `json:"networkConfig,omitempty"`
	RoleArn          *string            `json:"roleArn,omitempty"`
	Tags             map[string]*string `json:"tags,omitempty"`
	UpgradePolicy    []UpgradePolicy    `json:"upgradePolicy,omitempty"`
	Version          *string            `json:"version,omitempty"`
	VPCConfig        []VPCConfig        `json:"vpcConfig,omitempty"`
	Arn              *string            `json:"arn,omitempty"`
	Certificate      *string            `json:"certificate,omitempty"`
	CreatedAt        *string            `json:"createdAt,omitempty"`
	Endpoint         *string            `json:"endpoint,omitempty"`
	ID               *string            `json:"id,omitempty"`
	PlatformVersion  *string            `json:"platformVersion,omitempty"`
	Region           *string            `json:"region,omitempty"`
	Status           *string            `json:"status,omitempty"`
}

// AccessConfig is a singleton block.
type AccessConfig struct {
	AuthenticationMode *string `json:"authenticationMode,omitempty"`
	BootstrapAdmin     *bool   `json:"bootstrapAdmin,omitempty"`
}

// ComputeConfig is a singleton block.
type ComputeConfig struct {
	Enabled     *bool     `json:"enabled,omitempty"`
	NodePools   []*string `json:"nodePools,omitempty"`
	NodeRoleArn *string   `json:"nodeRoleArn,omitempty"`
}

// KeyProvider is a singleton block.
type KeyProvider struct {
	KeyArn *string `json:"keyArn,omitempty"`
}

// EncryptionConfig is a singleton block.
type EncryptionConfig struct {
	Provider  []KeyProvider `json:"provider,omitempty"`
	Resources []*string     `json:"resources,omitempty"`
}

// LoadBalancing is a singleton block.
type LoadBalancing struct {
	Enabled *bool `json:"enabled,omitempty"`
}

// NetworkConfig is a singleton block.
type NetworkConfig struct {
	IPFamily      *string         `json:"ipFamily,omitempty"`
	LoadBalancing []LoadBalancing `json:"loadBalancing,omitempty"`
	ServiceCidr   *string         `json:"serviceCidr,omitempty"`
}

// UpgradePolicy is a singleton block.
type UpgradePolicy struct {
	SupportType *string `json:"supportType,omitempty"`
}

// VPCConfig is a singleton block.
type VPCConfig struct {
	PrivateAccess    *bool     `json:"privateAccess,omitempty"`
	PublicAccess     *bool     `json:"publicAccess,omitempty"`
	PublicCidrs      []*string `json:"publicCidrs,omitempty"`
	SecurityGroupIDs []*string `json:"securityGroupIds,omitempty"`
	SubnetIDs        []*string `json:"subnetIds,omitempty"`
	VPCID            *string   `json:"vpcId,omitempty"`
}

// Addon is a repeated block.
type Addon struct {
	Name    *string        `json:"name,omitempty"`
	Options []AddonOptions `json:"options,omitempty"`
	Version *string        `json:"version,omitempty"`
}

// AddonOptions is a singleton block.
type AddonOptions struct {
	Priority *float64 `json:"priority,omitempty"`
}
