// Package stamp writes into CRDs and XRDs what convgen needs there: the webhook
// setting, the kind's rules, immutable paths and order of versions, and the policy Replace.
package stamp

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd/crdedit"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/file/fileset"
	"github.com/convgen/convgen/internal/format/apiversion"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/model/declared"
	"github.com/convgen/convgen/internal/support/parallel"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/migration"
	"github.com/convgen/convgen/pkg/policy"
)

// Add puts the CRD files that need a change into the set. A pattern for Replace may cover
// kinds without managementPolicies, such as a ProviderConfig, as long as it covers one with them.
// The kinds in withoutOrder get no list of their versions.
func Add(project *migration.Project, answer declared.Answer, files fileset.Set, withoutOrder ...*migration.Kind) error {
	byFile := xslices.GroupBy(xslices.Filter(project.Kinds, isNoClaim), func(kind *migration.Kind) string {
		file, _ := kind.Source()
		return file
	})
	parts, err := parallel.Map(slices.Sorted(maps.Keys(byFile)), func(file string) (*stamped, error) {
		part := &stamped{files: fileset.Set{}}
		for _, kind := range byFile[file] {
			order := "" // where the versions' names show it
			if !slices.IsSortedFunc(kind.Versions(), apiversion.ByAge) && !slices.Contains(withoutOrder, kind) {
				order = strings.Join(kind.Versions(), ",")
			}
			if err := part.add(kind, answer, order); err != nil {
				return nil, err
			}
		}
		return part, nil
	})
	if err != nil {
		return err
	}
	var used []config.Pattern
	for _, part := range parts {
		maps.Copy(files, part.files)
		used = append(used, part.used...)
	}
	for _, pattern := range answer.Replaceable {
		if !slices.Contains(used, pattern) {
			return pattern.At.Errorf("%s has no spec.managementPolicies, so it cannot be replaceable; "+
				"remove it from the list", pattern.Text)
		}
	}
	return nil
}

// stamped is one file's new text, and the patterns that have had an effect on it.
type stamped struct {
	files fileset.Set
	used  []config.Pattern
}

func (s *stamped) add(kind *migration.Kind, answer declared.Answer, order string) error {
	patterns := xslices.Filter(answer.Replaceable, func(p config.Pattern) bool { return p.Matches(kind.Name()) })
	annotations := []annotation{
		{config.MayReplaceKey, document.EscapeForYAML(answer.MayReplace[kind.Name()])},
		{config.StampKey, document.EscapeForYAML(rulesOf(kind, answer.Paths[kind.Name()]))},
		{config.VersionsKey, order},
	}
	isStale := func(a annotation) bool { return a.value != kind.Annotation(a.key) }
	if kind.Plan == nil && len(patterns) == 0 && !slices.ContainsFunc(annotations, isStale) {
		return nil
	}
	_, err := editorOf(kind, s.files).Edit(func(definition *jsontree.Node) {
		for _, a := range annotations {
			a.setIn(definition.Get("metadata"))
			if passedOn := definition.Get("spec").Get("metadata"); passedOn.Get("annotations").Get(a.key) != nil {
				a.setIn(passedOn) // an XRD's CRDs get these
			}
		}
		if kind.Plan != nil {
			crdedit.UseWebhook(definition)
		}
		if len(patterns) == 0 {
			return
		}
		hasPolicies := allowReplace(definition)
		if hasPolicies {
			s.used = append(s.used, patterns...)
		}
	})
	return err
}

// isNoClaim is true for a kind that has a definition of its own to stamp.
func isNoClaim(kind *migration.Kind) bool { return kind.XRD() == "" || kind.XRD() == kind.CRDName() }

func editorOf(kind *migration.Kind, files fileset.Set) crdedit.Editor {
	editor := crdedit.Editor{Files: files, Name: kind.CRDName(), InXRD: kind.XRD() != ""}
	editor.At.File, editor.At.Line = kind.Source()
	return editor
}

// annotation is removed if its value is "".
type annotation struct{ key, value string }

func (a annotation) setIn(metadata *jsontree.Node) {
	if a.value != "" {
		metadata.Block("annotations").Set(a.key, jsontree.NewString(a.value))
	} else if annotations := metadata.Get("annotations"); annotations.Kind() == jsontree.Object {
		annotations.Set(a.key, nil)
	}
}

// rulesOf returns the annotation's value, in convgen.yaml's format, or "" for none.
func rulesOf(kind *migration.Kind, immutable []string) string {
	if kind.Rules == "" && immutable == nil {
		return ""
	}
	rules, _ := jsontree.Parse(cmp.Or(kind.Rules, `{"kinds":[]}`)) // package migration wrote it
	if immutable != nil {
		entry := jsontree.NewObject()
		entry.Set("kind", jsontree.NewString(kind.Name()))
		entry.Block("immutable").Set("add", jsontree.NewStrings(immutable))
		rules.Get("kinds").Push(entry)
	}
	return rules.String()
}

var policyItems = fieldpath.Of(
	"schema", "openAPIV3Schema", "properties", "spec", "properties", "managementPolicies", "items")

// allowReplace extends each version's enum.
func allowReplace(definition *jsontree.Node) (hasPolicies bool) {
	for _, version := range definition.Get("spec").Get("versions").Items() {
		items := policyItems.In(version)
		hasPolicies = hasPolicies || items != nil
		if enum := items.Get("enum"); enum.Len() > 0 && !slices.Contains(enum.Texts(), string(policy.Replace)) {
			enum.Push(jsontree.NewString(string(policy.Replace)))
		}
	}
	return hasPolicies
}
