// Package config reads convgen.yaml, and the rules that are stamped into CRDs
// in the same format. It is strict: what it does not know is an error.
package config

import (
	"encoding/json"
	"path"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

const (
	// DefaultFile is read where it exists and no other file is named.
	DefaultFile = "convgen.yaml"
	// StampKey is the CRD annotation that holds a kind's rules.
	StampKey = "convgen.dev/rules"
	// MayReplaceKey is the CRD annotation that holds a kind's [MayReplace]. It is
	// apart from the rules, since earlier releases refuse a key there that they do not know.
	MayReplaceKey = "convgen.dev/may-replace"
	// VersionsKey is the CRD annotation that lists a kind's versions, the oldest first and with
	// commas between them, where their names do not show that. Crossplane sorts spec.versions.
	VersionsKey = "convgen.dev/versions"
)

// Config is the whole file.
type Config struct {
	// PackagingAddsConversion says that spec.conversion is added to the CRDs later.
	PackagingAddsConversion bool `json:"-"`
	// Typed picks the kinds that get typed functions. Nil picks all.
	Typed []Pattern `json:"-"`
	// Replaceable picks the kinds whose managementPolicies may name Replace.
	Replaceable []Pattern `json:"-"`
	Kinds       []Entry   `json:"kinds"`
	// Accept and Severities are for diff alone.
	Accept     []Accept   `json:"-"`
	Severities []Severity `json:"-"`
}

// Pattern is Kind.group, in which * stands for any text.
type Pattern struct {
	At   document.Position
	Text string
}

// Matches reports whether the pattern names a kind.
func (p Pattern) Matches(kind string) bool {
	matches, _ := path.Match(p.Text, kind) // a malformed pattern matches nothing, which is reported
	return matches
}

// MarshalText returns the pattern's text.
func (p Pattern) MarshalText() ([]byte, error) { return []byte(p.Text), nil }

// Entry holds a kind's rules for one pair of versions, its immutable fields, and its versions' order, or some of these.
type Entry struct {
	Kind  Pattern `json:"kind"`
	From  string  `json:"from,omitempty"`
	To    string  `json:"to,omitempty"`
	Rules []*Rule `json:"rules,omitempty"`

	Immutable *Immutable `json:"-"`
	// Versions go from the oldest to the newest.
	Versions []string `json:"-"`
}

// Immutable corrects which fields force a replacement. Its paths are under forProvider.
type Immutable struct {
	Add, Exempt []Path
	// InLists are the immutable leaves of repeated blocks that a bump may remove.
	InLists []Path
	MayReplace
}

// MayReplace is where only Terraform's own diff can tell whether a change forces a replacement.
type MayReplace struct {
	// Conditional are the fields where only some changes do. A path that ends in .#
	// is the number of a block's items. It is empty, and not nil, if written as [].
	Conditional []Path `json:"conditional,omitempty"`
	// Normalized are the immutable fields where Terraform may take two values for the same.
	Normalized []Path `json:"normalized,omitempty"`
	// Undetermined says why any other field may be conditional too.
	Undetermined string `json:"undetermined,omitempty"`
}

// Path is a field's path, and where it is written.
type Path struct {
	At   document.Position
	Text string
}

// MarshalText returns the path's text.
func (p Path) MarshalText() ([]byte, error) { return []byte(p.Text), nil }

// Rule is one decision. Exactly one field besides At is set.
type Rule struct {
	At   document.Position `json:"-"`
	Move *Move             `json:"move,omitempty"`
	Map  *Map              `json:"map,omitempty"`
	Drop string            `json:"drop,omitempty"`
	Hook string            `json:"hook,omitempty"`

	ExternalName *ExternalName `json:"externalName,omitempty"`
	Step         *Step         `json:"-"`
}

// MarshalJSON writes a rule as it is read.
func (r *Rule) MarshalJSON() ([]byte, error) {
	if r.Step != nil {
		return json.Marshal(map[string]map[string]json.RawMessage{r.Step.Name: r.Step.written})
	}
	type fields Rule
	return json.Marshal((*fields)(r))
}

// ExternalName says that the older version's external name is a full ID, and
// the newer one's a short name beside spec fields.
type ExternalName struct {
	Template string   `json:"template"`
	Samples  []string `json:"samples"`
}

// Move says that a field has a new path.
type Move struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Map says that a field's values have new spellings.
type Map struct {
	Path   string `json:"path"`
	Values Table  `json:"values"`
}

// Table is a map's rows in the file's order. Values are text: the field's
// schema says what type they have.
type Table []Row

// Row translates one value.
type Row struct{ Old, New string }

// MarshalJSON writes an object, keeping the order.
func (t Table) MarshalJSON() ([]byte, error) {
	object := jsontree.NewObject()
	for _, row := range t {
		object.Set(row.Old, jsontree.NewString(row.New))
	}
	return object.Append(nil), nil
}
