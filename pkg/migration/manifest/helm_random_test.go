package manifest

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

var (
	charts        = flag.Int("templates", 200, "random Helm templates to try")
	chartSeed     = flag.Uint64("template-seed", 1, "their seed")
	firstTemplate = regexp.MustCompile(`templates/\w+\.yaml`)
	commentText   = regexp.MustCompile(`note \d+`)
)

// chartMaker writes random templates, and random values for them.
type chartMaker struct {
	*rand.Rand
	// values has the type of each, which is nil for a condition.
	values map[string]*schema.Node
	// taken are the fields that the other of forProvider and initProvider has.
	taken       []string
	step, marks int
	defines     string
}

func (g *chartMaker) value(of *schema.Node) string {
	name := fmt.Sprint("v", len(g.values))
	g.values[name] = of
	return "$.Values." + name
}

func (g *chartMaker) oneOf(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *chartMaker) template(name string, spec *schema.Node) string {
	g.step, g.defines, g.taken = 2+2*g.IntN(2), "", nil
	pad := strings.Repeat(" ", g.step)
	blocks := []string{"initProvider", "forProvider"}
	var parts []string
	for _, block := range blocks {
		text := pad + block + ":\n" + strings.Repeat(pad, 2) + "a: x\n"
		if block == "initProvider" && g.IntN(2) == 0 {
			text = pad + block + ":" + g.comment() + "\n" + strings.Repeat(pad, 2) +
				"zone: " + g.scalar(spec.Field(block).Field("zone")) + "\n"
			g.taken = append(g.taken, "zone")
		}
		text += g.fields(spec.Field(block), 2*g.step, block)
		if block == "initProvider" {
			text = g.condition(text, "", g.step)
		}
		parts = append(parts, text)
	}
	g.Shuffle(2, func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
	text := "apiVersion: " + g.oneOf("demo.convgen.dev/v1beta1", `"demo.convgen.dev/v1beta1" # note 0`) +
		"\nkind: DB\nmetadata:\n" + pad + "name: " + name + "\nspec:\n" + strings.Join(parts, "")
	text = g.defines + g.oneOf(text, "---\n"+text, "{{- range list 1 }}\n---\n"+text+"{{- end }}\n",
		"{{- if true -}}\n"+text+"{{- end -}}\n")
	if g.IntN(8) == 0 {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

func (g *chartMaker) comment() string {
	g.marks++
	return g.oneOf("", "", "", fmt.Sprintf(" # note %d", g.marks))
}

// condition may put lines into an if or a with, with other lines in its else.
func (g *chartMaker) condition(text, other string, column int) string {
	if g.IntN(3) > 0 {
		return text
	}
	pad, open := g.oneOf("", strings.Repeat(" ", column)), g.oneOf("{{- ", "{{- ", "{{ ")
	keyword := g.oneOf("if ", "with ")
	closing := " }}\n"
	if pad != "" && open == "{{ " && g.IntN(2) == 0 && !strings.Contains(text+other, "{{- /*") {
		closing = " -}}\n" // the first line takes the action's indentation
	}
	if other != "" {
		other = pad + open + g.oneOf("else", "else "+keyword+g.value(nil)) + closing + other
	}
	return pad + open + keyword + g.value(nil) + closing + text + other + pad + open + "end }}\n"
}

// fields writes some of a block's. Those of initProvider are not in forProvider too, apart from a block's others.
func (g *chartMaker) fields(block *schema.Node, column int, within string) (text string) {
	names := block.Names()
	g.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	for _, name := range names {
		key := strings.TrimPrefix(strings.TrimPrefix(within+"."+name, "initProvider."), "forProvider.")
		if name == "a" || slices.Contains(g.taken, key) || g.IntN(2) == 0 {
			continue
		}
		isInit := strings.HasPrefix(within, "init")
		if (name == "pool" || isInit && name == "disk") && g.IntN(2) == 0 { // many of these are rightly refused
			continue
		}
		if isInit && key != "disk" {
			g.taken = append(g.taken, key)
		} else if isInit {
			g.taken = append(g.taken, "literal disk")
		}
		write := func() string { return g.field(name, block.Field(name), column, within+"."+name) }
		other := ""
		if g.IntN(3) == 0 && !isInit {
			other = write()
		}
		text += g.condition(write(), other, column)
	}
	return text
}

func (g *chartMaker) scalar(of *schema.Node) string {
	if of.Type == shape.String {
		return g.oneOf("word", `"a: b"`, "{{ "+g.value(of)+" }}", "{{ "+g.value(of)+" | quote }}",
			`"x-{{ `+g.value(of)+` }}"`)
	}
	return g.oneOf("7", "{{ "+g.value(of)+" }}")
}

func (g *chartMaker) field(name string, of *schema.Node, column int, path string) string {
	pad, deeper := strings.Repeat(" ", column), column+g.step
	g.marks++
	head := g.oneOf("", "", "", fmt.Sprintf("%s# note %d\n", pad, g.marks),
		fmt.Sprintf("%s{{- /* note %d */}}\n", pad, g.marks)) + pad + name + ":"
	isShared := name == "disk" && slices.Contains(g.taken, "literal disk")
	switch form := g.IntN(8); {
	case of.IsScalar() && form == 0 && of.Type == shape.String:
		return head + " |\n" + pad + "  # text\n" + pad + "  {{ " + g.value(of) + " }}\n"
	case of.IsScalar():
		return head + " " + g.scalar(of) + g.comment() + "\n"
	case isShared:
	case form == 0:
		return head + " {{ toJson " + g.value(of) + " }}" + g.comment() + "\n"
	case form == 1:
		return head + fmt.Sprintf(" {{- %s | toYaml | nindent %d }}\n", g.value(of), deeper)
	case form == 2 || of.IsMap():
		return head + g.comment() + fmt.Sprintf(
			g.oneOf("\n"+pad+"  {{- toYaml %s | nindent %d }}\n", "\n{{ toYaml %s | indent %d }}\n"),
			g.value(of), deeper)
	case form == 3:
		define := fmt.Sprint("d", len(g.values))
		g.defines += fmt.Sprintf("{{- define %q -}}\n{{ toYaml . }}\n{{- end }}\n", define)
		return head + fmt.Sprintf("\n%s  {{- include %q %s | nindent %d }}\n", pad, define, g.value(of), deeper)
	}
	if g.IntN(5) == 0 {
		return head + " " + g.flow(of, path) + g.comment() + "\n"
	}
	head += g.comment() + "\n"
	if !of.IsList() {
		return head + g.block(of, deeper, path)
	}
	column += g.step * g.IntN(2)
	item := func() string {
		if of.Items.IsScalar() {
			return strings.Repeat(" ", column) + "- " + g.scalar(of.Items) + "\n"
		}
		text := g.block(of.Items, column+2, path)
		return text[:column] + g.oneOf("- ", "- ", "-\n"+strings.Repeat(" ", column+2)) + text[column+2:]
	}
	switch g.IntN(4) {
	case 0:
		numbers := &schema.Node{Type: shape.List, Items: schema.FromShape(&shape.Shape{Type: shape.Int})}
		return head + pad + "{{- range " + g.value(numbers) + " }}\n" + item() + pad + "{{- end }}\n"
	case 1:
		if !isShared {
			return head + g.condition(item(), item(), column)
		}
	}
	return head + item()
}

// first returns a field that a block always has.
func (g *chartMaker) first(of *schema.Node, path string) string {
	switch path {
	case "initProvider.disk":
		return "type"
	case "forProvider.disk":
		return "size"
	}
	return of.Names()[0]
}

func (g *chartMaker) block(of *schema.Node, column int, path string) string {
	first := g.first(of, path)
	rest := *of
	rest.Fields = maps.Clone(of.Fields)
	delete(rest.Fields, first)
	if path == "initProvider.disk" {
		g.taken = append(g.taken, "disk.type")
	}
	return strings.Repeat(" ", column) + first + ": " + g.scalar(of.Field(first)) + g.comment() + "\n" +
		g.fields(&rest, column, path)
}

func (g *chartMaker) flow(of *schema.Node, path string) string {
	switch {
	case of.IsList():
		return "[" + g.flow(of.Items, path) + "]"
	case of.IsObject():
		first := g.first(of, path)
		if path == "initProvider.disk" {
			g.taken = append(g.taken, "disk.type")
		}
		return "{ " + first + ": " + g.flow(of.Field(first), "") + " }"
	}
	return g.scalar(of)
}

// valuesFile has every condition false for the first number, and true for the second.
func (g *chartMaker) valuesFile(number int) string {
	var of func(n *schema.Node) *jsontree.Node
	of = func(n *schema.Node) *jsontree.Node {
		switch {
		case n == nil:
			return jsontree.NewBool(number == 1 || number > 1 && g.IntN(2) == 0)
		case n.IsList() && n.Items.Type == shape.Int:
			return jsontree.NewArray(jsontree.NewInt(1))
		case n.IsList():
			return jsontree.NewArray(of(n.Items))
		case n.IsObject():
			block, names := jsontree.NewObject(), n.Names()
			if n.IsMap() {
				names = []string{"key"}
			}
			for i, name := range names {
				if i == 0 || g.IntN(3) > 0 {
					block.Set(name, of(n.Member(name)))
				}
			}
			return block
		case n.Type == shape.String:
			return jsontree.NewString(fmt.Sprint("text", g.IntN(100)))
		}
		return jsontree.NewInt(1 + g.IntN(100))
	}
	values := jsontree.NewObject()
	for _, name := range slices.Sorted(maps.Keys(g.values)) {
		values.Set(name, of(g.values[name]))
	}
	return values.String()
}
