// Package stamp writes into CRD files what convgen needs there: the webhook
// setting, the kind's rules and immutable paths, and the policy Replace.
package stamp

import (
	"cmp"
	"slices"

	"github.com/convgen/convgen/internal/config"
	"github.com/convgen/convgen/internal/crdedit"
	"github.com/convgen/convgen/internal/document"
	"github.com/convgen/convgen/internal/fieldpath"
	"github.com/convgen/convgen/internal/fileset"
	"github.com/convgen/convgen/internal/immutability/declared"
	"github.com/convgen/convgen/internal/jsontree"
	"github.com/convgen/convgen/pkg/migration"
	"github.com/convgen/convgen/pkg/policy"
)

// Add puts the CRD files that need a change into the set. A pattern for Replace may cover
// kinds without managementPolicies, such as a ProviderConfig, as long as it covers one with them.
func Add(project *migration.Project, answer declared.Answer, files fileset.Set) error {
	used := map[config.Pattern]bool{}
	for _, kind := range project.Kinds {
		patterns := slices.DeleteFunc(slices.Clone(answer.Replaceable), func(p config.Pattern) bool { return !p.Matches(kind.Name()) })
		rules := rulesOf(kind, answer.Paths[kind.Name()])
		if kind.Plan == nil && len(patterns) == 0 && rules.Text() == kind.Annotation(config.StampKey) {
			continue
		}
		file, line := kind.Source()
		editor := crdedit.Editor{Files: files, At: document.Position{File: file, Line: line}, Name: kind.CRDName()}
		_, err := editor.Edit(func(definition *jsontree.Node) {
			if annotate(definition.Get("metadata"), rules); kind.Plan != nil {
				crdedit.UseWebhook(definition)
			}
			for _, pattern := range patterns {
				used[pattern] = allowReplace(definition) || used[pattern]
			}
		})
		if err != nil {
			return err
		}
	}
	for _, pattern := range answer.Replaceable {
		if !used[pattern] {
			return pattern.At.Errorf("%s has no spec.managementPolicies, so it cannot be replaceable; remove it from the list", pattern.Text)
		}
	}
	return nil
}

func annotate(metadata, rules *jsontree.Node) {
	if metadata.Get("annotations").Kind() != jsontree.Object && rules != nil {
		metadata.Set("annotations", jsontree.NewObject())
	}
	if annotations := metadata.Get("annotations"); annotations.Kind() == jsontree.Object {
		annotations.Set(config.StampKey, rules)
	}
}

// rulesOf returns the annotation's value, in convgen.yaml's format, or nil for none.
func rulesOf(kind *migration.Kind, immutable []string) *jsontree.Node {
	if kind.Rules == "" && immutable == nil {
		return nil
	}
	rules, _ := jsontree.Parse(cmp.Or(kind.Rules, `{"kinds":[]}`)) // package migration wrote it
	if immutable != nil {
		entry, _ := jsontree.Parse(`{"kind":"","immutable":{"add":[]}}`)
		entry.Set("kind", jsontree.NewString(kind.Name()))
		for _, path := range immutable {
			entry.Get("immutable").Get("add").Push(jsontree.NewString(path))
		}
		rules.Get("kinds").Push(entry)
	}
	return jsontree.NewString(rules.String())
}

var policyItems = fieldpath.Of("schema", "openAPIV3Schema", "properties", "spec", "properties", "managementPolicies", "items")

// allowReplace extends each version's enum.
func allowReplace(definition *jsontree.Node) (hasPolicies bool) {
	for _, version := range definition.Get("spec").Get("versions").Items() {
		items := policyItems.In(version)
		hasPolicies = hasPolicies || items != nil
		lacksIt := items.Get("enum").Len() > 0
		for _, value := range items.Get("enum").Items() {
			lacksIt = lacksIt && value.Text() != string(policy.Replace)
		}
		if lacksIt {
			items.Get("enum").Push(jsontree.NewString(string(policy.Replace)))
		}
	}
	return hasPolicies
}
