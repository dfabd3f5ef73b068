package jsontree_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/tree/jsontree"
)

// checkPicking asks a fresh tree for each name, and deletes it.
func checkPicking(t *testing.T, text string, want any) {
	t.Helper()
	members, _ := want.(map[string]any)
	for name, value := range members {
		root, _ := jsontree.Parse(text) // it was parsed once already
		if got := opened(root.Member(name)); !reflect.DeepEqual(got, value) {
			t.Fatalf("%q is %#v, want %#v", name, got, value)
		}
		rest := maps.Clone(members)
		delete(rest, name)
		if root.Set(name, nil); !reflect.DeepEqual(standard(t, []byte(root.String())), rest) {
			t.Fatalf("without %q, it wrote %s", name, root)
		}
	}
}

func randomName(random *rand.Rand, names int) string {
	if random.IntN(40) == 0 {
		return []string{"", "é", `a":1,"b`, "\n"}[random.IntN(4)]
	}
	return fmt.Sprint("k", random.IntN(names))
}

func randomObject(random *rand.Rand, names, depth int) string {
	members := map[string]string{}
	for range random.IntN(names) {
		value := []string{"1", "null", `"a,"`, `[1,{"k1":2}]`}[random.IntN(4)]
		if depth > 0 && random.IntN(names) < 2 {
			value = randomObject(random, names, depth-1)
		}
		members[randomName(random, names)] = value
	}
	var texts []string
	for _, name := range slices.Sorted(maps.Keys(members)) {
		texts = append(texts, jsontree.NewString(name).String()+":"+members[name])
	}
	return "{" + strings.Join(texts, ",") + "}"
}

// Members are picked from one tree, and the other is opened whole before the first edit.
func TestPickingAndOpeningWriteTheSameBytes(t *testing.T) {
	for seed := range uint64(2000) {
		random, names := rand.New(rand.NewPCG(seed, 0)), []int{3, 6, 12, 100}[seed%4]
		text := `{"k0":` + randomObject(random, names, 2) + `,"k1":"the end of the text"}`
		picked, _ := jsontree.Parse(text)
		open, err := jsontree.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		opened(open)
		for step := range 3 * names {
			a, b, name := picked, open, "k0"
			for ; b.Get(name).Kind() == jsontree.Object && random.IntN(8) > 0; name = randomName(random, names) {
				a, b = a.Get(name), b.Get(name)
			}
			switch action := random.IntN(40); {
			case action == 0:
				a.Len()
			case action == 1:
				picked = picked.Clone()
				a.Set(name, jsontree.NewNull()) // must not reach the clone
			case action < 10:
				a.Set(name, nil)
				b.Set(name, nil)
			case action < 25:
				a.Set(name, jsontree.NewInt(step))
				b.Set(name, jsontree.NewInt(step))
			case a.Member(name).String() != b.Member(name).String():
				t.Fatalf("seed %d: %q is %s, want %s", seed, name, a.Member(name), b.Member(name))
			}
			if picked.String() != open.String() {
				t.Fatalf("seed %d, step %d:\ngot  %s\nwant %s", seed, step, picked, open)
			}
		}
	}
}

func TestAnObjectKeepsItsOwnMembersHoweverManyAreAdded(t *testing.T) {
	for _, own := range []int{2, 64, 65} {
		for _, added := range []int{62, 63, 64, 65, 130} {
			var text strings.Builder
			for i := range own {
				fmt.Fprintf(&text, `"k%d":%d,`, i, i)
			}
			root, _ := jsontree.Parse("[{" + strings.TrimSuffix(text.String(), ",") + `},"the end of the text"]`)
			object := root.Item(0)
			object.Get("k1")
			for i := own; i < own+added; i++ {
				object.Set(fmt.Sprint("k", i), jsontree.NewInt(i))
			}
			for i := range own + added {
				if got := object.Get(fmt.Sprint("k", i)).String(); got != fmt.Sprint(i) {
					t.Fatalf("with %d members and %d more, k%d is %q", own, added, i, got)
				}
			}
		}
	}
}

func TestFindGivesAnAbsentValueForAMissingName(t *testing.T) {
	for _, text := range []string{`{"a":1,"b":"the end of the text"}`, `{"a": 1}`, `{}`, `[1]`, `"c"`} {
		root, _ := jsontree.Parse(text)
		if found := root.Find("c"); found.Kind() != jsontree.Absent || found.String() != "" {
			t.Errorf("in %s, it found %s", text, found)
		}
	}
}

func TestSoleObjectLeavesOutNoItem(t *testing.T) {
	for text, want := range map[string]string{
		`[{}]`: `{}`, `[{"a":[{}]}]`: `{"a":[{}]}`,
		`[]`: "", `[{},1]`: "", `[{},{}]`: "", `[1,{}]`: "", `[null]`: "", `[[{}]]`: "", `[{} ]`: "", `{"a":{}}`: "", `"[{}]"`: "",
	} {
		list, err := jsontree.Parse(text)
		if got := list.SoleObject().String(); err != nil || got != want {
			t.Errorf("%s: got %s (%v), want %s", text, got, err, want)
		}
	}
	list, _ := jsontree.Parse(`[{}]`)
	if list.Push(jsontree.NewNull()); list.SoleObject() != nil {
		t.Error("an added item is left out")
	}
}
