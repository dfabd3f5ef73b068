package v1beta2

import (
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// BackupInitParameters holds the settings of a backup block that apply only at creation.
type BackupInitParameters struct {
	// Days to keep each backup.
	RetentionDays *float64 `json:"retentionDays,omitempty" tf:"retention_days,omitempty"`

	// Daily time span for backups, such as 02:00-03:00.
	Window *string `json:"window,omitempty" tf:"window,omitempty"`
}

// BackupObservation is what the cloud reports about a backup block.
type BackupObservation struct {
	// Days to keep each backup.
	RetentionDays *float64 `json:"retentionDays,omitempty" tf:"retention_days,omitempty"`

	// Daily time span for backups, such as 02:00-03:00.
	Window *string `json:"window,omitempty" tf:"window,omitempty"`
}

// BackupParameters holds the settings of a backup block that the provider enforces.
type BackupParameters struct {
	// Days to keep each backup.
	// +kubebuilder:validation:Optional
	RetentionDays *float64 `json:"retentionDays,omitempty" tf:"retention_days,omitempty"`

	// Daily time span for backups, such as 02:00-03:00.
	// +kubebuilder:validation:Optional
	Window *string `json:"window,omitempty" tf:"window,omitempty"`
}

// DiskInitParameters holds the settings of a disk block that apply only at creation.
type DiskInitParameters struct {
	// Size in gigabytes.
	SizeGb *float64 `json:"sizeGb,omitempty" tf:"size_gb,omitempty"`
}

// DiskObservation is what the cloud reports about a disk block.
type DiskObservation struct {
	// Size in gigabytes.
	SizeGb *float64 `json:"sizeGb,omitempty" tf:"size_gb,omitempty"`

	// Kind of storage, ssd or hdd.
	Type *string `json:"type,omitempty" tf:"type,omitempty"`
}

// DiskParameters holds the settings of a disk block that the provider enforces.
type DiskParameters struct {
	// Size in gigabytes.
	// +kubebuilder:validation:Optional
	SizeGb *float64 `json:"sizeGb,omitempty" tf:"size_gb,omitempty"`

	// Kind of storage, ssd or hdd. Changing this forces a new resource to be created.
	// +kubebuilder:validation:Optional
	Type *string `json:"type,omitempty" tf:"type,omitempty"`
}

// InstanceInitParameters holds the settings of an Instance that apply only at creation.
type InstanceInitParameters struct {
	// Automatic backups.
	Backup *BackupInitParameters `json:"backup,omitempty" tf:"backup,omitempty"`

	// The data disk.
	Disk *DiskInitParameters `json:"disk,omitempty" tf:"disk,omitempty"`

	// Version of the database engine.
	EngineVersion *string `json:"engineVersion,omitempty" tf:"engine_version,omitempty"`

	// Size of the machine, such as small.
	InstanceClass *string `json:"instanceClass,omitempty" tf:"instance_class,omitempty"`

	// Key-value pairs for billing and search.
	Tags map[string]*string `json:"tags,omitempty" tf:"tags,omitempty"`
}

// InstanceObservation is what the cloud reports about an Instance.
type InstanceObservation struct {
	// Identifier that the cloud assigned.
	ID *string `json:"id,omitempty" tf:"id,omitempty"`

	// Automatic backups.
	Backup *BackupObservation `json:"backup,omitempty" tf:"backup,omitempty"`

	// The data disk.
	Disk *DiskObservation `json:"disk,omitempty" tf:"disk,omitempty"`

	// Version of the database engine.
	EngineVersion *string `json:"engineVersion,omitempty" tf:"engine_version,omitempty"`

	// Size of the machine, such as small.
	InstanceClass *string `json:"instanceClass,omitempty" tf:"instance_class,omitempty"`

	// Network to run in.
	NetworkID *string `json:"networkId,omitempty" tf:"network_id,omitempty"`

	// Labels that the host must have.
	Placement map[string]*string `json:"placement,omitempty" tf:"placement,omitempty"`

	// Region that the resource lives in.
	Region *string `json:"region,omitempty" tf:"region,omitempty"`

	// Key-value pairs for billing and search.
	Tags map[string]*string `json:"tags,omitempty" tf:"tags,omitempty"`

	// Zone within the region.
	Zone *string `json:"zone,omitempty" tf:"zone,omitempty"`
}

// InstanceParameters holds the settings of an Instance that the provider enforces.
type InstanceParameters struct {
	// Automatic backups.
	// +kubebuilder:validation:Optional
	Backup *BackupParameters `json:"backup,omitempty" tf:"backup,omitempty"`

	// The data disk.
	// +kubebuilder:validation:Optional
	Disk *DiskParameters `json:"disk,omitempty" tf:"disk,omitempty"`

	// Version of the database engine.
	// +kubebuilder:validation:Optional
	EngineVersion *string `json:"engineVersion,omitempty" tf:"engine_version,omitempty"`

	// Size of the machine, such as small.
	// +kubebuilder:validation:Optional
	InstanceClass *string `json:"instanceClass,omitempty" tf:"instance_class,omitempty"`

	// Network to run in. Changing this forces a new resource to be created.
	// +crossplane:generate:reference:type=github.com/convgen/convgen/examples/provider/apis/network/v1beta2.Network
	// +kubebuilder:validation:Optional
	NetworkID *string `json:"networkId,omitempty" tf:"network_id,omitempty"`

	// Reference to a Network in network to populate networkId.
	// +kubebuilder:validation:Optional
	NetworkIDRef *xpv2.Reference `json:"networkIdRef,omitempty" tf:"-"`

	// Selector for a Network in network to populate networkId.
	// +kubebuilder:validation:Optional
	NetworkIDSelector *xpv2.Selector `json:"networkIdSelector,omitempty" tf:"-"`

	// The administrator's first password. Changing this forces a new resource to be created.
	// +kubebuilder:validation:Optional
	PasswordSecretRef *xpv2.SecretKeySelector `json:"passwordSecretRef,omitempty" tf:"-"`

	// Labels that the host must have. Changing this forces a new resource to be created.
	// +kubebuilder:validation:Optional
	Placement map[string]*string `json:"placement,omitempty" tf:"placement,omitempty"`

	// Region that the resource lives in.
	// +kubebuilder:validation:Optional
	Region *string `json:"region,omitempty" tf:"region,omitempty"`

	// Key-value pairs for billing and search.
	// +kubebuilder:validation:Optional
	Tags map[string]*string `json:"tags,omitempty" tf:"tags,omitempty"`

	// Zone within the region. Changing this forces a new resource to be created.
	// +kubebuilder:validation:Optional
	Zone *string `json:"zone,omitempty" tf:"zone,omitempty"`
}

// InstanceSpec is the desired state of an Instance.
type InstanceSpec struct {
	xpv2.ClusterManagedResourceSpec `json:",inline"`
	ForProvider                     InstanceParameters `json:"forProvider"`

	// InitProvider fills the gaps in ForProvider when the resource is created.
	// Later changes to it have no effect.
	InitProvider InstanceInitParameters `json:"initProvider,omitempty"`
}

// InstanceStatus is the observed state of an Instance.
type InstanceStatus struct {
	xpv2.ManagedResourceStatus `json:",inline"`
	AtProvider                 InstanceObservation `json:"atProvider,omitempty"`
}

// +kubebuilder:object:root=true
// +kubebuilder:subresource:status

// Instance is a database server.
// +kubebuilder:printcolumn:name="SYNCED",type="string",JSONPath=".status.conditions[?(@.type=='Synced')].status"
// +kubebuilder:printcolumn:name="READY",type="string",JSONPath=".status.conditions[?(@.type=='Ready')].status"
// +kubebuilder:printcolumn:name="AGE",type="date",JSONPath=".metadata.creationTimestamp"
// +kubebuilder:resource:scope=Cluster,categories={crossplane,managed,example}
type Instance struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +kubebuilder:validation:XValidation:rule="!('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) || has(self.forProvider.instanceClass) || (has(self.initProvider) && has(self.initProvider.instanceClass))",message="spec.forProvider.instanceClass is a required parameter"
	Spec   InstanceSpec   `json:"spec"`
	Status InstanceStatus `json:"status,omitempty"`
}

// +kubebuilder:object:root=true

// InstanceList is a list of Instances.
type InstanceList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Instance `json:"items"`
}

func init() {
	SchemeBuilder.Register(&Instance{}, &InstanceList{})
}
