package kcl_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/command/migrate/kcl"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/migration"
	"github.com/convgen/convgen/pkg/migration/manifest"
)

var (
	count = flag.Int("random", 100, "random programs to try")
	seed  = flag.Uint64("seed", 1, "their seed")
)

func catalog(t *testing.T) *migration.Catalog {
	t.Helper()
	const (
		same = "{region: str, zone: str, tier: str, "
		old  = same + "name: str, disk: [{size: num, kms: [{id: str}]}], rules: [{id: str, match: [{id: str}]}]}"
		next = same + "dbName: str, disk: {size: num, kms: {id: str}}, rules: [{id: str, match: {id: str}}]}"
	)
	dir := t.TempDir()
	c, err := migration.Open(migration.Sources{
		CRDs: []string{testkit.Write(t, dir, "crds.json", testkit.CRD(t, "DB",
			"{for: "+old+", init: {zone: str}, at: "+old+"}", "{for: "+next+", init: {}, at: "+next+"}")+"\n"+
			testkit.CRD(t, "Single", "{for: "+old+"}"))},
		Config: testkit.Write(t, dir, "convgen.yaml",
			"kinds:\n- {kind: DB.demo.convgen.dev, from: v1beta1, to: v1beta2, "+
				"rules: [{move: {from: name, to: dbName}}, {map: {path: tier, values: {basic: standard}}}]}\n"),
	})
	testkit.Must(t, err)
	return c
}

// maker writes a random program. Its variables and lambdas come first, and its changes to resources last.
type maker struct {
	*rand.Rand
	before, after string
	names         int
	// shared has the variables that hold a value for a field.
	shared map[string][]string
}

func (m *maker) oneOf(choices ...string) string { return choices[m.IntN(len(choices))] }

func (m *maker) name(prefix string) string {
	m.names++
	return fmt.Sprint(prefix, m.names)
}

func (m *maker) condition() string {
	return m.oneOf("oxr.a", "oxr.b", "not oxr.a", "oxr.a and oxr.b", "oxr.a or oxr.b",
		"ocds.db?.Resource?.status?.atProvider?.disk?[0]?.size")
}

func indented(text string) string { return "    " + strings.ReplaceAll(text, "\n", "\n    ") }

// brackets puts members on one line, or on their own with comments.
func (m *maker) brackets(open, closer string, members []string) string {
	isLong := func(member string) bool { return strings.Contains(member, "\n") && strings.HasPrefix(member, "if ") }
	if m.IntN(3) == 0 && !slices.ContainsFunc(members, isLong) {
		return open + strings.Join(members, ", ") + closer
	}
	comma := m.oneOf("", "", ",")
	for _, member := range members {
		open += "\n" + m.oneOf("", "", "", "    # "+m.name("note")+"\n") + indented(member) + comma +
			m.oneOf("", "", "", "  # "+m.name("note"))
	}
	return open + "\n" + closer
}

// indirect may give a value through a variable, a lambda or a conditional expression.
func (m *maker) indirect(field string, value func() string) string {
	name := m.name("_v")
	switch m.IntN(16) {
	case 0:
		text := value()
		m.before, m.shared[field] = m.before+name+" = "+text+"\n", append(m.shared[field], name)
	case 1:
		first, second := value(), value()
		m.before += name + " = " + first + "\nif " + m.condition() + ":\n" + indented(name+" = "+second) + "\n"
	case 2:
		text := value()
		m.before += name + " = lambda n {\n" + indented(text) + "\n}\n"
		return name + "(1)"
	case 3:
		return "(" + value() + " if " + m.condition() + " else " + value() + ")"
	case 4:
		m.before += name + " = lambda given { given }\n"
		return name + "(" + value() + ")"
	case 5, 6:
		if known := m.shared[field]; known != nil {
			return m.oneOf(known...)
		}
		fallthrough
	default:
		return value()
	}
	return name
}

func (m *maker) single(field string, item func() string) string {
	return m.indirect(field, func() string {
		switch m.IntN(14) {
		case 0:
			return "[]"
		case 1:
			return "[" + item() + " for n in oxr.once]"
		case 2:
			return "[\n" + indented("if "+m.condition()+":\n"+indented(item())) + "\n]"
		case 3:
			if field != "disk" {
				return m.oneOf("oxr.ids", "oxr.none or oxr.ids", "oxr.none or []", "[*oxr.ids]", "[oxr.ids[0]]")
			}
		}
		return m.brackets("[", "]", []string{m.indirect(field+" item", item)})
	})
}

