package rewrite

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/testkit"
)

// list writes a List or a bare array. isPlain says that nothing in it should keep it whole.
func (a *author) list() (text string, isPlain bool) {
	root, isBare := a.sometimes("  "), a.IntN(6) == 0
	dash, isPlain := root+a.pick("", "", "  ", "    "), true
	if !isBare {
		text = root + "kind: List\n" + a.sometimes(root+"note: |\n"+root+"  items:\n"+root+"  - a: 1\n")
		if a.IntN(10) == 0 {
			text, isPlain = text+root+"quoted: \"\n"+root+"items:\n"+root+"- a: 1\n"+root+"b\"\n", false
		}
		text += root + a.pick("items:", "items:", `"items":`, "items :") + a.endOfLine()
	}
	for range 1 + a.IntN(4) {
		text += a.above(dash) + dash
		switch a.IntN(12) {
		case 0:
			text += "- a: |\n" + dash + "    - b: 1\n" + dash + "    -\n" + dash + "    # c\n"
		case 1:
			text, isPlain = text+"- a: 'b\n"+dash+a.pick("- c: 1", "-", "d: 1")+"\n"+dash+"  e'\n", false
		case 2:
			text, isPlain = text+"- {a: 1,\n"+dash+"b: 2}\n", false
		case 3, 4:
			text += "-" + a.endOfLine() + a.block(1, dash+a.pick(" ", "  ", "    "), false, true)
		default:
			text += "-" + a.value(2, dash, true)
		}
	}
	if !isBare {
		text += a.sometimes(root + "more:\n" + dash + "- a: 1\n")
	}
	return text, isPlain && !strings.Contains(text, "*")
}

func (a *author) jsonList() string {
	var items []string
	for range 1 + a.IntN(4) {
		items = append(items, a.pick(`{"a": "], {\/"}`, `{"items": [{"b": 1.0}]}`, `{}`, `[{"c": null}]`))
	}
	text := fmt.Sprintf(a.pick(`[%s]`, `{"kind": "List", "items": [%s]}`,
		`{"a": {"items": [{}]}, "b": "items", "items": [%s], "kind": "DBList"}`), strings.Join(items, ","))
	var indented bytes.Buffer
	if a.IntN(2) == 0 && json.Indent(&indented, []byte(text), "", a.pick("\t", "  ")) == nil {
		text = indented.String()
	}
	return a.sometimes("# c\n") + text + a.sometimes("\n"+text) + a.sometimes("\n")
}

func objectsOf(t *testing.T, text string) (objects []string) {
	t.Helper()
	documents, err := document.Parse("", []byte(text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	for _, d := range document.Objects(documents) {
		objects = append(objects, d.JSON)
	}
	return objects
}

func TestACutListHasAllItsItems(t *testing.T) {
	for seed := range uint64(3000) {
		a := &author{Rand: rand.New(rand.NewPCG(seed, 2))}
		text, mustCut := a.list()
		switch seed % 10 {
		case 0, 1:
			text, mustCut = a.jsonList(), true
		case 2:
			text, mustCut = fmt.Sprintf(a.pick("{kind: List, items: [%s]}", "kind: List\nitems:\n  [%s]\n",
				`{"kind": "List", "items": [{}], "items": [%s]}`), a.pick(`{"a": 1}, {}`, `{"b": 2}`)), false
		}
		if seed%3 == 0 {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		want := objectsOf(t, text)
		list := (&Text{Content: text}).List(document.Part{End: len(text), Line: 1}, 1<<20)
		if list == nil {
			if mustCut {
				t.Fatalf("seed %d: it stays whole:\n%s", seed, text)
			}
			continue
		}
		var got []string
		for _, item := range list.Items {
			got = append(got, objectsOf(t, text[item.Start:item.End])...)
			if item.Line != 1+strings.Count(text[:item.Start], "\n") {
				t.Fatalf("seed %d: %v has the wrong line in\n%s", seed, item, text)
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("seed %d: got %v, want %v of\n%s", seed, got, want, text)
		}
	}
}

func TestItemsThatLeaveOneOutAreRefused(t *testing.T) {
	const head, item = "kind: List\nitems:\n", "- a: 1\n"
	guess := []document.Part{{Start: len(head), End: len(head + item)}}
	if newList(head+item, guess, "- ", "\n", 100) == nil || newList(head+item+item, guess, "- ", "\n", 100) != nil {
		t.Error("only the guess that has every item is right")
	}
}

// BenchmarkOneLineList should take the same time for each item, however many there are.
func BenchmarkOneLineList(b *testing.B) {
	item := `{"a": "` + strings.Repeat("x", 2000) + `"}`
	for _, count := range []int{500, 5000} {
		content := "[" + strings.Repeat(item+",", count-1) + item + "]"
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				text := &Text{Content: content}
				for _, part := range text.List(document.Part{End: len(content), Line: 1}, 1<<20).Items {
					_, err := text.DocumentsIn(part)
					testkit.Must(b, err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/item")
		})
	}
}
