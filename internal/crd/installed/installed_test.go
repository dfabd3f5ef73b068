package installed

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/testkit"
)

// cluster has items by their plural. It lists one on each page, and refuses the other plurals.
func cluster(t *testing.T, items map[string][]string) *rest.Config {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		all, ok := items[path.Base(r.URL.Path)]
		if !ok {
			w.WriteHeader(http.StatusForbidden)
			fmt.Fprint(w, `{"apiVersion": "v1", "kind": "Status", "status": "Failure", "reason": "Forbidden", "message": "no role"}`)
			return
		}
		at, _ := strconv.Atoi(r.URL.Query().Get("continue"))
		page, next := all[at:], ""
		if len(page) > 1 {
			page, next = page[:1], strconv.Itoa(at+1)
		}
		fmt.Fprintf(w, `{"metadata": {"continue": %q}, "items": [%s]}`, next, strings.Join(page, ""))
	}))
	t.Cleanup(server.Close)
	return &rest.Config{Host: server.URL}
}

const (
	crds = "customresourcedefinitions"
	mrds = "managedresourcedefinitions"
	xrds = "compositeresourcedefinitions"
)

// item is a definition as a list has it. The metadata are members of a JSON object.
func item(name string, versions int, metadata ...string) string {
	plural, group, _ := strings.Cut(name, ".")
	var list []string
	for i := range versions {
		list = append(list, fmt.Sprintf(`{"name": "v%d", "schema": {"openAPIV3Schema": {"type": "object"}}}`, i+1))
	}
	return fmt.Sprintf(`{"metadata": {%s}, "spec": {"group": %q, "names": {"kind": %q}, "versions": [%s]}}`,
		strings.Join(append(metadata, `"name": "`+name+`"`), ","), group, plural, strings.Join(list, ","))
}

func ownedBy(group, kind, name string) string {
	return fmt.Sprintf(`"ownerReferences": [{"apiVersion": "%s/v1", "kind": %q, "name": %q, "controller": true}]`,
		group, kind, name)
}

func ofPackage(name string) string { return ownedBy("pkg.crossplane.io", "ProviderRevision", name) }

func derived(name string, versions int, metadata ...string) string {
	return item(name, versions, append(metadata, ownedBy(crd.ManagedGroup, crd.ManagedKind, name))...)
}

func expectNames(t *testing.T, config *rest.Config, chosen Selection, want ...string) {
	t.Helper()
	files, _, err := Read(t.Context(), config, chosen)
	testkit.Must(t, err)
	if got := xslices.Map(files, func(f crd.File) string { return f.Name }); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAGroupTakesItsSubgroups(t *testing.T) {
	all := []string{"a.acme.io", "b.sql.acme.io", "c.notacme.io"}
	config := cluster(t, map[string][]string{crds: xslices.Map(all, func(name string) string { return item(name, 1) })})
	expectNames(t, config, Selection{}, all...)
	expectNames(t, config, Selection{Group: "acme.io"}, all[:2]...)
	expectNames(t, config, Selection{Group: "b.sql.acme.io"}, all[1])
}

func TestAReleaseIsSetAgainstWhatItReplaces(t *testing.T) {
	config := cluster(t, map[string][]string{
		crds: {
			derived("kept.sql.io", 1), derived("dropped.old.io", 1), item("sibling.sql.io", 1, ofPackage("family")),
			item("applied.sql.io", 1), item("unrelated.other.io", 1),
		},
		mrds: {item("kept.sql.io", 1, ofPackage("sql")), item("dropped.old.io", 1, ofPackage("sql"))},
	})
	release := []*crd.CRD{{Name: "kept.sql.io", Group: "sql.io"}}
	expectNames(t, config, Selection{Release: release}, "kept.sql.io", "dropped.old.io", "applied.sql.io")
}

func TestAnXRDStandsForItsCRDs(t *testing.T) {
	owner := ownedBy(crd.ManagedGroup, crd.XRDKind, "xdbs.acme.io")
	config := cluster(t, map[string][]string{
		crds: {item("dbs.acme.io", 1, owner), item("xdbs.acme.io", 1, owner)}, xrds: {item("xdbs.acme.io", 1)},
	})
	files, _, err := Read(t.Context(), config, Selection{})
	if err != nil || len(files) != 1 {
		t.Fatalf("got %d files and %v, want 1", len(files), err)
	}
	testkit.Contains(t, string(files[0].Content), `"`+crd.XRDKind+`"`)
}

func TestStampsComeFromTheManagedResourceDefinition(t *testing.T) {
	stamp := func(key string) string { return `"annotations": {"` + crd.StampPrefix + key + `": "[]"}` }
	config := cluster(t, map[string][]string{
		crds: {derived("a.sql.io", 2, stamp("stale")), derived("orphan.sql.io", 2), derived("stuck.sql.io", 2)},
		mrds: {item("a.sql.io", 2, stamp("rules")), item("stuck.sql.io", 1)},
	})
	files, warnings, err := Read(t.Context(), config, Selection{})
	testkit.Must(t, err)
	read, err := crd.Load(crd.Hold("cluster", files...))
	testkit.Must(t, err)
	if got, want := fmt.Sprint(read[0].Stamps, read[0].Derived, read[1].Derived),
		"map[convgen.dev/rules:[]] false true"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if len(warnings) != 1 || !strings.HasPrefix(warnings[0], "stuck.sql.io: cannot tell the provider's rules for v2") {
		t.Errorf("got the warnings %q", warnings)
	}
}

func TestAClusterThatTellsNothingIsAnError(t *testing.T) {
	one := map[string][]string{crds: {item("a.sql.io", 1)}}
	for want, c := range map[string]struct {
		items map[string][]string
		Selection
	}{
		"list customresourcedefinitions: no role; ask for the right":  {},
		"list managedresourcedefinitions: no role; ask for the right": {items: map[string][]string{crds: {derived("a.sql.io", 1)}}},
		"it has no CRD;":                  {items: map[string][]string{crds: {}}},
		"no CRD in that group":            {one, Selection{Group: "slq.io"}},
		"that this release would replace": {one, Selection{Release: []*crd.CRD{{Name: "b.other.io", Group: "other.io"}}}},
		"the answer is no list":           {items: map[string][]string{crds: {"<html>"}}},
	} {
		_, _, err := Read(t.Context(), cluster(t, c.items), c.Selection)
		testkit.Contains(t, fmt.Sprint(err), want)
	}
}