func (m *maker) value(field string) string {
	switch field {
	case "disk":
		return m.single(field, func() string { return m.block("size", "kms") })
	case "kms", "match":
		return m.single(field, func() string { return m.block("id") })
	case "rules":
		return m.brackets("[", "]", []string{m.block("id", "match"), m.block("id", "match")})
	case "size":
		return m.oneOf("7", "oxr.size")
	case "tier":
		return m.indirect(field, func() string { return m.oneOf(`"basic"`, `'large'`) })
	}
	return m.oneOf(`"a"`, "oxr.text", `"x-${oxr.text}"`, `r"# [\]"`, "region")
}

func (m *maker) entry(field, value string) string {
	return m.oneOf(field+" = ", field+" = ", field+": ", `"`+field+`": `) + value
}

// block always has its first field.
func (m *maker) block(fields ...string) string {
	var entries, others []string
	for i, field := range fields {
		if i > 0 && m.IntN(3) == 0 {
			continue
		}
		entry := m.entry(field, m.value(field))
		switch m.IntN(12) {
		case 0, 1:
			if i > 0 || field == "zone" {
				entry = "if " + m.condition() + ":\n" + indented(entry)
			}
		case 2:
			entry = "if " + m.condition() + ":\n" + indented(entry) + "\nelse:\n" +
				indented(m.entry(field, m.value(field)))
		case 3:
			others = append(others, entry)
			continue
		}
		entries = append(entries, entry)
	}
	if others == nil {
		return m.brackets("{", "}", entries)
	}
	other := m.indirect(fields[0]+" part", func() string { return m.brackets("{", "}", others) })
	if m.IntN(2) == 0 {
		return "(" + other + " | " + m.brackets("{", "}", entries) + ")"
	}
	return m.brackets("{", "}", append([]string{"**" + other}, entries...))
}

func (m *maker) resource(name, kind string) string {
	blocks := [][2]string{{"forProvider", m.block("region", "name", "tier", "disk", "rules")}}
	if kind == "DB" && m.IntN(2) == 0 {
		blocks = slices.Insert(blocks, m.IntN(2), [2]string{"initProvider", m.block("zone")})
	}
	entries := xslices.Map(blocks, func(b [2]string) string { return "spec." + b[0] + " = " + b[1] })
	if m.IntN(3) > 0 {
		entries = []string{m.entry("spec", m.brackets("{", "}", xslices.Map(blocks, func(b [2]string) string {
			return m.entry(b[0], b[1])
		})))}
	}
	entries = append(entries, `metadata.name = "`+name+`"`)
	switch m.IntN(10) {
	case 0:
		m.after += "_" + name + ".spec.forProvider.disk = " + m.value("disk") + "\n"
	case 1:
		m.after += "_" + name + " = _" + name + " | {spec.forProvider: " + m.block("region", "name", "disk") + "}\n"
	case 2:
		m.after += "if oxr.a:\n" + indented("_"+name+" |= {spec.forProvider.rules = "+m.value("rules")+"}") + "\n"
	}
	if m.IntN(2) == 0 {
		return m.brackets("demov1beta1."+kind+" {", "}", entries)
	}
	return m.brackets("{", "}", append([]string{`apiVersion = "demo.convgen.dev/v1beta1"`, `kind = "` + kind + `"`},
		entries...))
}

func (m *maker) read() string {
	block := m.oneOf(`ocds["db"]?.Resource?.status?.atProvider`, "ocds.db?.Resource?.status?.atProvider",
		"_db.spec.forProvider")
	hold := func(value string) string {
		name := m.name("_r")
		switch m.IntN(5) {
		case 0:
			m.after += name + " = " + value + "\n"
			return name
		case 1:
			m.after += name + " = lambda x { x }\n"
			return name + "(" + value + ")"
		}
		return value
	}
	disk := hold(hold(block) + "?.disk")
	return m.oneOf(disk+"?[0]?.size", hold(disk+"?[0]")+"?.kms?[0]?.id", hold("("+disk+" or [])")+"?[0]?.size",
		hold(block)+"?.name",
		"("+disk+" or [{}])[0]?.size", "len("+disk+" or [])", "[d.size for d in "+disk+" or []]",
		`"${`+disk+`?[0]?.size}"`,
		disk+"[0].size if "+disk+" else 0", "[r.match?[0]?.id or 0 for r in "+block+"?.rules or []]",
		disk+"?[0] == None",
		disk+"?[0]?.kms or None", disk+" or None", "[r?.spec?.forProvider?.disk?[0]?.size or 0 for r in [_db, _other]]")
}

