package upjet_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	sdkschema "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/convgen/convgen/examples/internal/apiserver"
	"github.com/convgen/convgen/examples/upjet/terraform"
	"github.com/convgen/convgen/internal/command/plan"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/migration"
	"github.com/convgen/convgen/pkg/migration/manifest"
	"github.com/convgen/convgen/pkg/migration/storage"
)

var objectCount = flag.Int("objects", 100, "how many random objects of each resource to hold against upjet")

func TestOnlyTheSDKClientIgnoresInitProvider(t *testing.T) {
	for _, c := range []struct {
		kind, resource, field string
		isIgnored             bool
	}{{"Database", terraform.Database, "region", true}, {"Bucket", terraform.Bucket, "location", false}} {
		o := newObserver(t, c.kind, c.resource)
		for _, value := range []string{"live", "edited"} {
			spec := object{"managementPolicies": []any{"Observe", "Update"}, "initProvider": object{c.field: value}}
			s := o.adopt("one", object{c.field: "live"}, spec, object{})
			if isUpToDate := s.differences == nil; isUpToDate != (c.isIgnored || value == "live") {
				t.Errorf("a %s with the %s value in initProvider: upjet finds %q", c.kind, value, s.differences)
			}
		}
	}
}

var withoutLateInit = []any{"Observe", "Create", "Update", "Delete"}

// rareDatabases are shapes that few random objects have: a stored resource, and a spec for it.
var rareDatabases = [][2]string{
	{"{networks: [{subnet: a}, {subnet: b}]}", "{initProvider: {network: [{subnet: a}]}}"},
	{"{networks: [{subnet: a, alias: b}]}", "{initProvider: {network: [{subnet: a, alias: c}]}}"},
	{"{parameters: {app: a, team: b}}", "{initProvider: {parameters: {app: a}}}"},
	{"{parameters: {app: a, app.io: b, team: c}}",
		"{forProvider: {parameters: {team: c}}, initProvider: {parameters: {app: a}}}"},
}

// Where convgen is quiet, upjet must find no new difference after the move.
func TestChecksAgreeWithUpjetsObserve(t *testing.T) {
	for _, c := range []struct {
		name, kind, resource string
		make                 func(dice) (stored, parameters object)
		adjust               func(network *sdkschema.Schema)
	}{
		{"SDK", "Database", terraform.Database, dice.database, nil},
		{"SDK with a set", "Database", terraform.Database, dice.database, func(network *sdkschema.Schema) {
			network.Type = sdkschema.TypeSet
		}},
		{"SDK, computed", "Database", terraform.Database, dice.database, func(network *sdkschema.Schema) {
			network.Elem.(*sdkschema.Resource).Schema["alias"].Computed = true
		}},
		{"Framework", "Bucket", terraform.Bucket, dice.bucket, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			o := newObserver(t, c.kind, c.resource)
			if c.adjust != nil {
				c.adjust(o.resource.TerraformResource.Schema["network"])
			}
			samples := make([]sample, *objectCount)
			for i := range samples {
				d := dice{Rand: rand.New(rand.NewPCG(1, uint64(i)))}
				stored, parameters := c.make(d)
				spec, state := d.spec(parameters), object{}
				spec["managementPolicies"] = withoutLateInit
				if d.chance(0.3) {
					spec["managementPolicies"] = []any{"*"}
				}
				if isImported := d.chance(0.2); !isImported {
					state["snapshot"] = parameters["snapshot"]
				}
				samples[i] = o.adopt(fmt.Sprint("object-", i), stored, spec, state)
			}
			for i := 0; c.kind == "Database" && i < min(len(rareDatabases), len(samples)); i++ {
				stored := testkit.Decode(t, "---\n"+rareDatabases[i][0])
				spec := testkit.Decode(t, "---\n"+rareDatabases[i][1])
				stored["region"] = "a"
				spec["managementPolicies"] = withoutLateInit
				spec = o.patched(spec, object{"forProvider": object{"region": "a"}})
				samples[i] = o.adopt(samples[i].name, stored, spec, object{})
			}
			o.judgeAll(samples)
		})
	}
}

