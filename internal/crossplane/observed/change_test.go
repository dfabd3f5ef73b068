package observed_test

import (
	"fmt"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/crossplane/observed"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

const outline = `{for: {zone: str, size: num, ips: [str], zones: [str],
  tags: {"*": str}, net: str, netRef: ref net, free: any,
  keySecretRef: {name: str}, disk: {type: str, size: num}, nics: [{id: str, note: str}],
  pool: [{index: str, min: num}]}}`

var reasons = map[observed.Reason]string{
	observed.OtherValue: "other", observed.Missing: "missing", observed.Extra: "extra",
	observed.Unreported: "unreported", observed.Respelled: "respelled", observed.Reordered: "reordered",
	observed.Unset: "unset", observed.InSet: "in set", observed.Unresolved: "unresolved",
}

// A case has for and init after the change, was and wasInit before it, live and liveInit, and at.
func TestDifferences(t *testing.T) {
	var definition apiextensionsv1.CustomResourceDefinition
	testkit.Must(t, yaml.Unmarshal([]byte(testkit.CRD(t, "Thing", outline)), &definition))
	root, err := schema.FromVersion(&definition.Spec.Versions[0])
	testkit.Must(t, err)
	root.At(observed.ForProvider).Field("zones").Props.XListType = new("set")
	for _, c := range [][2]string{
		{"for: {zone: a, size: 1}, at: {zone: a, size: 1.0}", ""},
		{"for: {zone: a}, at: {zone: b}", "zone other"},
		{"for: {zone: a}, was: {zone: a}, at: {zone: b}", ""},
		{"for: {zone: a}, at: {size: 1}", "zone unreported"},
		{"for: {zone: a}, live: {zone: a}", ""},
		{"for: {zone: a}, live: {zone: b}", "zone other"},
		{"for: {zone: a}, live: {zone: b}, at: {zone: a}", ""},
		{"for: {zone: a}, liveInit: {zone: a}", "zone unreported"},
		{"for: {zone: a}, at: {zone: zones/A}", "zone respelled"},
		{"for: {size: 0}, init: {size: 2}, at: {size: 0}", "size other"},
		{"wasInit: {zone: a}, at: {zone: a}", "zone unset"},

		{"for: {ips: [a, b]}, at: {ips: [b, a]}", "ips reordered"},
		{"for: {zones: [a, b]}, at: {zones: [b, a]}", ""},
		{"for: {ips: [a]}, at: {ips: [a, a]}", "ips other"},
		{"for: {ips: [], tags: {}}, at: {ips: [a], tags: {a: b}}", ""},
		{"for: {ips: [a]}, was: {ips: [a]}, wasInit: {ips: [a, b]}, at: {ips: [a, b]}", "ips[1] extra"},

		{"for: {tags: {a: b}}, at: {tags: {a: b, c: d}}", "tags.c extra"},
		{"for: {tags: {a: b, c: d}}, at: {tags: {a: b}}", "tags.c missing"},
		{"for: {tags: {a: b}}, init: {tags: {c: x}}, at: {tags: {a: b, c: d}}", ""},
		{"for: {tags: {a: b}}, live: {tags: {a: b, c: d}}, at: {tags: {a: b, c: d}}", ""},
		{"for: {tags: {a: b, e: f}}, was: {tags: {e: f}}, at: {tags: {a: b, c: d, e: f}}", ""},
		{"for: {tags: {a: b, e: f}}, was: {tags: {e: f}}, wasInit: {tags: {a: b}}, at: {tags: {a: b, a.x: d, e: f}}",
			`tags["a.x"] extra`},
		{"for: {free: {a: [{b: 1}]}}, at: {free: {a: [{b: 1, c: 2}]}}", "free.a[0].c extra"},

		{"for: {disk: {type: a}}, init: {disk: {size: 1}}, at: {disk: {type: a, size: 9}}", ""},
		{"for: {disk: {type: a}}, at: {disk: {type: a, size: 9}}", "disk.size unset"},
		{"for: {disk: {type: a}}, at: {disk: {type: a, size: 0}}", ""},
		{"for: {disk: {type: a}}, was: {disk: {}}, at: {disk: {type: a, size: 9}}", ""},
		{"for: {disk: {type: a}}, live: {disk: {type: a, size: 9}}, at: {disk: {type: a, size: 9}}", ""},
		{"for: {disk: {}}, at: {zone: a}", "disk unreported"},

		{"for: {nics: [{id: a}]}, at: {nics: [{id: a}, {id: b}]}", "nics[1] extra"},
		{"for: {nics: [{id: a}, {id: b}]}, at: {nics: [{id: a}]}", "nics[1] missing"},
		{"for: {nics: [{id: a}, {id: b}]}, at: {nics: [{id: b}, {id: a}]}", "nics reordered"},
		{"for: {nics: [{id: a}]}, init: {nics: [{note: a}]}, at: {nics: [{id: a, note: b}]}", "nics[0].note in set"},
		{"for: {nics: [{id: a}]}, live: {nics: [{id: a, note: b}]}, at: {nics: [{id: a, note: b}]}",
			"nics[0].note unset"},
		{"for: {nics: [{id: a}]}, was: {nics: [{id: a}]}, wasInit: {nics: [{}, {}]}, at: {nics: [{id: a}, {}]}",
			"nics[1] extra"},
		{"for: {nics: [{id: a}]}, was: {nics: [{}]}, init: {nics: [{}, {}]}, wasInit: {nics: [{}, {}]}," +
			"at: {nics: [{id: a}, {}]}", ""},
		{`for: {pool: [{index: "0", min: 1}]}, at: {pool: [{min: 1}]}`, ""},

		{"for: {netRef: {name: a}}, liveInit: {net: x}, at: {net: x}", ""},
		{"for: {netRef: {name: a}}, liveInit: {net: x}, at: {net: z}", "netRef other"},
		{"for: {netRef: {name: a}}, at: {net: z}", "netRef unresolved"},
		{"for: {keySecretRef: {name: a}}", ""},
	} {
		text, err := yaml.YAMLToJSON([]byte("{" + c[0] + "}"))
		testkit.Must(t, err)
		given, err := jsontree.Parse(string(text))
		testkit.Must(t, err)
		spec := func(forProvider, initProvider string) observed.Spec {
			return observed.Spec{ForProvider: given.Get(forProvider), InitProvider: given.Get(initProvider)}
		}
		change := observed.Change{
			Schema: root, Before: spec("was", "wasInit"), After: spec("for", "init"),
			Live: spec("live", "liveInit"), AtProvider: given.Get("at"),
		}
		var got []string
		for _, d := range change.Differences() {
			got = append(got, fmt.Sprint(d.Field[len(observed.ForProvider):], " ", reasons[d.Reason]))
			testkit.Contains(t, d.Problem(), d.LivePath.String())
		}
		if strings.Join(got, ", ") != c[1] {
			t.Errorf("%s: got %q, want %q", c[0], got, c[1])
		}
	}
}
