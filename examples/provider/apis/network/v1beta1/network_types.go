package v1beta1

import (
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// SubnetsInitParameters holds the settings of a subnets block that apply only at creation.
type SubnetsInitParameters struct {
	// Address range of the subnet. Changing this forces a new resource to be created.
	CidrBlock *string `json:"cidrBlock,omitempty" tf:"cidr_block,omitempty"`

	// What the subnet is for.
	Description *string `json:"description,omitempty" tf:"description,omitempty"`
}

// SubnetsObservation is what the cloud reports about a subnets block.
type SubnetsObservation struct {
	// Address range of the subnet.
	CidrBlock *string `json:"cidrBlock,omitempty" tf:"cidr_block,omitempty"`

	// What the subnet is for.
	Description *string `json:"description,omitempty" tf:"description,omitempty"`
}

// SubnetsParameters holds the settings of a subnets block that the provider enforces.
type SubnetsParameters struct {
	// Address range of the subnet. Changing this forces a new resource to be created.
	// +kubebuilder:validation:Optional
	CidrBlock *string `json:"cidrBlock,omitempty" tf:"cidr_block,omitempty"`

	// What the subnet is for.
	// +kubebuilder:validation:Optional
	Description *string `json:"description,omitempty" tf:"description,omitempty"`
}

// NetworkInitParameters holds the settings of a Network that apply only at creation.
type NetworkInitParameters struct {
	// Address range of the network. Changing this forces a new resource to be created.
	CidrBlock *string `json:"cidrBlock,omitempty" tf:"cidr_block,omitempty"`

	// Whether machines outside any network may connect.
	ClassicLink *bool `json:"classicLink,omitempty" tf:"classic_link,omitempty"`

	// Largest packet, in bytes.
	Mtu *float64 `json:"mtu,omitempty" tf:"mtu,omitempty"`

	// Parts of the address range.
	Subnets []SubnetsInitParameters `json:"subnets,omitempty" tf:"subnets,omitempty"`

	// Key-value pairs for billing and search.
	Tags map[string]*string `json:"tags,omitempty" tf:"tags,omitempty"`
}

// NetworkObservation is what the cloud reports about a Network.
type NetworkObservation struct {
	// Identifier that the cloud assigned.
	ID *string `json:"id,omitempty" tf:"id,omitempty"`

	// Address range of the network.
	CidrBlock *string `json:"cidrBlock,omitempty" tf:"cidr_block,omitempty"`

	// Whether machines outside any network may connect.
	ClassicLink *bool `json:"classicLink,omitempty" tf:"classic_link,omitempty"`

	// Largest packet, in bytes.
	Mtu *float64 `json:"mtu,omitempty" tf:"mtu,omitempty"`

	// Region that the resource lives in.
	Region *string `json:"region,omitempty" tf:"region,omitempty"`

	// Parts of the address range.
	Subnets []SubnetsObservation `json:"subnets,omitempty" tf:"subnets,omitempty"`

	// Key-value pairs for billing and search.
	Tags map[string]*string `json:"tags,omitempty" tf:"tags,omitempty"`
}

// NetworkParameters holds the settings of a Network that the provider enforces.
type NetworkParameters struct {
	// Address range of the network. Changing this forces a new resource to be created.
	// +kubebuilder:validation:Optional
	CidrBlock *string `json:"cidrBlock,omitempty" tf:"cidr_block,omitempty"`

	// Whether machines outside any network may connect.
	// +kubebuilder:validation:Optional
	ClassicLink *bool `json:"classicLink,omitempty" tf:"classic_link,omitempty"`

	// Largest packet, in bytes.
	// +kubebuilder:validation:Optional
	Mtu *float64 `json:"mtu,omitempty" tf:"mtu,omitempty"`

	// Region that the resource lives in.
	// +kubebuilder:validation:Required
	Region *string `json:"region" tf:"region,omitempty"`

	// Parts of the address range.
	// +kubebuilder:validation:Optional
	Subnets []SubnetsParameters `json:"subnets,omitempty" tf:"subnets,omitempty"`

	// Key-value pairs for billing and search.
	// +kubebuilder:validation:Optional
	Tags map[string]*string `json:"tags,omitempty" tf:"tags,omitempty"`
}

// NetworkSpec is the desired state of a Network.
type NetworkSpec struct {
	xpv2.ClusterManagedResourceSpec `json:",inline"`
	ForProvider                     NetworkParameters `json:"forProvider"`

	// InitProvider fills the gaps in ForProvider when the resource is created.
	// Later changes to it have no effect.
	InitProvider NetworkInitParameters `json:"initProvider,omitempty"`
}

// NetworkStatus is the observed state of a Network.
type NetworkStatus struct {
	xpv2.ManagedResourceStatus `json:",inline"`
	AtProvider                 NetworkObservation `json:"atProvider,omitempty"`
}

// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:storageversion

// Network is a private network.
// +kubebuilder:printcolumn:name="SYNCED",type="string",JSONPath=".status.conditions[?(@.type=='Synced')].status"
// +kubebuilder:printcolumn:name="READY",type="string",JSONPath=".status.conditions[?(@.type=='Ready')].status"
// +kubebuilder:printcolumn:name="AGE",type="date",JSONPath=".metadata.creationTimestamp"
// +kubebuilder:resource:scope=Cluster,categories={crossplane,managed,example}
type Network struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +kubebuilder:validation:XValidation:rule="!('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) || has(self.forProvider.cidrBlock) || (has(self.initProvider) && has(self.initProvider.cidrBlock))",message="spec.forProvider.cidrBlock is a required parameter"
	Spec   NetworkSpec   `json:"spec"`
	Status NetworkStatus `json:"status,omitempty"`
}

// +kubebuilder:object:root=true

// NetworkList is a list of Networks.
type NetworkList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Network `json:"items"`
}

func init() {
	SchemeBuilder.Register(&Network{}, &NetworkList{})
}
