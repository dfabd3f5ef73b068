// Package stamp writes into CRD files what convgen needs there: the webhook
// setting, the kind's rules and immutable paths, and the policy Replace.
package stamp

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/config"
	"github.com/convgen/convgen/internal/crdedit"
	"github.com/convgen/convgen/internal/document"
	"github.com/convgen/convgen/internal/fileset"
	"github.com/convgen/convgen/internal/immutability/declared"
	"github.com/convgen/convgen/internal/jsontree"
	"github.com/convgen/convgen/pkg/migration"
	"github.com/convgen/convgen/pkg/policy"
)

// Add puts the CRD files that need a change into the set.
func Add(project *migration.Project, answer declared.Answer, files fileset.Set) error {
	for _, kind := range project.Kinds {
		editor := editorOf(kind, files)
		if kind.Plan != nil {
			definition, err := kind.Definition()
			if err == nil {
				err = editor.UseWebhook(definition)
			}
			if err != nil {
				return err
			}
		}
		if rules := rulesOf(kind, answer.Paths[kind.Name()]); rules.Text() != kind.Annotation(config.StampKey) {
			if err := editor.Set(rules, "metadata", "annotations", config.StampKey); err != nil {
				return err
			}
		}
	}
	return allowReplace(project, answer.Replaceable, files)
}

func editorOf(kind *migration.Kind, files fileset.Set) crdedit.Editor {
	file, line := kind.Source()
	return crdedit.Editor{Files: files, At: document.Position{File: file, Line: line}, Name: kind.CRDName()}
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

// allowReplace lets a pattern cover kinds without managementPolicies, such as
// a ProviderConfig, as long as it covers one with them.
func allowReplace(project *migration.Project, patterns []config.Pattern, files fileset.Set) error {
	used := map[config.Pattern]bool{}
	for _, kind := range project.Kinds {
		matching := slices.DeleteFunc(slices.Clone(patterns), func(p config.Pattern) bool { return !p.Matches(kind.Name()) })
		if len(matching) == 0 {
			continue
		}
		hasPolicies, err := extendEnums(kind, editorOf(kind, files))
		if err != nil {
			return err
		}
		for _, pattern := range matching {
			used[pattern] = used[pattern] || hasPolicies
		}
	}
	for _, pattern := range patterns {
		if !used[pattern] {
			return pattern.At.Errorf("%s has no spec.managementPolicies, so it cannot be replaceable; remove it from the list", pattern.Text)
		}
	}
	return nil
}

func extendEnums(kind *migration.Kind, editor crdedit.Editor) (hasPolicies bool, err error) {
	definition, err := kind.Definition()
	if err != nil {
		return false, err
	}
	isReplace := func(value apiextensionsv1.JSON) bool { return string(value.Raw) == fmt.Sprintf("%q", policy.Replace) }
	for i, version := range definition.Spec.Versions {
		items := version.Schema.OpenAPIV3Schema.Properties["spec"].Properties["managementPolicies"].Items
		if items == nil || items.Schema == nil {
			continue
		}
		if hasPolicies = true; len(items.Schema.Enum) == 0 || slices.ContainsFunc(items.Schema.Enum, isReplace) {
			continue
		}
		if err := editor.Append(jsontree.NewString(string(policy.Replace)), "spec", "versions", strconv.Itoa(i),
			"schema", "openAPIV3Schema", "properties", "spec", "properties", "managementPolicies", "items", "enum"); err != nil {
			return false, err
		}
	}
	return hasPolicies, nil
}