func (m *maker) program() string {
	body := "_db = " + m.resource("db", "DB") + "\n_other = " + m.resource("other", m.oneOf("DB", "Single")) + "\n"
	status := "{a = " + m.read() + "}"
	text := "import models.dev.convgen.demo.v1beta1 as demov1beta1\n" +
		"oxr = option(\"params\").oxr\nocds = option(\"params\").ocds\n" +
		"region = \"global\"\n" + m.before + body + m.after + "items = [_db, _other, {status = " + status + "}]\n"
	if m.IntN(8) == 0 {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

func params(t *testing.T, variant int, atProvider string) *jsontree.Node {
	t.Helper()
	observed := `"db": {"Resource": {"status": {"atProvider": ` + atProvider + `}}}`
	switch variant {
	case 0:
		observed = ""
	case 1:
		observed = `"db": {"Resource": {"status": {"atProvider": {"region": "r"}}}}`
	}
	value, err := jsontree.Parse(fmt.Sprintf(`{
		"oxr": {"a": %t, "b": %t, "once": [1], "ids": [{"id": "i"}], "size": 3, "text": "t"},
		"ocds": {%s}}`, variant&1 > 0, variant&2 > 0, observed))
	testkit.Must(t, err)
	return value
}

// What a rewritten program makes is the conversion of what it made, or the program stays and has a finding.
func TestRandomPrograms(t *testing.T) {
	c, dir, rewritten := catalog(t), t.TempDir(), 0
	t.Setenv("PATH", dir)
	migrate := func(name, text string) manifest.File {
		result, err := manifest.Migrate(c, []string{testkit.Write(t, dir, name, text)}, manifest.Options{})
		testkit.Must(t, err)
		return result.Files[0]
	}
	reasons, cause := map[string]int{}, regexp.MustCompile(`(?:[^;]*, and |[^;]*since )?([^;]*)`)
	for i := range *count {
		m := &maker{Rand: rand.New(rand.NewPCG(*seed, uint64(i))), shared: map[string][]string{}}
		old := m.program()
		file := migrate("main.k", old)
		if !file.Changes() {
			at := slices.IndexFunc(file.Findings, func(n manifest.Note) bool {
				return !strings.Contains(n.Message, "cannot rewrite")
			})
			if at < 0 {
				t.Fatalf("program %d stays without a reason: %v\n%s", i, file.Findings, old)
			}
			reasons[regexp.MustCompile(`\d+`).ReplaceAllString(cause.FindStringSubmatch(file.Findings[at].Message)[1],
				"")]++
			continue
		}
		rewritten++
		next := string(file.After)
		if again := migrate("main.k", next); len(file.Findings) > 0 || again.Changes() ||
			len(again.Findings)+len(again.Warnings) > 0 {
			t.Fatalf("program %d is not done: %v %v %v\n%s", i, file.Findings, again.Findings, again.Warnings, next)
		}
		for variant := range 4 {
			before, err := kcl.Evaluate(old, params(t, variant,
				`{"name": "n", "disk": [{"size": 5, "kms": [{"id": "k"}]}], "rules": [{"match": [{"id": "m"}]}]}`))
			testkit.Must(t, err)
			after, err := kcl.Evaluate(next, params(t, variant,
				`{"dbName": "n", "disk": {"size": 5, "kms": {"id": "k"}}, "rules": [{"match": {"id": "m"}}]}`))
			if err != nil {
				t.Fatalf("program %d fails: %v\n%s\n%s", i, err, old, file.Diff())
			}
			want, err := jsontree.Parse(string(migrate("items.json", before.String()).After))
			testkit.Must(t, err)
			if path, differs := declaration.Difference(nil, want, after); differs {
				t.Fatalf("program %d, variant %d: %s is %s, not %s\n%s\n%s", i, variant, path, path.In(after),
					path.In(want), old, file.Diff())
			}
		}
	}
	if t.Logf("%d of %d are rewritten; the others: %v", rewritten, *count, reasons); rewritten < *count/3 {
		t.Error("too few are rewritten")
	}
}
