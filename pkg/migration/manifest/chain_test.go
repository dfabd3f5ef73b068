package manifest

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/migration"
)

// released writes a CRD without its oldest versions, and with its rules stamped in.
func released(t testing.TB, crd string, removed int, rules string) string {
	t.Helper()
	var definition apiextensionsv1.CustomResourceDefinition
	testkit.Must(t, json.Unmarshal([]byte(crd), &definition))
	definition.Spec.Versions = definition.Spec.Versions[removed:]
	definition.Spec.Versions[0].Storage = true
	if rules != "" {
		definition.Annotations = map[string]string{config.StampKey: "kinds:\n" + rules}
	}
	return testkit.Write(t, t.TempDir(), "crd.json", testkit.JSON(t, definition))
}

// openChain takes the target last.
func openChain(t testing.TB, releases ...string) *migration.Catalog {
	t.Helper()
	catalog, err := migration.OpenReleases(migration.Sources{CRDs: releases})
	testkit.Must(t, err)
	return catalog
}

// chainCatalog has DB in three releases. The second has changed v1beta2 in place: legacy is gone, and port is a number.
func chainCatalog(t testing.TB) *migration.Catalog {
	t.Helper()
	const entry = "- {kind: DB.demo.convgen.dev, from: v1beta%d, to: v1beta%d, rules: [{move: {from: %s, to: %s}}]}\n"
	var (
		first   = outline("{name: str, old: str, port: str, zone: str, disk: [{size: num}]}", "{zone: str}")
		second  = outline("{dbName: str, legacy: str, port: str, zone: str, disk: {size: num}}", "{zone: str}")
		changed = outline("{dbName: str, port: num, zone: str, disk: {size: num}}", "{zone: str}")
		third   = outline("{legacy: str, port: num, zone: str, disk: {size: num}}", "{}")
	)
	return openChain(t,
		released(t, testkit.CRD(t, "DB", first, second), 0,
			fmt.Sprintf(entry, 1, 2, "name", "dbName")+fmt.Sprintf(entry, 1, 2, "old", "legacy")),
		released(t, testkit.CRD(t, "DB", first, changed, third), 1, fmt.Sprintf(entry, 2, 3, "dbName", "legacy")),
		released(t, testkit.CRD(t, "DB", first, changed, third), 2, ""))
}

// notes leaves out the versions, since a loss may show at either form of the one that two releases share.
func notes(f File) string { return anyVersion.ReplaceAllString(fmt.Sprint(f.Findings, f.Warnings), "") }

var anyVersion = regexp.MustCompile(`v1beta\d( of the earlier release)?`)

// A release for each hop gives what one release with all the versions would, also where the version
// that two of them share has gained a field, and for a manifest whose annotation holds values.
func TestReleasesInTurnMigrateLikeOne(t *testing.T) {
	changed := 0
	for seed := range uint64(*randomKinds) {
		whole, entries := testkit.RandomKind("Thing", seed)
		s := newSubject(t, open(t, "kinds:\n"+entries, whole), "Thing", seed, 4)
		if s.newest != "v1beta3" {
			continue
		}
		rulesFrom := func(version string) string {
			return strings.Join(slices.DeleteFunc(strings.SplitAfter(entries, "\n"), func(entry string) bool {
				return !strings.Contains(entry, "from: "+version)
			}), "")
		}
		first, _ := jsontree.Parse(whole)
		first.Get("spec").Get("versions").Truncate(2)
		earlier := released(t, first.String(), 0, rulesFrom("v1beta1"))
		grown := strings.ReplaceAll(whole, `"properties":{"spec":`, `"properties":{"added":{"type":"string"},"spec":`)
		catalogs := []*migration.Catalog{
			openChain(t, earlier, released(t, whole, 1, rulesFrom("v1beta2")), released(t, whole, 2, "")),
			openChain(t, earlier, released(t, grown, 1, rulesFrom("v1beta2"))),
		}
		objects := s.objects
		for _, object := range s.objects {
			text, err := s.converter.Convert(s.convert(t, object).Append(nil), "v1beta1")
			testkit.Must(t, err)
			back, _ := jsontree.Parse(string(text))
			objects = append(objects, back)
		}
		for _, object := range objects {
			text := toYAML(t, object)
			want := migrateText(t, s.catalog, text, Options{AllowLoss: true})
			for i, catalog := range catalogs {
				got := migrateText(t, catalog, text, Options{AllowLoss: true})
				if string(got.After) != string(want.After) || notes(got) != notes(want) {
					t.Fatalf("seed %d, chain %d: from\n%s\ngot\n%s%s\nwant\n%s%s",
						seed, i, text, got.After, notes(got), want.After, notes(want))
				}
			}
			if want.Changes() {
				changed++
			}
		}
	}
	if changed < *randomKinds {
		t.Errorf("only %d objects changed", changed)
	}
}
