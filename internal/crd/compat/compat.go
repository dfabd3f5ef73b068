// Package compat compares two schemas, and says what the later one rejects, prunes or reads differently.
// A change is safe if package constraint proves that, and breaking otherwise, with a witness where one is found.
package compat

import (
	"regexp"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/crd/constraint"
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

type props = apiextensionsv1.JSONSchemaProps

// Type says what differs, in the words of migration.ChangeType.
type Type string

// The types of change.
const (
	Added         Type = "added"
	Removed       Type = "removed"
	ListToObject  Type = "list-to-object"
	ObjectToList  Type = "object-to-list"
	Retyped       Type = "type"
	Required      Type = "required"
	Enum          Type = "enum"
	Pattern       Type = "pattern"
	Bound         Type = "bound"
	Format        Type = "format"
	Logic         Type = "logic"
	Rule          Type = "rule"
	Nullable      Type = "nullable"
	Default       Type = "default"
	ListType      Type = "list-type"
	MapType       Type = "map-type"
	UnknownFields Type = "unknown-fields"
	Unknown       Type = "unknown"
)

// Change is one difference that matters.
type Change struct {
	Path   fieldpath.Path
	Type   Type
	Detail string
	// Message is a rule's own.
	Message  string
	Breaking bool
	// CannotTell says that it is breaking only since nothing shows it to be safe.
	CannotTell bool
	Warning    string
	Witness    *Witness
}

// comparison walks two schemas. Only two releases of one version have a judge.
type comparison struct {
	constraint.Schemas
	judge   *judge
	changes []Change
}

// Releases compares one version of a CRD in two releases. The CRD is the earlier one.
func Releases(
	crd *apiextensionsv1.CustomResourceDefinition, old, next *apiextensionsv1.CustomResourceDefinitionVersion,
) ([]Change, error) {
	j, err := newJudge(crd, old, next)
	if err != nil {
		return nil, err
	}
	c := &comparison{Schemas: constraint.Schemas{Old: j.old, Next: j.next}, judge: j}
	c.value(nil, j.old, j.next)
	return c.changes, nil
}

func (c *comparison) value(at fieldpath.Path, old, next *schema.Node) {
	if old == next || old == nil || next == nil { // one is nil inside a field that no valid object has
		return
	}
	if !c.types(at, old, next) {
		return
	}
	c.nullable(at, old, next)
	c.defaults(at, old, next)
	c.validation(at, old, next)
	c.topology(at, old, next)
	c.unknownKeywords(at, old, next)
	if old.Items != nil || next.Items != nil {
		c.value(at.With(fieldpath.EveryItem), old.Inner(fieldpath.EveryItem), next.Inner(fieldpath.EveryItem))
	}
	if !old.IsList() && !next.IsList() {
		c.members(at, old, next)
	}
}

func (c *comparison) members(at fieldpath.Path, old, next *schema.Node) {
	for _, name := range xslices.SortedSet(slices.Concat(old.Names(), next.Names())) {
		segment := fieldpath.Segment{Name: name}
		switch was, is := old.Inner(segment), next.Inner(segment); {
		case was == nil:
			c.changes = append(c.changes, Change{Path: at.Child(name), Type: Added})
			c.newDefault(at.Child(name), is)
		case is == nil:
			c.check(Change{Path: at.Child(name), Type: Removed}, experiment{at: at.Child(name)})
		default:
			c.value(at.Child(name), was, is)
		}
	}
	switch was, is := old.Inner(fieldpath.EveryKey), next.Inner(fieldpath.EveryKey); {
	case was == nil:
	case is != nil:
		c.value(at.With(fieldpath.EveryKey), was, is)
	case was == schema.Anything:
		c.check(Change{Path: at, Type: UnknownFields}, experiment{at: at.Child(unusedName(old, next))})
	default:
		change := Change{Path: at, Type: Retyped, Detail: old.Describe() + " to " + next.Describe()}
		c.check(change, experiment{at: at.Child(unusedName(old, next))})
	}
}

func unusedName(old, next *schema.Node) string {
	name := "other"
	for old.Field(name) != nil || next.Field(name) != nil {
		name += "s"
	}
	return name
}

// types returns false where the types differ so that nothing else is worth saying.
func (c *comparison) types(at fieldpath.Path, old, next *schema.Node) bool {
	if old.Props.Type == next.Props.Type && old.Props.XIntOrString == next.Props.XIntOrString {
		return true
	}
	change := Change{Path: at, Type: Retyped, Detail: old.Describe() + " to " + next.Describe()}
	if old.IsList() && old.Items.IsObject() && next.IsObject() {
		change = Change{Path: at, Type: ListToObject}
	} else if old.IsObject() && next.IsList() && next.Items.IsObject() {
		change = Change{Path: at, Type: ObjectToList}
	}
	typed := &props{Type: next.Props.Type, XIntOrString: next.Props.XIntOrString, Nullable: true}
	if c.check(change, experiment{at: at, keywords: typed}) {
		return false
	}
	if next != schema.Anything {
		c.changes = append(c.changes, change)
	}
	return true
}

// check records a change as breaking, unless it is proven safe.
func (c *comparison) check(change Change, e experiment) (breaks bool) {
	guess, proven := e.start(c.Schemas)
	if proven || e.passesEveryValue(c.Schemas) {
		return false
	}
	change.Breaking = true
	if c.judge != nil {
		change.Witness = c.judge.witness(e, guess)
		change.CannotTell = change.Witness == nil && e.keywords != nil && !e.isBeyondWitnesses()
	}
	if change.Witness != nil && isAboutTheCRD.MatchString(change.Witness.Message) {
		change.Witness, change.Detail = nil, change.Detail+"; this does not compile, so the API server refuses the CRD"
	}
	c.changes = append(c.changes, change)
	return true
}

var isAboutTheCRD = regexp.MustCompile(`rule compile error|, but pattern is invalid`)
