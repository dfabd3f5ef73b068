package manifest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	crossplanepath "github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// patched applies the patches of a Composition's first resource that go one way, as Crossplane does.
func patched(t *testing.T, composition, from, to *jsontree.Node, patchType string) *jsontree.Node {
	t.Helper()
	source, target := crossplanepath.Pave(nil), crossplanepath.Pave(nil)
	testkit.Must(t, source.UnmarshalJSON(from.Append(nil)))
	testkit.Must(t, target.UnmarshalJSON(to.Append(nil)))
	for _, patch := range composition.Get("spec").Get("resources").Item(0).Get("patches").Items() {
		if patch.Get("type").Text() != patchType {
			continue
		}
		if value, err := source.GetValue(patch.Get("fromFieldPath").Text()); !crossplanepath.IsNotFound(err) {
			testkit.Must(t, err)
			testkit.Must(t, target.MergeValue(patch.Get("toFieldPath").Text(), value, mergeOptions(patch.Get("policy"))))
		}
	}
	result, err := jsontree.Marshal(target)
	testkit.Must(t, err)
	return result
}

func TestPatchesOfWholeListsGiveConversionsOfEachOther(t *testing.T) {
	const (
		old  = `{region: str, backup: [{days: num, tags: [str], window: [{hour: num, zone: [{id: str, name: str}]}]}]}`
		next = `{region: str, backup: {days: num, tags: [str], window: {hour: num, zone: {id: str, name: str}}}}`
	)
	catalog := open(t, "kinds: []", testkit.CRD(t, "DB", outline(old, "{}"), outline(next, "{}")))
	s, random := newSubject(t, catalog, "DB", 1, 0), rand.New(rand.NewPCG(3, 4))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	block := func(fields ...string) string {
		return "{" + strings.Join(strings.Fields(pick(fields[0], fields[0], "")+" "+pick(fields[1], fields[1], "")), ",") + "}"
	}
	list := func(item string) string { return pick("[]", "["+item+"]", "["+item+"]", "["+item+"]") }
	number := func() string { return pick("0", "1", "2", "3") }
	parameters := func() string {
		zone := list(block(`"id":"`+number()+`"`, `"name":"`+number()+`"`))
		window := list(block(`"hour":`+number(), `"zone":`+zone))
		return block(`"region":"`+number()+`"`, `"backup":`+list(block(pick(`"days":`+number(), `"tags":["`+number()+`"]`), `"window":`+window)))
	}
	parse := func(format string, args ...any) *jsontree.Node {
		value, err := jsontree.Parse(fmt.Sprintf(format, args...))
		testkit.Must(t, err)
		return value
	}
	path := func() string {
		return pick("", ".backup", ".backup[0]", ".backup[0].days", ".backup[0].window", ".backup[0].window[0].zone")
	}
	const head = `"apiVersion":"demo.convgen.dev/v1beta1","kind":"DB"`
	split := 0
	for range 300 {
		patches := jsontree.NewArray()
		for i := range 1 + random.IntN(2) {
			at := path()
			patches.Push(parse(`{"type":"FromCompositeFieldPath","fromFieldPath":"p%d%s","toFieldPath":"spec.forProvider%[2]s","policy":{"toFieldPath":%q}}`,
				i, at, pick("Replace", "Replace", "MergeObjects", "ForceMergeObjects", "ForceMergeObjectsAppendArrays")))
		}
		patches.Push(parse(`{"type":"ToCompositeFieldPath","fromFieldPath":"status.atProvider%s","toFieldPath":"out"}`, path()))
		before := parse(`{"apiVersion":"apiextensions.crossplane.io/v1","kind":"Composition","spec":{"resources":[{"base":{%s,"spec":{"forProvider":%s}},"patches":%s}]}}`,
			head, pick("{}", parameters()), patches)
		file := migrateText(t, catalog, toYAML(t, before), Options{})
		if !file.Changes() {
			continue
		}
		after, first := objectsIn(t, file.After)[0], fieldpath.Of("spec", "resources").Item(0)
		if first.Child("patches").In(after).Len() > patches.Len() {
			split++
		}
		for range 10 {
			composite, live := parse(`{"p0":%s,"p1":%s}`, parameters(), parameters()), parse(`{%s,"status":{"atProvider":%s}}`, head, parameters())
			compose := func(composition *jsontree.Node) *jsontree.Node {
				return patched(t, composition, composite, first.Child("base").In(composition), "FromCompositeFieldPath")
			}
			if at, differs := declaration.Difference(nil, s.convert(t, compose(before)).Get("spec"), compose(after).Get("spec")); differs {
				t.Fatalf("%s differs for %s:\n%s\n=>\n%s", at, composite, file.Before, file.After)
			}
			want := patched(t, before, live, jsontree.NewObject(), "ToCompositeFieldPath")
			if got := patched(t, after, s.convert(t, live), jsontree.NewObject(), "ToCompositeFieldPath"); scalarsOf(got) != scalarsOf(want) {
				t.Fatalf("the composite gets %s, not %s:\n%s", got, want, file.After)
			}
		}
	}
	if t.Logf("%d Compositions had a patch split", split); split < 50 {
		t.Error("too few to show anything")
	}
}

func scalarsOf(value *jsontree.Node) string {
	all := map[string]string{}
	fieldpath.Path{}.Walk(value, func(path fieldpath.Path, inner *jsontree.Node) bool {
		if inner.Kind() < jsontree.Array {
			all[path.String()] = inner.String()
		}
		return true
	})
	return fmt.Sprint(all)
}

func TestPatchesOfFieldsDoNotReplaceAValueThatIsThere(t *testing.T) {
	catalog := open(t, "kinds: []", testkit.CRD(t, "DB",
		outline(`{backup: [{days: num, window: [{hour: num}]}]}`, "{}"), outline(`{backup: {days: num, window: {hour: num}}}`, "{}")))
	for patch, changes := range map[string]bool{
		"type: ToCompositeFieldPath, toFieldPath: status.backup": true,
		"type: ToCompositeFieldPath, toFieldPath: spec.backup":   false,
		"type: ToEnvironmentFieldPath, toFieldPath: backup":      false,
	} {
		file := migrateText(t, catalog, `apiVersion: apiextensions.crossplane.io/v1
kind: Composition
spec:
  resources:
  - base: {apiVersion: demo.convgen.dev/v1beta1, kind: DB}
    patches: [{fromFieldPath: status.atProvider.backup, `+patch+"}]\n", Options{})
		if file.Changes() != changes || changes != (len(file.Findings) == 0) {
			t.Errorf("%s: it changes: %v, with the findings %v", patch, file.Changes(), file.Findings)
		}
	}
}