func (o *observer) judgeAll(samples []sample) {
	t, dir := o.t, o.t.TempDir()
	crd := observedGroup + "_" + strings.ToLower(o.kind) + "s.yaml"
	noRules := testkit.Write(t, dir, "convgen.yaml", "")
	sources := migration.Sources{CRDs: []string{"package/crds/" + crd}, Config: noRules}
	project, err := migration.Load(sources)
	testkit.Must(t, err)
	catalog, err := migration.Open(sources)
	testkit.Must(t, err)
	var lives []string
	for _, s := range samples {
		testkit.Write(t, dir, "old/"+s.name+".json", testkit.JSON(t, s.manifest))
		lives = append(lives, testkit.JSON(t, s.live))
	}
	live := []string{testkit.Write(t, dir, "live.json", strings.Join(lives, "\n"))}

	refused, planned := map[string]string{}, map[string]string{}
	checked, err := manifest.Migrate(catalog, []string{dir + "/old"}, manifest.Options{AllowLoss: true, Objects: live})
	testkit.Must(t, err)
	for _, file := range checked.Files {
		for _, finding := range file.Findings {
			refused[strings.TrimPrefix(finding.Object, o.kind+" ")] += finding.String() + "\n"
		}
	}
	blind, err := manifest.Migrate(catalog, []string{dir + "/old"}, manifest.Options{AllowLoss: true})
	testkit.Must(t, err)
	testkit.Must(t, blind.WriteCopies(dir+"/new"))
	result, err := plan.Make(plan.Options{Sources: sources, Old: dir + "/old", New: dir + "/new", Objects: live})
	testkit.Must(t, err)
	for _, outcome := range result.Outcomes {
		if outcome.Action != plan.None {
			planned[outcome.Name] = fmt.Sprint(outcome)
		}
	}

	converter := project.Converter()
	converted := func(s sample) object {
		text, err := converter.Convert([]byte(testkit.JSON(t, s.live)), "v1beta2")
		testkit.Must(t, err)
		return testkit.Decode(t, string(text))
	}
	// An apply merges blocks and maps, replaces lists, and removes what has left the manifest.
	applied := func(s sample) object {
		spec := testkit.Decode(t, testkit.Read(t, dir, "new", s.name+".json"))["spec"]
		return o.patched(o.patched(converted(s), object{"spec": object{"initProvider": nil}}), object{"spec": spec})
	}
	o.judge("storage check", samples, o.storageCheck(crd, sources, samples), converted)
	o.judge("migrate", samples, refused, applied)
	o.judge("plan", samples, planned, applied)
}

func (o *observer) judge(command string, samples []sample, findings map[string]string, change func(sample) object) {
	var harmed, falseAlarms, wereInSync int
	for _, s := range samples {
		switch gained := o.gained(s, change(s)); {
		case len(gained) > 0 && findings[s.name] == "":
			o.t.Errorf("%s is quiet, but upjet finds %q\nlive:  %s\nafter: %s", command, gained,
				testkit.JSON(o.t, s.live), testkit.JSON(o.t, change(s)["spec"]))
		case len(gained) > 0:
			harmed++
		case findings[s.name] != "":
			falseAlarms++
			if s.differences == nil {
				wereInSync++
			}
		}
	}
	o.t.Logf("%s: %d objects, %d with a finding; upjet finds nothing new in %d of those, of which %d are up to date",
		command, len(samples), len(findings), falseAlarms, wereInSync)
	if isSDK := !o.resource.ShouldUseTerraformPluginFrameworkClient(); isSDK && harmed == 0 {
		o.t.Errorf("%s: no object gains a difference, so nothing was tested", command)
	}
	if len(findings) > len(samples)*3/4 {
		o.t.Errorf("%s is hardly ever quiet", command)
	}
}

// storageCheck puts the live objects in a cluster that has only the old version.
func (o *observer) storageCheck(crd string, sources migration.Sources, samples []sample) map[string]string {
	t, ctx := o.t, o.t.Context()
	server, err := apiserver.Start(ctx)
	testkit.Must(t, err)
	defer func() { testkit.Must(t, server.Stop()) }()
	crds, err := apiserver.LoadCRDs(os.DirFS("package/crds"), crd)
	testkit.Must(t, err)
	old := &crds[0].Spec
	old.Conversion, old.Versions = nil, old.Versions[:1]
	old.Versions[0].Storage, old.Versions[0].Subresources = true, nil // so that a create stores the status
	testkit.Must(t, server.Install(ctx, apiserver.Webhook{}, crds...))
	kube, err := client.New(server.Config(), client.Options{Mapper: apiserver.RESTMapper(crds...)})
	testkit.Must(t, err)
	for _, s := range samples {
		testkit.Must(t, kube.Create(ctx, &unstructured.Unstructured{Object: o.patched(s.live, object{})}))
	}
	report, err := storage.Check(ctx, server.Config(), storage.Options{Sources: sources})
	testkit.Must(t, err)
	findings := map[string]string{}
	for _, finding := range report.Findings {
		if !strings.HasPrefix(finding.Path, "spec.initProvider") {
			t.Fatalf("a finding that is not about the move: %s", finding)
		}
		findings[finding.Object] += finding.String() + "\n"
	}
	return findings
}
