package immutable

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/testkit"
)

func TestOnlyUnconditionalSentencesCount(t *testing.T) {
	for description, want := range map[string]bool{
		"The type. Changing this\ncreates a new disk.":                      true,
		"Changing this forces a new resource to be created.":                true,
		"Changing this value will force a new cluster to be created":        true,
		"Changing `disk_type` forces a new resource.":                       true,
		"Changing it recreates the resource.":                               true,
		"Changing this will cause the disk to be destroyed and re-created.": true,
		"(Optional, Forces new resource) The type.":                         true,
		"The type. Forces replacement when changed.":                        true,
		"Immutable. The type.":                                              true,
		"If omitted, it is ssd. Changing this creates a new disk.":          true,

		"":                                     false,
		"An immutable identifier.":             false,
		"Changing this updates the disk.":      false,
		"Changing size forces a new resource.": false,
		"Changing this does not create a new disk.":                 false,
		"If it is attached, changing this forces a new resource.":   false,
		"For local disks, changing this forces a new resource.":     false,
		"Changing this forces a new resource unless it is empty.":   false,
		"Changing this from ssd to hdd forces a new resource.":      false,
		"Decreasing this value will force a new resource.":          false,
		"(Forces new resource for local disks) The type.":           false,
		"Forces replacement when decreased.":                        false,
		"Without an ID, the service creates a new disk of its own.": false,
	} {
		if got := saysReplaced("diskType", description); got != want {
			t.Errorf("%q: got %t, want %t", description, got, want)
		}
	}
}

func versionWith(t *testing.T, spec string) *apiextensionsv1.CustomResourceDefinitionVersion {
	t.Helper()
	var version apiextensionsv1.CustomResourceDefinitionVersion
	text := "{name: v1, schema: {openAPIV3Schema: {type: object, properties: {spec: " + spec + "}}}}"
	testkit.Must(t, yaml.UnmarshalStrict([]byte(strings.ReplaceAll(text, "FIXED", "description: Changing this creates a new disk.")), &version))
	return &version
}

func TestDescriptionsGiveLeaves(t *testing.T) {
	got, err := FromDescriptions(versionWith(t, `{type: object, properties: {forProvider: {type: object, properties: {
		size: {type: number},
		zone: {type: string, FIXED},
		zoneRef: {type: object, properties: {name: {type: string, FIXED}}, FIXED},
		zoneSelector: {type: object, properties: {matchControllerRef: {type: boolean}}, FIXED},
		keySecretRef: {type: object, properties: {name: {type: string}}, FIXED},
		labels: {type: object, additionalProperties: {type: string}, FIXED},
		names: {type: array, items: {type: string}, FIXED},
		boot: {type: object, properties: {image: {type: string, FIXED}, size: {type: number}}, FIXED},
		mounts: {type: object, additionalProperties: {type: object, properties: {path: {type: string, FIXED}}}},
		rules: {type: array, items: {type: object, properties: {id: {type: string, FIXED}, port: {type: number}}}, FIXED}}}}}`))
	testkit.Must(t, err)
	want := []string{"boot.image", "keySecretRef", "labels", "mounts.*.path", "names", "rules[*].id", "zone"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestKindWithoutForProviderHasNoDescribedLeaves(t *testing.T) {
	got, err := FromDescriptions(versionWith(t, `{type: object, properties: {zone: {type: string, FIXED}}}`))
	if err != nil || len(got) > 0 {
		t.Errorf("got %v, %v; want nothing", got, err)
	}
}

func TestDescriptionsAgainstTerraformSchemas(t *testing.T) {
	testkit.Providers(t, []string{"openstack"}, func(t *testing.T, name, dir string) {
		right, wrong := guessTopLevelFields(t, dir)
		leastRight, mostWrong := 1, 0
		if name == "openstack" {
			leastRight, mostWrong = 235, 2
		}
		if right < leastRight || len(wrong) > mostWrong {
			t.Errorf("want at least %d found and at most %d wrong", leastRight, mostWrong)
		}
	})
}

func guessTopLevelFields(t *testing.T, corpus string) (right int, wrong []string) {
	t.Helper()
	var truth Fields
	testkit.Must(t, yaml.Unmarshal([]byte(testkit.Read(t, corpus, "immutable.yaml")), &truth))
	crds, err := crd.Load(filepath.Join(corpus, "crds"))
	testkit.Must(t, err)

	nested := func(path string) bool { return strings.Contains(path, ".") }
	immutable := 0
	for _, kind := range crds {
		if strings.Contains(kind.Group, ".m.") {
			continue // The namespaced kinds repeat the others.
		}
		definition, err := kind.Definition()
		testkit.Must(t, err)
		guessed, err := FromDescriptions(&definition.Spec.Versions[0])
		testkit.Must(t, err)
		known := slices.DeleteFunc(truth[kind.KindName()], nested)
		immutable += len(known)
		for _, path := range slices.DeleteFunc(guessed, nested) {
			if slices.Contains(known, path) {
				right++
			} else {
				wrong = append(wrong, kind.KindName()+" "+path)
			}
		}
	}
	t.Logf("found %d of %d top-level fields; wrong: %q", right, immutable, wrong)
	return right, wrong
}
