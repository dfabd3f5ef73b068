package restate

import (
	"bytes"
	"encoding/json"
	"fmt"
	"testing"

	xpresource "github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	ujconfig "github.com/crossplane/upjet/v2/pkg/config"
	ujconversion "github.com/crossplane/upjet/v2/pkg/config/conversion"
	ujregistry "github.com/crossplane/upjet/v2/pkg/controller/conversion"
	"github.com/crossplane/upjet/v2/pkg/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/convgen/convgen/internal/format/verdict"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/migration"
	"github.com/convgen/convgen/pkg/upjet"
)

const resourceName, v1, v2, v3 = "demo_thing", "v1beta1", "v1beta2", "v1beta3"

// thing has what upjet's RoundTrip calls of a managed resource.
type thing[Fields any] struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		ForProvider  Fields `json:"forProvider"`
		InitProvider Fields `json:"initProvider"`
	} `json:"spec"`
	Status struct {
		AtProvider Fields `json:"atProvider"`
	} `json:"status"`
	Unused `json:"-"`
}

type Unused struct{ resource.Terraformed }

func (*thing[_]) GetTerraformResourceType() string { return resourceName }

func (t *thing[Fields]) DeepCopyObject() runtime.Object {
	copied := new(thing[Fields])
	_ = json.Unmarshal(encode(t), copied)
	return copied
}

// fields are a version's, which also say what its CRD has.
type fields interface{ outline() string }

type api struct {
	outline string
	empty   runtime.Object
}

func apiOf[Fields fields]() api {
	var f Fields
	return api{fmt.Sprintf("{for: %s, init: %[1]s, at: %[1]s}", f.outline()), new(thing[Fields])}
}

type converters = []ujconversion.Conversion

// provider has one kind, whose hub is its newest version.
type provider struct {
	apis       []api
	converters converters
	// rules are the maintainer's from v1beta1 to v1beta2.
	rules      string
	lock       string
	reconciled string
}

func (p provider) config() *ujconfig.Provider {
	r := ujconfig.DefaultResource(resourceName, nil, nil, nil)
	r.Kind, r.ShortGroup, r.Version = "Thing", "demo", fmt.Sprint("v1beta", len(p.apis))
	r.ControllerReconcileVersion = p.reconciled //nolint:staticcheck // upjet heeds it
	if p.converters != nil {
		r.Conversions = p.converters
	}
	return &ujconfig.Provider{RootGroup: "convgen.dev", Resources: map[string]*ujconfig.Resource{resourceName: r}}
}

func gvk(version string) schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: testkit.Group, Version: version, Kind: "Thing"}
}

func (p provider) scheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	for i, a := range p.apis {
		scheme.AddKnownTypeWithName(gvk(fmt.Sprint("v1beta", i+1)), a.empty)
	}
	return scheme
}

func (p provider) sources(t *testing.T, entries ...json.RawMessage) migration.Sources {
	t.Helper()
	var outlines []string
	for _, a := range p.apis {
		outlines = append(outlines, a.outline)
	}
	dir, kinds := t.TempDir(), ""
	sources := migration.Sources{CRDs: []string{testkit.Write(t, dir, "crd.json", testkit.CRD(t, "Thing", outlines...))}}
	if p.rules != "" {
		kinds = "- {kind: 'Thing.*', from: v1beta1, to: v1beta2, rules: [" + p.rules + "]}\n"
	}
	for _, entry := range entries {
		kinds += "- " + string(entry) + "\n"
	}
	if kinds != "" {
		sources.Config = testkit.Write(t, dir, "convgen.yaml", "kinds:\n"+kinds)
	}
	if p.lock != "" {
		sources.Lock = testkit.Write(t, dir, "convgen.lock", p.lock)
	}
	return sources
}

func (p provider) prove(t *testing.T) (verdicts []verdict.Verdict) {
	t.Helper()
	var out bytes.Buffer
	testkit.Must(t, Prove(&out, p.sources(t), p.scheme(), p.config(), nil))
	testkit.Must(t, json.Unmarshal(out.Bytes(), &verdicts))
	return verdicts
}

// adopted returns the config of the provider as it starts with convgen's adapter and these entries.
func (p provider) adopted(t *testing.T, entries []json.RawMessage) (*ujconfig.Provider, error) {
	t.Helper()
	project, err := migration.Load(p.sources(t, entries...))
	testkit.Must(t, err)
	config := p.config()
	return config, upjet.Adapt(p.scheme(), upjet.Provider{Converter: project.Converter(), Cluster: config})
}

// convert returns the forProvider that upjet's RoundTrip gives under a config. Prove must have run.
func (p provider) convert(t *testing.T, config *ujconfig.Provider, from, to, forProvider string) string {
	t.Helper()
	registry.cluster.Resources = config.Resources
	empty := func(version string) resource.Terraformed {
		made, err := p.scheme().New(gvk(version))
		testkit.Must(t, err)
		made.GetObjectKind().SetGroupVersionKind(gvk(version))
		return made.(resource.Terraformed)
	}
	source, result := empty(from), empty(to)
	testkit.Must(t, json.Unmarshal([]byte(`{"metadata":{"uid":"1"},"spec":{"forProvider":`+forProvider+`}}`), source))
	testkit.Must(t, ujregistry.RoundTrip(result, source))
	return testkit.JSON(t, testkit.Decode(t, string(encode(result)))["spec"].(object)["forProvider"])
}

var blocks = ujconversion.DefaultPathPrefixes()

func copyBut(paths ...string) converters {
	const all = ujconversion.AllVersions
	return converters{ujconversion.NewIdentityConversionExpandPaths(all, all, blocks, paths...)}
}

// inBlocks adds converters for forProvider, initProvider and atProvider.
func inBlocks(to converters, more func(prefix string) converters) converters {
	for _, block := range blocks {
		to = append(to, more(block+".")...)
	}
	return to
}

func custom(up, down func(source, result xpresource.Managed) error) converters {
	return append(copyBut(), ujconversion.NewCustomConverter(v1, v2, up), ujconversion.NewCustomConverter(v2, v1, down))
}

type named struct {
	Name *string            `json:"name,omitempty"`
	Tags map[string]*string `json:"tags,omitempty"`
}

func (named) outline() string { return "{name: str, tags: {'*': str}}" }

// twin is named in another version, which needs a type of its own.
type twin named

func (twin) outline() string { return named{}.outline() }

type titled struct {
	Title *string            `json:"title,omitempty"`
	Tags  map[string]*string `json:"tags,omitempty"`
}

func (titled) outline() string { return "{title: str, tags: {'*': str}}" }

type both struct {
	Name  *string            `json:"name,omitempty"`
	Title *string            `json:"title,omitempty"`
	Tags  map[string]*string `json:"tags,omitempty"`
}

func (both) outline() string { return "{name: str, title: str, tags: {'*': str}}" }

type listed struct {
	Disk []named `json:"disk,omitempty"`
}

func (listed) outline() string { return "{disk: [" + named{}.outline() + "]}" }

type embedded struct {
	Disk *named `json:"disk,omitempty"`
}

func (embedded) outline() string { return "{disk: " + named{}.outline() + "}" }

type valued[T any] struct {
	Value *T `json:"value,omitempty"`
}

func (valued[T]) outline() string {
	names := map[string]string{"string": "str", "bool": "bool", "int64": "int", "float64": "num"}
	return "{value: " + names[fmt.Sprintf("%T", *new(T))] + "}"
}
