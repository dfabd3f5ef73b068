package migration

import "cmp"

// ChangeType says what differs.
type ChangeType string

// The types of change.
const (
	Added        ChangeType = "added"
	Removed      ChangeType = "removed"
	ListToObject ChangeType = "list-to-object"
	ObjectToList ChangeType = "object-to-list"
	// TypeChanged is any other change of type.
	TypeChanged ChangeType = "type"
	// ValuesChanged is the work of a map rule, or of the step from managementPolicy.
	ValuesChanged ChangeType = "values"
	// NameShortened is the work of an externalName rule.
	NameShortened ChangeType = "external-name"
	// Hooked is the work of a hook rule.
	Hooked ChangeType = "hook"

	// These make values invalid that were valid, or give them another meaning. No step fixes that.
	NewlyRequired   ChangeType = "required"
	EnumNarrowed    ChangeType = "enum"
	PatternChanged  ChangeType = "pattern"
	BoundTightened  ChangeType = "bound"
	FormatChanged   ChangeType = "format"
	LogicChanged    ChangeType = "logic"
	RuleTightened   ChangeType = "rule"
	DefaultChanged  ChangeType = "default"
	ListTypeChanged ChangeType = "list-type"

	// NoWebhook is a CRD that needs conversion and lacks spec.conversion.
	NoWebhook ChangeType = "no-webhook"

	// The rest are found only between two releases.
	CRDAdded       ChangeType = "crd-added"
	CRDRemoved     ChangeType = "crd-removed"
	NamesChanged   ChangeType = "names"
	VersionAdded   ChangeType = "version-added"
	VersionRemoved ChangeType = "version-removed"
	StorageChanged ChangeType = "storage"

	NullableRemoved        ChangeType = "nullable"
	MapTypeChanged         ChangeType = "map-type"
	UnknownFieldsPruned    ChangeType = "unknown-fields"
	SubresourceChanged     ChangeType = "subresource"
	SelectableFieldRemoved ChangeType = "selectable-field"
	ColumnRemoved          ChangeType = "printer-column"
	VersionDeprecated      ChangeType = "deprecated"
	// UnknownChange is one in a keyword or a part of the CRD that convgen does not know.
	UnknownChange ChangeType = "unknown"
)

// Change is one difference between two versions of a CRD, or between two
// releases of one version, where From and To are the same.
type Change struct {
	// CRD is the definition's name, plural.group.
	CRD  string `json:"crd"`
	From string `json:"from"`
	To   string `json:"to"`
	// Path is the field's in the older version, or in the newer for an added one.
	Path   string     `json:"path"`
	Change ChangeType `json:"change"`
	// Step is the step that converts it, or "" if none does.
	Step string `json:"step"`
	// Breaking says that a release breaks what worked with the one before.
	Breaking bool `json:"breaking"`

	// Detail says more, such as the two types.
	Detail string `json:"detail,omitempty"`
	// Warning says what needs the maintainer's decision, and Rule is one to paste
	// into convgen.yaml for it.
	Warning string `json:"warning,omitempty"`
	Rule    string `json:"rule,omitempty"`
}

// String says where the change is, and what it is.
func (c Change) String() string {
	text := c.CRD
	switch {
	case c.From != "" && c.To != "" && c.From != c.To:
		text += " " + c.From + " to " + c.To
	case c.From != "" || c.To != "":
		text += " " + cmp.Or(c.From, c.To)
	}
	if c.Path != "" {
		text += ": " + c.Path
	}
	text += ": " + string(c.Change)
	if c.Detail != "" {
		text += " (" + c.Detail + ")"
	}
	return text
}
