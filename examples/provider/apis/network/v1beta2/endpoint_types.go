package v1beta2

import (
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// DNSInitParameters holds the settings of a dns block that apply only at creation.
type DNSInitParameters struct {
	// Seconds for which the record may be cached.
	TTL *float64 `json:"ttl,omitempty" tf:"ttl,omitempty"`
}

// DNSObservation is what the cloud reports about a dns block.
type DNSObservation struct {
	// Name of the record.
	Hostname *string `json:"hostname,omitempty" tf:"hostname,omitempty"`

	// Seconds for which the record may be cached.
	TTL *float64 `json:"ttl,omitempty" tf:"ttl,omitempty"`
}

// DNSParameters holds the settings of a dns block that the provider enforces.
type DNSParameters struct {
	// Name of the record. Changing this forces a new resource to be created.
	// +kubebuilder:validation:Optional
	Hostname *string `json:"hostname,omitempty" tf:"hostname,omitempty"`

	// Seconds for which the record may be cached.
	// +kubebuilder:validation:Optional
	TTL *float64 `json:"ttl,omitempty" tf:"ttl,omitempty"`
}

// EndpointInitParameters holds the settings of an Endpoint that apply only at creation.
type EndpointInitParameters struct {
	// The endpoint's DNS record.
	DNS *DNSInitParameters `json:"dns,omitempty" tf:"dns,omitempty"`

	// Network that gets the address.
	// +crossplane:generate:reference:type=github.com/convgen/convgen/examples/provider/apis/network/v1beta2.Network
	NetworkID *string `json:"networkId,omitempty" tf:"network_id,omitempty"`

	// Reference to a Network in network to populate networkId.
	// +kubebuilder:validation:Optional
	NetworkIDRef *xpv2.Reference `json:"networkIdRef,omitempty" tf:"-"`

	// Selector for a Network in network to populate networkId.
	// +kubebuilder:validation:Optional
	NetworkIDSelector *xpv2.Selector `json:"networkIdSelector,omitempty" tf:"-"`

	// Port to listen on.
	Port *float64 `json:"port,omitempty" tf:"port,omitempty"`
}

// EndpointObservation is what the cloud reports about an Endpoint.
type EndpointObservation struct {
	// Identifier that the cloud assigned.
	ID *string `json:"id,omitempty" tf:"id,omitempty"`

	// The endpoint's DNS record.
	DNS *DNSObservation `json:"dns,omitempty" tf:"dns,omitempty"`

	// Database server to forward to.
	InstanceID *string `json:"instanceId,omitempty" tf:"instance_id,omitempty"`

	// Network that gets the address.
	NetworkID *string `json:"networkId,omitempty" tf:"network_id,omitempty"`

	// Port to listen on.
	Port *float64 `json:"port,omitempty" tf:"port,omitempty"`

	// Region that the resource lives in.
	Region *string `json:"region,omitempty" tf:"region,omitempty"`
}

// EndpointParameters holds the settings of an Endpoint that the provider enforces.
type EndpointParameters struct {
	// The endpoint's DNS record.
	// +kubebuilder:validation:Optional
	DNS *DNSParameters `json:"dns,omitempty" tf:"dns,omitempty"`

	// Database server to forward to. Changing this forces a new resource to be created.
	// +crossplane:generate:reference:type=github.com/convgen/convgen/examples/provider/apis/database/v1beta2.Instance
	// +kubebuilder:validation:Optional
	InstanceID *string `json:"instanceId,omitempty" tf:"instance_id,omitempty"`

	// Reference to an Instance in database to populate instanceId.
	// +kubebuilder:validation:Optional
	InstanceIDRef *xpv2.Reference `json:"instanceIdRef,omitempty" tf:"-"`

	// Selector for an Instance in database to populate instanceId.
	// +kubebuilder:validation:Optional
	InstanceIDSelector *xpv2.Selector `json:"instanceIdSelector,omitempty" tf:"-"`

	// Network that gets the address.
	// +crossplane:generate:reference:type=github.com/convgen/convgen/examples/provider/apis/network/v1beta2.Network
	// +kubebuilder:validation:Optional
	NetworkID *string `json:"networkId,omitempty" tf:"network_id,omitempty"`

	// Reference to a Network in network to populate networkId.
	// +kubebuilder:validation:Optional
	NetworkIDRef *xpv2.Reference `json:"networkIdRef,omitempty" tf:"-"`

	// Selector for a Network in network to populate networkId.
	// +kubebuilder:validation:Optional
	NetworkIDSelector *xpv2.Selector `json:"networkIdSelector,omitempty" tf:"-"`

	// Port to listen on.
	// +kubebuilder:validation:Optional
	Port *float64 `json:"port,omitempty" tf:"port,omitempty"`

	// Region that the resource lives in.
	// +kubebuilder:validation:Required
	Region *string `json:"region" tf:"region,omitempty"`
}

// EndpointSpec is the desired state of an Endpoint.
type EndpointSpec struct {
	xpv2.ClusterManagedResourceSpec `json:",inline"`
	ForProvider                     EndpointParameters `json:"forProvider"`

	// InitProvider fills the gaps in ForProvider when the resource is created.
	// Later changes to it have no effect.
	InitProvider EndpointInitParameters `json:"initProvider,omitempty"`
}

// EndpointStatus is the observed state of an Endpoint.
type EndpointStatus struct {
	xpv2.ManagedResourceStatus `json:",inline"`
	AtProvider                 EndpointObservation `json:"atProvider,omitempty"`
}

// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:storageversion

// Endpoint is an address at which a network reaches a database server.
// +kubebuilder:printcolumn:name="SYNCED",type="string",JSONPath=".status.conditions[?(@.type=='Synced')].status"
// +kubebuilder:printcolumn:name="READY",type="string",JSONPath=".status.conditions[?(@.type=='Ready')].status"
// +kubebuilder:printcolumn:name="AGE",type="date",JSONPath=".metadata.creationTimestamp"
// +kubebuilder:resource:scope=Cluster,categories={crossplane,managed,example}
type Endpoint struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   EndpointSpec   `json:"spec"`
	Status EndpointStatus `json:"status,omitempty"`
}

// +kubebuilder:object:root=true

// EndpointList is a list of Endpoints.
type EndpointList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Endpoint `json:"items"`
}

func init() {
	SchemeBuilder.Register(&Endpoint{}, &EndpointList{})
}
