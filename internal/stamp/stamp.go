// Package stamp writes into CRD files what their conversions need there: the
// webhook setting, and the kind's rules.
package stamp

import (
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/config"
	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/document"
	"github.com/convgen/convgen/internal/fileset"
	"github.com/convgen/convgen/internal/jsontree"
	"github.com/convgen/convgen/internal/yamledit"
	"github.com/convgen/convgen/pkg/migration"
)

// webhookSetting lacks the service's name and certificate: Crossplane fills them in.
const webhookSetting = `{"strategy":"Webhook","webhook":{"clientConfig":{"service":{"path":"/convert"}},"conversionReviewVersions":["v1"]}}`

// Add puts the CRD files that need a change into the set.
func Add(project *migration.Project, files fileset.Set) error {
	for _, kind := range project.Planned() {
		if err := add(kind, files); err != nil {
			file, line := kind.Source()
			return fmt.Errorf("%s:%d: %w", file, line, err)
		}
	}
	return nil
}

func add(kind *migration.Kind, files fileset.Set) error {
	definition, err := kind.Definition()
	if err != nil {
		return err
	}
	if !hasWebhook(definition) {
		setting, _ := jsontree.Parse(webhookSetting)
		if crd.UsesWebhook(definition) && definition.Spec.Conversion.Webhook != nil {
			// Keep the address that someone chose.
			err = set(kind, files, setting.Get("webhook").Get("conversionReviewVersions"), "spec", "conversion", "webhook", "conversionReviewVersions")
		} else {
			err = set(kind, files, setting, "spec", "conversion")
		}
	}
	if err != nil || definition.Annotations[config.StampKey] == kind.Rules {
		return err
	}
	var rules *jsontree.Node
	if kind.Rules != "" {
		rules = jsontree.NewString(kind.Rules)
	}
	return set(kind, files, rules, "metadata", "annotations", config.StampKey)
}

func hasWebhook(definition *apiextensionsv1.CustomResourceDefinition) bool {
	return crd.UsesWebhook(definition) && definition.Spec.Conversion.Webhook != nil && slices.Contains(definition.Spec.Conversion.Webhook.ConversionReviewVersions, "v1")
}

func set(kind *migration.Kind, files fileset.Set, value *jsontree.Node, path ...string) (err error) {
	file, _ := kind.Source()
	content := files[file]
	if content == nil {
		if content, err = document.ReadFile(file); err != nil {
			return err
		}
	}
	text, encode, err := yamledit.Decode(file, content)
	if err != nil {
		return err
	}
	if text, err = yamledit.Set(text, yamledit.Object{Kind: "CustomResourceDefinition", Name: kind.CRDName()}, path, value); err != nil {
		return err
	}
	files[file], err = encode(text)
	return err
}
