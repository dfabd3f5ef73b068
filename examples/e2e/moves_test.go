package e2e

import (
	"errors"
	"fmt"
	"testing"
)

// move is one setting that a user wrote in initProvider and rewrites for a newer version.
type move struct {
	name     string
	from, to place
}

// place is where and how one version holds a setting.
type place struct {
	version string
	// field is the setting's name within forProvider or initProvider, and value its YAML.
	field, value string
}

var widgetMoves = []move{
	{"top level", place{v1beta1, "zone", "a"}, place{v1beta2, "zone", "a"}},
	{"block", place{v1beta1, "disk", "[{type: ssd}]"}, place{v1beta2, "disk", "{type: ssd}"}},
	{"repeated block", place{v1beta1, "rules", "[{id: a}, {id: b}]"}, place{v1beta2, "rules", "[{id: a}, {id: b}]"}},
	{"map", place{v1beta1, "labels", "{team: db, env: prod}"}, place{v1beta2, "labels", "{team: db, env: prod}"}},
	{"reference", place{v1beta1, "networkIdRef", "{name: net}"}, place{v1beta2, "networkIdRef", "{name: net}"}},
}

// Both fixtures require forProvider, and the widget also a region in it.
var requiredParameters = map[string]string{"Widget": "{region: eu}", "Gadget": "{}"}

func (k kind) bareManifest(version, name string) *object {
	return k.manifest(version, name, fmt.Sprintf("{forProvider: %s}", requiredParameters[k.crd.Spec.Names.Kind]))
}

func (m move) oldManifest(t *testing.T, k kind, name string) *object {
	t.Helper()
	o := k.bareManifest(m.from.version, name)
	set(t, o, "spec.initProvider."+m.from.field, m.from.value)
	return o
}

func (m move) newManifest(t *testing.T, k kind, name string) *object {
	t.Helper()
	o := k.bareManifest(m.to.version, name)
	set(t, o, "spec.forProvider."+m.to.field, m.to.value)
	return o
}

// lost returns an error unless both versions still show the setting.
// To the old version, either section means the same cloud resource.
func (m move) lost(t *testing.T, k kind, name string) error {
	t.Helper()
	if err := mismatch(k.get(t, m.to.version, name), "spec.forProvider."+m.to.field, m.to.value); err != nil {
		return err
	}
	old := k.get(t, m.from.version, name)
	notInInit := mismatch(old, "spec.initProvider."+m.from.field, m.from.value)
	notInFor := mismatch(old, "spec.forProvider."+m.from.field, m.from.value)
	if notInInit != nil && notInFor != nil {
		return errors.Join(notInInit, notInFor)
	}
	return nil
}
