// Package crdedit changes a CRD in its file, and keeps the file's other bytes.
package crdedit

import (
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/file/fileset"
	"github.com/convgen/convgen/internal/file/rewrite"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Editor puts the changed text of one CRD's file into a set.
type Editor struct {
	Files fileset.Set
	At    document.Position
	// Name is the CRD's, plural.group.
	Name string
	// InXRD says that the caller means to edit the XRD of that name.
	InXRD bool
}

// webhookSetting lacks the service's name and certificate: Crossplane fills them in.
const webhookSetting = `{"strategy":"Webhook","webhook":{"clientConfig":{"service":{"path":"/convert"}},` +
	`"conversionReviewVersions":["v1"]}}`

// UseWebhook sets a CRD's spec.conversion. It keeps an address that someone has chosen.
func UseWebhook(definition *jsontree.Node) {
	setting, _ := jsontree.Parse(webhookSetting)
	const reviews = "conversionReviewVersions"
	current := definition.Get("spec").Get("conversion")
	if webhook := current.Get("webhook"); current.Get("strategy").Text() != "Webhook" || webhook == nil {
		definition.Get("spec").Set("conversion", setting)
	} else if !slices.Contains(webhook.Get(reviews).Texts(), "v1") {
		webhook.Set(reviews, setting.Get("webhook").Get(reviews))
	}
}

// Edit gives the file what a function makes of the CRD. After a
// change it returns the text that the items of spec.versions had before.
func (e Editor) Edit(change func(definition *jsontree.Node)) (versions string, err error) {
	content := e.Files[e.At.File]
	if content == nil {
		content, err = document.ReadFile(e.At.File)
		if err != nil {
			return "", err
		}
	}
	text, err := rewrite.Decode(e.At.File, content)
	if err != nil {
		return "", err
	}
	documents, err := text.Documents()
	if err != nil {
		return "", err
	}
	d, path := e.find(documents, crd.ManagedKind, "CustomResourceDefinition")
	if xrd, at := e.find(documents, crd.XRDKind); e.InXRD {
		d, path = xrd, at
	} else if xrd != nil {
		return "", e.At.Errorf("%s is an XRD, which this command cannot edit; add the version by hand", e.Name)
	}
	if d == nil {
		return "", e.At.Errorf("%s has left this file; run the command again", e.Name)
	}
	want := d.Value.Clone()
	change(path.In(want))
	if jsontree.Equal(want, d.Value) {
		return "", nil
	}
	changed, err := d.Rewrite(want, nil)
	if err != nil {
		return "", e.At.Errorf("cannot edit %s: %w; write it in plain block style", e.Name, err)
	}
	e.Files[e.At.File], err = text.Encode(text.Replace(documents, map[*rewrite.Document][]string{d: {changed}}))
	return versionsText(text, d, path.Child("spec").Child("versions")), err
}

// find prefers the first kinds, as reading prefers a ManagedResourceDefinition to the CRD of its name.
func (e Editor) find(documents []*rewrite.Document, kinds ...string) (*rewrite.Document, fieldpath.Path) {
	for _, kind := range kinds {
		for _, d := range documents {
			if path, found := e.findKind(kind, d.Value, nil); found {
				return d, path
			}
		}
	}
	return nil, nil
}

func (e Editor) findKind(kind string, value *jsontree.Node, at fieldpath.Path) (fieldpath.Path, bool) {
	items, list := rewrite.ListItems(value, at)
	for i, item := range items.Items() {
		if path, found := e.findKind(kind, item, list.Item(i)); found {
			return path, true
		}
	}
	return at, crd.IsDefinition(value) && value.Get("kind").Text() == kind &&
		value.Get("metadata").Get("name").Text() == e.Name
}

func versionsText(text *rewrite.Text, d *rewrite.Document, list fieldpath.Path) string {
	start, _ := d.Span(list.Item(0))
	_, end := d.Span(list.Item(list.In(d.Value).Len() - 1))
	return text.Content[len(strings.TrimRight(text.Content[:start], " ")):end]
}
