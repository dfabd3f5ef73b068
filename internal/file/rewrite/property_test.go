package rewrite

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// author writes random YAML in all the styles that people use.
type author struct {
	*rand.Rand
	count             int
	anchors, mappings []string
}

func (a *author) pick(choices ...string) string { return choices[a.IntN(len(choices))] }

func (a *author) next(prefix string) string {
	a.count++
	return fmt.Sprint(prefix, a.count)
}

func (a *author) sometimes(text string) string { return a.pick(text, "", "", "", "") }

func (a *author) endOfLine() string { return a.sometimes(a.next("  # c")) + "\n" }

func (a *author) above(indent string) string {
	return a.sometimes("\n") + a.sometimes(a.pick(indent, indent, "")+a.next("# c")+"\n")
}

func (a *author) flow(depth int, indent string) string {
	if depth == 0 || a.IntN(2) == 0 {
		if len(a.anchors) > 0 && a.IntN(8) == 0 {
			return "*" + a.pick(a.anchors...) + " "
		}
		return a.pick("x", "two words", "1", "0x1F", "yes", "null", `"q # \" "`, "'it''s'", "é", "!!str 5", "a#b")
	}
	brackets, spread := a.pick("{}", "[]"), a.IntN(3) == 0
	text := brackets[:1]
	for left := a.IntN(4); left > 0; left-- {
		if spread {
			text += a.endOfLine() + indent + "  "
		}
		if brackets == "{}" {
			text += a.next("k") + ": "
		}
		text += a.flow(depth-1, indent+"  ")
		if left > 1 || a.IntN(5) == 0 {
			text += ", "
		}
	}
	if spread {
		text += a.endOfLine() + indent + " "
	}
	return text + brackets[1:]
}

// value writes what follows a key or a dash at an indentation.
func (a *author) value(depth int, indent string, isItem bool) (text string) {
	inner, choice := indent+a.pick("  ", "  ", "    "), a.IntN(10)
	if depth > 0 && choice < 6 {
		if isItem && a.IntN(4) > 0 {
			return " " + strings.TrimLeft(a.block(depth-1, indent+"  ", choice < 1, false), " ")
		}
		if choice < 2 && !isItem && a.IntN(2) == 0 {
			inner = indent
		}
		anchor := a.sometimes(a.next("a"))
		text = a.endOfLine() + a.block(depth-1, inner, choice < 2, true)
		if anchor != "" {
			text, a.anchors = " &"+anchor+text, append(a.anchors, anchor)
			if choice >= 2 {
				a.mappings = append(a.mappings, anchor)
			}
		}
		return text
	}
	switch a.IntN(10) {
	case 0:
		return " " + a.pick("|", "|-", ">", "|+") + a.endOfLine() + inner + "one # no comment\n\n" + inner + "  two\n"
	case 1:
		return a.pick(" folded", "\n"+inner+"folded") + "\n" + inner + "text, [more]" + a.endOfLine()
	case 2:
		return a.endOfLine()
	}
	return " " + a.flow(depth, indent) + a.endOfLine()
}

func (a *author) block(depth int, indent string, isList, startsALine bool) (text string) {
	if !isList && len(a.mappings) > 0 && a.IntN(4) == 0 {
		text = indent + "<<: *" + a.pick(a.mappings...) + a.endOfLine()
	}
	for range 1 + a.IntN(3) {
		if startsALine || text != "" {
			text += a.above(indent)
		}
		key := "-"
		if !isList {
			key = a.next("k") + ":"
		}
		text += indent + key + a.value(depth, indent, isList)
	}
	return text + a.sometimes(indent+a.next("# c")+"\n")
}

type member struct {
	path   fieldpath.Path
	parent *jsontree.Node
}

func members(value *jsontree.Node, path fieldpath.Path) (found []member) {
	for name, inner := range value.Members() {
		found = append(append(found, member{path.Child(name), value}), members(inner, path.Child(name))...)
	}
	for i, item := range value.Items() {
		found = append(found, members(item, path.With(fieldpath.Segment{Kind: fieldpath.Index, Index: i}))...)
	}
	return found
}

// change does to a value one of the things that conversions do.
func change(random *rand.Rand, value *jsontree.Node) Origins {
	all := members(value, nil)
	source, target := all[random.IntN(len(all))], all[random.IntN(len(all))]
	name := source.path[len(source.path)-1].Name
	moved := source.parent.Member(name)
	switch random.IntN(6) {
	case 0:
		source.parent.Set(name, nil)
	case 1:
		source.parent.Set(name, jsontree.NewArray(moved))
	case 2:
		source.parent.Set(name, moved.Item(0))
	case 3:
		source.parent.Set(name, jsontree.NewString("new: text"))
	default:
		if !fieldpath.Within(target.path.String(), source.path.String()) {
			source.parent.Set(name, nil)
			target.parent.Set("moved", moved)
			return Origins{target.path[:len(target.path)-1].Child("moved").String(): source.path}
		}
	}
	return nil
}

// Rewrite checks its result's meaning and comments, so what is left to show is that it never has to refuse.
func TestRandomChangesToRandomText(t *testing.T) {
	for seed := range uint64(1500) {
		a := &author{Rand: rand.New(rand.NewPCG(seed, 1))}
		text := "top: 1\n" + a.block(3, "", false, true)
		if seed%3 == 0 {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		_, documents := documentsOf(t, text)
		d := documents[0]

		// An origin makes the printer take apart all that is around it.
		everywhere := Origins{}
		for _, m := range members(d.Value, nil) {
			everywhere[m.path.Child("absent").String()] = m.path.Child("absent")
		}
		same, err := d.Rewrite(d.Value, everywhere)
		if err != nil || strings.Join(strings.Fields(same), "") != strings.Join(strings.Fields(text), "") {
			t.Fatalf("seed %d: no change gave %v\n%s\n=>\n%s", seed, err, text, same)
		}
		want := d.Value.Clone()
		origins := change(a.Rand, want)
		if _, err := d.Rewrite(want, origins); err != nil {
			p := printer{newline: d.newline}
			t.Fatalf("seed %d: %v\n%s\n=>\n%s\nwant %s",
				seed, err, text, p.document(d.syntax, newDraft(d.syntax, want, origins)), want)
		}
	}
}

func FuzzRewrite(f *testing.F) {
	for i, text := range strings.Split(testkit.Read(f, "testdata", "cases.txt"), "=>\n") {
		text, _, _ = strings.Cut(text, "=== ")
		f.Add(text, uint64(i))
	}
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		file, err := Decode("test.yaml", []byte(text))
		if err != nil {
			return
		}
		documents, _ := file.Documents()
		for _, d := range documents {
			if want := d.Value.Clone(); len(members(want, nil)) > 0 {
				origins := change(rand.New(rand.NewPCG(seed, 1)), want)
				if got, err := d.Rewrite(want, origins); err == nil && !jsontree.Equal(read(got), want) {
					t.Errorf("%q does not mean %s", got, want)
				}
			}
		}
	})
}
