package manifest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/file/rewrite"
	"github.com/convgen/convgen/internal/testkit"
)

// randomList has PAD in a string outside its items, or in a comment.
func randomList(t *testing.T, random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var blocks, jsons []string
	indent := pick("", "  ")
	for range 2 + random.IntN(3) {
		manifest := strings.Replace(plain, "    region: eu\n", pick("    region: eu # why\n", "    legacy: a\n",
			"    region: |\n      - apiVersion: v1\n      -\n", "    disk: [{type: &t a}]\n    region: *t\n"), 1)
		jsons = append(jsons, objectsIn(t, []byte(manifest))[0].String())
		lines := pick("- ", "-\n  ", "- # c\n  ", "# c\n\n- ") + strings.ReplaceAll(strings.TrimSpace(manifest), "\n", "\n  ")
		lines = pick(lines, lines, lines, "- "+jsons[len(jsons)-1])
		blocks = append(blocks, indent+strings.ReplaceAll(lines, "\n", "\n"+indent)+"\n")
	}
	block, array := strings.Join(blocks, ""), "["+strings.Join(jsons, ",")+"]"
	list := `{"kind":"List","note":"PAD","items":` + array + "}"
	var indented bytes.Buffer
	testkit.Must(t, json.Indent(&indented, []byte(list), "", "  "))
	text := pick(
		"kind: List\nnote: PAD\nitems:"+pick("", " # all")+"\n"+block,
		"items:\n"+block+"kind: List\nnote: PAD\n"+pick("", "of: demo.convgen.dev/v1beta1\n", "sops: {mac: a}\n"),
		"# PAD\n"+block, "# PAD\n"+array, "kind: List\nnote: PAD\nitems: "+array+"\n",
		list, indented.String(), "["+list+"]", list+"\n"+list)
	return strings.ReplaceAll(text, "\n", pick("\n", "\n", "\r\n"))
}

func TestALargeListOfAnyLayoutMigratesLikeASmallOne(t *testing.T) {
	catalog, pad := demoCatalog(t), strings.Repeat("x", largeList)
	for seed := range uint64(100) {
		small := randomList(t, rand.New(rand.NewPCG(seed, 1)))
		want := migrateText(t, catalog, small, Options{})
		got := migrateText(t, catalog, strings.ReplaceAll(small, "PAD", pad), Options{})
		after := strings.ReplaceAll(string(got.After), pad, "PAD")
		if after != string(want.After) || fmt.Sprint(got.Findings) != fmt.Sprint(want.Findings) {
			t.Fatalf("seed %d: got %v and\n%s\nwant %v and\n%s", seed, got.Findings, after, want.Findings, want.After)
		}
	}
}

func TestTheLimitsAreForEachItem(t *testing.T) {
	catalog := demoCatalog(t)
	other := `{"kind":"Other","a":[` + strings.Repeat("1,", mostValues/2) + "1]}"
	items := []string{other, other, objectsIn(t, []byte(plain))[0].String()}
	array := "[" + strings.Join(items, ",") + "]"
	for _, text := range []string{
		array, `[{"kind":"List","items":` + array + "}]", "kind: List\nitems: # all\n- " + strings.Join(items, "\n- "),
	} {
		if file := migrateText(t, catalog, text, Options{}); len(file.Findings) > 0 || !file.Changes() {
			t.Errorf("%.30q: got %v", text, file.Findings)
		}
	}
}

func TestALargeDocumentOfAnotherKindIsOnlySearched(t *testing.T) {
	catalog := demoCatalog(t)
	const ref, definition = "ref: {apiVersion: demo.convgen.dev/%s, kind: DB}\n", "apiextensions.k8s.io/v1"
	for _, value := range []string{
		strings.Repeat("[", 200) + strings.Repeat("]", 200),
		"[" + strings.Repeat("[[[[[[[[[[1]]]]]]]]]],", mostValues/10) + "1]",
		strings.Repeat("x", mostDocumentSize),
	} {
		for head, want := range map[string]int{
			fmt.Sprintf(ref, "v1beta2"):                       0,
			"kind: Dashboard\n" + fmt.Sprintf(ref, "v1beta1"): 1,
			"apiVersion: " + definition + "\nkind: CustomResourceDefinition\n" + fmt.Sprintf(ref, "v1beta1"): 0,
		} {
			file := migrateText(t, catalog, head+"data: "+value+"\n", Options{})
			if len(file.Findings) != want || want > 0 && !strings.Contains(file.Findings[0].Message, "names v1beta1") {
				t.Errorf("%s%.20s: got %v", head, value, file.Findings)
			}
		}
	}
}

func TestAFileOverTheLimitIsAnErrorOnlyWithAGroupOfTheCatalog(t *testing.T) {
	r := newRun(demoCatalog(t), Options{}, nil)
	if r.refuseLarge(&rewrite.Text{Content: plain}) == nil || r.refuseLarge(&rewrite.Text{Content: "a: v1"}) != nil {
		t.Error("only the manifest should be refused")
	}
}
