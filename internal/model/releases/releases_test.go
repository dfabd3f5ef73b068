package releases

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/internal/testkit/registry"
)

// phase returns DB with some of its two versions, which differ. They are counted from 1.
func phase(t *testing.T, oldest, stored, newest int, strategy apiextensionsv1.ConversionStrategyType) string {
	var definition apiextensionsv1.CustomResourceDefinition
	testkit.Must(t, json.Unmarshal([]byte(testkit.CRD(t, "DB", "{for: {a: str}}", "{for: {b: str}}")), &definition))
	for i := range definition.Spec.Versions {
		definition.Spec.Versions[i].Storage = i+1 == stored
	}
	definition.Spec.Versions = definition.Spec.Versions[oldest-1 : newest]
	definition.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{Strategy: strategy}
	return testkit.JSON(t, definition)
}

func TestStopsInARegistry(t *testing.T) {
	const webhook, none = apiextensionsv1.WebhookConverter, apiextensionsv1.NoneConverter
	old, serves, stores, last := phase(t, 1, 1, 1, none), phase(t, 1, 1, 2, webhook), phase(t, 1, 2, 2, webhook),
		phase(t, 2, 2, 2, none)
	server := registry.Start(t)
	var repository string
	for tag, text := range map[string]string{
		"v0.9.0": serves, "v1.0.0": old, "v1.2.0": serves, "v1.9.0": stores, "v1.10.0": stores,
		"v1.11.0": phase(t, 1, 2, 2, none), "v1.12.0-rc.1": stores, "v2.0.0": last, "v2.1.0": stores, "v2": last,
	} {
		repository = strings.TrimSuffix(server.Push(t, "acme/sql:"+tag, text), tag)
	}
	broken := strings.TrimSuffix(server.Push(t, "acme/broken:v1.5.0", "{kind: Other}"), "v1.5.0")
	at := func(reference, text string) Release {
		crds, err := crd.Load(testkit.Write(t, t.TempDir(), "crd.json", text))
		testkit.Must(t, err)
		return Release{reference, crds}
	}
	first, target := at(repository+"v1.0.0", old), at(repository+"v2.0.0", last)
	both := []string{"v1.2.0", "v1.10.0"}
	for _, c := range []struct {
		name              string
		installed, target Release
		want              []string
		failure           string
		noWay             bool
	}{
		{name: "a whole bump", installed: first, target: target, want: both},
		{name: "an unknown release", installed: at("the cluster", old), target: target, want: both},
		{name: "a tag and a digest", installed: first, want: both,
			target: at(target.Reference+"@sha256:"+strings.Repeat("0", 64), last)},
		{name: "halfway", installed: at(repository+"v1.2.0", serves), target: target, want: both[1:]},
		{name: "no downgrade", installed: at(repository+"v1.10.1", serves), target: target,
			failure: "v1.11.0 has no webhook to convert v1beta1", noWay: true},
		{name: "no obstacle, so no request", installed: at(broken+"v1.0.0", stores), target: at(broken+"v2.0.0", last)},
		{name: "a folder", installed: first, target: at("crds", last), failure: "name the target as a", noWay: true},
		{name: "a tag that moves", installed: first, target: at(repository+"v2", last), failure: "tag", noWay: true},
		{name: "a release that cannot be read", installed: first, target: at(broken+"v2.0.0", last),
			failure: broken + "v1.5.0"},
	} {
		stops, err := Stops(t.Context(), c.installed, c.target)
		got := xslices.Map(stops, func(s Stop) string { return strings.TrimPrefix(s.Reference, repository) })
		if !slices.Equal(got, c.want) || (err == nil) != (c.failure == "") || errors.Is(err, ErrNoWay) != c.noWay ||
			err != nil && !strings.Contains(err.Error(), c.failure) {
			t.Errorf("%s: got %v, %v; want %v, %q", c.name, stops, err, c.want, c.failure)
		}
	}
}
