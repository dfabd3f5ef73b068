package migration_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/migration"
)

const scale = "subresources: {scale: {specReplicasPath: .spec.a, statusReplicasPath: .status.a"

// Each has merge patches on a CRD's spec, or with version: on its only version. ! is breaking.
var partsOfACRD = []struct{ before, after, want string }{
	{"", "scope: Namespaced", "! spec.scope: names (Cluster to Namespaced)"},
	{"", "names: {kind: Other}", "! spec.names.kind: names (Thing to Other)"},
	{"", "names: {singular: thing, listKind: ThingList, shortNames: [t], categories: [all]}", ""},
	{"", "names: {singular: one}", "! spec.names.singular: names (thing to one)"},
	{"", "names: {listKind: Things}", "! spec.names.listKind: names (ThingList to Things)"},
	{"names: {shortNames: [t, th]}", "names: {shortNames: [th]}", "! spec.names.shortNames: names (no longer t)"},
	{"names: {categories: [managed]}", "", "! spec.names.categories: names (no longer managed)"},
	{"preserveUnknownFields: true", "", "! spec.preserveUnknownFields: unknown-fields"},
	{"", "conversion: {strategy: None}", ""},
	{"", "later: true", "! unknown (later)"},
	{"version: {}", "version: {served: false}", "! version-removed"},
	{"version: {}", "version: {deprecated: true, deprecationWarning: soon}", "deprecated"},
	{"version: {subresources: {status: {}}}", "", "! subresource (status is no longer served)"},
	{"", "version: {subresources: {status: {}}}", "subresource (status is new)"},
	{
		"version: {schema: {openAPIV3Schema: {properties: {status: {type: object}}}}}",
		"version: {schema: {openAPIV3Schema: {properties: {status: {type: object}}}}, subresources: {status: {}}}",
		"! subresource (status is new, and a write to the object itself no longer sets its status)",
	},
	{"version: {" + scale + "}}}", "", "! subresource (scale is no longer served)"},
	{"version: {" + scale + "}}}", "version: {" + scale + ", labelSelectorPath: .status.b}}}", ""},
	{"version: {" + scale + "}}}", "version: {" + scale + "b}}}", "! subresource (scale has other paths)"},
	{"version: {selectableFields: [{jsonPath: .spec.a}]}", "", "! spec.a: selectable-field"},
	{"version: {additionalPrinterColumns: [{name: Ready}]}", "", "printer-column (no longer READY)"},
	{
		"", "version: {schema: {openAPIV3Schema: {properties: {spec: {properties: {a: {const: x}}}}}}}",
		"! spec.a: unknown (const)",
	},
	{
		"", "version: {schema: {openAPIV3Schema: {properties: {metadata: {type: object, properties: {name: {type: string, maxLength: 63}}}}}}}",
		"! metadata.name: bound (maxLength: none to 63)",
	},
	{"", "version: {schema: {openAPIV3Schema: {required: [metadata], properties: {kind: {type: string, enum: [Thing]}}}}}", ""},
}

func TestEveryPartOfACRDIsCompared(t *testing.T) {
	write := func(patch string) string {
		crd, changes := crdWithSpecs(t, "properties: {a: {type: string}}"), testkit.Decode(t, "{"+patch+"}")
		if version, ok := changes["version"].(testkit.Object); ok {
			only := crd["spec"].(testkit.Object)["versions"].([]any)[0].(testkit.Object)
			changes = testkit.Object{"versions": []any{testkit.Patched(only, version)}}
		}
		return testkit.Write(t, t.TempDir(), "crd.json", testkit.JSON(t, testkit.Patched(crd, testkit.Object{"spec": changes})))
	}
	tried := "group plural versions storage" // in the CRD's name, or tested with the command
	for _, c := range partsOfACRD {
		changes, err := migration.ChangesSince(write(c.before), migration.Sources{CRDs: []string{write(c.after)}})
		testkit.Must(t, err)
		var got []string
		for _, change := range changes {
			_, text, _ := strings.Cut(change.String(), ": ")
			got = append(got, map[bool]string{true: "! "}[change.Breaking]+text)
		}
		if diff := cmp.Diff(c.want, strings.Join(got, "\n")); diff != "" {
			t.Errorf("%s to %s: %s", c.before, c.after, diff)
		}
		tried += c.before + c.after
	}
	for _, part := range []any{
		apiextensionsv1.CustomResourceDefinitionSpec{}, apiextensionsv1.CustomResourceDefinitionNames{},
		apiextensionsv1.CustomResourceDefinitionVersion{}, apiextensionsv1.CustomResourceSubresources{},
		apiextensionsv1.CustomResourceSubresourceScale{},
	} {
		for field := range reflect.TypeOf(part).Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); !strings.Contains(tried, name) {
				t.Errorf("no case has %T's %s", part, name)
			}
		}
	}
}

func TestStoringAVersionThatHoldsLessNeedsAWebhook(t *testing.T) {
	for newer, breaks := range map[string]bool{"a: {type: string}": true, "a: {type: string}, b: {type: string}, c: {type: string}": false} {
		crd := testkit.JSON(t, crdWithSpecs(t, "properties: {a: {type: string}, b: {type: string}}", "properties: {"+newer+"}"))
		before := strings.Replace(crd, "Webhook", "None", 1)
		after := strings.NewReplacer(`"storage":true`, `"storage":false`, `"storage":false`, `"storage":true`).Replace(before)
		dir := t.TempDir()
		changes, err := migration.ChangesSince(testkit.Write(t, dir, "before.json", before),
			migration.Sources{CRDs: []string{testkit.Write(t, dir, "after.json", after)}})
		testkit.Must(t, err)
		if last := changes[len(changes)-1]; last.Breaking != breaks || breaks && last.Change != migration.NoWebhook {
			t.Errorf("%s: the changes are %v", newer, changes)
		}
	}
}
