package cloud

// Resource is what the cloud stores.
type Resource interface{ kind() string }

// Zone is a DNS zone.
type Zone struct {
	Domain      string `json:"domain"`
	Lifetime    string `json:"lifetime,omitempty"`
	Description string `json:"description,omitempty"`
}

// Database is a database server.
type Database struct {
	Region     string            `json:"region,omitempty"`
	Size       int               `json:"size,omitempty"`
	Snapshot   string            `json:"snapshot,omitempty"`
	Storage    []Storage         `json:"storage,omitempty"`
	Networks   []Network         `json:"networks,omitempty"`
	Parameters map[string]string `json:"parameters,omitempty"`
	Labels     map[string]string `json:"labels,omitempty"`
}

// Storage is a database's disk. It has at most one.
type Storage struct {
	Type string `json:"type,omitempty"`
	IOPS int    `json:"iops,omitempty"`
}

// Network is where a database can be reached.
type Network struct {
	Subnet string `json:"subnet,omitempty"`
	Alias  string `json:"alias,omitempty"`
}

// Bucket holds objects. The tags let Terraform's plugin framework use it as its model.
type Bucket struct {
	Location      *string           `json:"location,omitempty"      tfsdk:"location"`
	RetentionDays *int64            `json:"retentionDays,omitempty" tfsdk:"retention_days"`
	Description   *string           `json:"description,omitempty"   tfsdk:"description"`
	Placement     map[string]string `json:"placement,omitempty"     tfsdk:"placement"`
	Encryption    []Encryption      `json:"encryption,omitempty"    tfsdk:"encryption"`
}

// Encryption is one layer of a bucket's encryption.
type Encryption struct {
	Algorithm *string `json:"algorithm,omitempty" tfsdk:"algorithm"`
	Key       *string `json:"key,omitempty"       tfsdk:"key"`
}

func (Zone) kind() string     { return "zone" }
func (Database) kind() string { return "database" }
func (Bucket) kind() string   { return "bucket" }
