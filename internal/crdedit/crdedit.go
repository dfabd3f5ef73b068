// Package crdedit changes a CRD in its file, and keeps the file's other bytes.
package crdedit

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/document"
	"github.com/convgen/convgen/internal/fileset"
	"github.com/convgen/convgen/internal/jsontree"
	"github.com/convgen/convgen/internal/yamledit"
)

// Editor puts the changed text of one CRD's file into a set.
type Editor struct {
	Files fileset.Set
	At    document.Position
	// Name is the CRD's, plural.group.
	Name string
}

// webhookSetting lacks the service's name and certificate: Crossplane fills them in.
const webhookSetting = `{"strategy":"Webhook","webhook":{"clientConfig":{"service":{"path":"/convert"}},"conversionReviewVersions":["v1"]}}`

// UseWebhook sets spec.conversion. It keeps an address that someone has chosen.
func (e Editor) UseWebhook(definition *apiextensionsv1.CustomResourceDefinition) error {
	setting, _ := jsontree.Parse(webhookSetting)
	switch {
	case !crd.UsesWebhook(definition) || definition.Spec.Conversion.Webhook == nil:
		return e.Set(setting, "spec", "conversion")
	case !slices.Contains(definition.Spec.Conversion.Webhook.ConversionReviewVersions, "v1"):
		return e.Set(setting.Get("webhook").Get("conversionReviewVersions"), "spec", "conversion", "webhook", "conversionReviewVersions")
	}
	return nil
}

// Set gives a key a value, or removes it for nil.
func (e Editor) Set(value *jsontree.Node, path ...string) error {
	return e.edit(func(text []byte, object yamledit.Object) ([]byte, error) {
		return yamledit.Set(text, object, path, value)
	})
}

// Append adds an item to a list that has some. A number in the path picks an item.
func (e Editor) Append(item *jsontree.Node, path ...string) error {
	return e.edit(func(text []byte, object yamledit.Object) ([]byte, error) {
		text, _, err := yamledit.Append(text, object, path, item)
		return text, err
	})
}

// AddVersion appends to spec.versions. It returns the size of the versions that were there.
func (e Editor) AddVersion(version *jsontree.Node) (earlier yamledit.Size, err error) {
	err = e.edit(func(text []byte, object yamledit.Object) ([]byte, error) {
		text, earlier, err = yamledit.Append(text, object, []string{"spec", "versions"}, version)
		return text, err
	})
	return earlier, err
}

func (e Editor) edit(change func([]byte, yamledit.Object) ([]byte, error)) (err error) {
	content := e.Files[e.At.File]
	if content == nil {
		if content, err = document.ReadFile(e.At.File); err != nil {
			return err
		}
	}
	text, encode, err := yamledit.Decode(e.At.File, content)
	if err != nil {
		return err
	}
	if text, err = change(text, yamledit.Object{Kind: "CustomResourceDefinition", Name: e.Name}); err != nil {
		return e.At.Errorf("%w", err)
	}
	e.Files[e.At.File], err = encode(text)
	return err
}
