package config

import (
	"go/token"
	"maps"
	"slices"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/file/strictyaml"
	"github.com/convgen/convgen/internal/format/step"
)

// Load reads a file. No file, "", is an empty config.
func Load(file string) (*Config, error) {
	if file == "" {
		return new(Config), nil
	}
	content, err := document.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return Parse(file, content)
}

// Parse reads a config, and reports all of its mistakes at once.
func Parse(file string, content []byte) (*Config, error) {
	c := new(Config)
	err := strictyaml.Read(file, content, func(root strictyaml.Value) {
		root.Fields(strictyaml.Keys{
			"packagingAddsConversion": func(v strictyaml.Value) { c.PackagingAddsConversion = v.Bool() },
			"typed": func(v strictyaml.Value) {
				c.Typed = []Pattern{}
				strictyaml.AppendTo(&c.Typed, readPattern)(v)
			},
			"replaceable": strictyaml.AppendTo(&c.Replaceable, readPattern),
			"kinds":       strictyaml.AppendTo(&c.Kinds, readEntry),
			"accept":      strictyaml.AppendTo(&c.Accept, readAccept),
			"severity":    func(v strictyaml.Value) { c.Severities = append(c.Severities, readSeverities(v)...) },
		})
	})
	return c, err
}

func readPattern(v strictyaml.Value) Pattern {
	return Pattern{At: v.Position(), Text: v.Text()}
}

func readEntry(v strictyaml.Value) (entry Entry) {
	v.Fields(strictyaml.Keys{
		"kind":      func(v strictyaml.Value) { entry.Kind = readPattern(v) },
		"from":      strictyaml.Into(&entry.From),
		"to":        strictyaml.Into(&entry.To),
		"rules":     strictyaml.AppendTo(&entry.Rules, readRule),
		"versions":  func(v strictyaml.Value) { entry.Versions = readVersions(v) },
		"immutable": func(v strictyaml.Value) { entry.Immutable = readCorrections(v) },
	}, "kind")
	isForPair := entry.Immutable == nil && entry.Versions == nil || entry.Rules != nil || entry.From+entry.To != ""
	if isForPair && (entry.From == "" || entry.To == "") {
		v.Fail(`rules need the keys "from" and "to"; add them`)
	}
	return entry
}

func readVersions(v strictyaml.Value) []string {
	versions := []string{}
	v.Items(func(item strictyaml.Value) {
		name := item.Text()
		if slices.Contains(versions, name) {
			item.Fail("%s is listed twice; keep one", name)
		}
		versions = append(versions, name)
	})
	if len(versions) < 2 {
		v.Fail("an order needs two versions or more; list them, the oldest first")
	}
	return versions
}

func readRule(v strictyaml.Value) *Rule {
	rule := &Rule{At: v.Position()}
	readers := strictyaml.Keys{
		"move": func(v strictyaml.Value) {
			rule.Move = new(Move)
			v.Fields(strictyaml.Keys{"from": intoPath(&rule.Move.From), "to": intoPath(&rule.Move.To)}, "from", "to")
		},
		"map": func(v strictyaml.Value) {
			rule.Map = new(Map)
			keys := strictyaml.Keys{"path": intoPath(&rule.Map.Path), "values": intoTable(&rule.Map.Values)}
			v.Fields(keys, "path", "values")
		},
		"drop": intoPath(&rule.Drop),
		"externalName": func(v strictyaml.Value) {
			rule.ExternalName = new(ExternalName)
			v.Fields(strictyaml.Keys{
				"template": strictyaml.Into(&rule.ExternalName.Template),
				"samples":  strictyaml.AppendTo(&rule.ExternalName.Samples, strictyaml.Value.Text),
			}, "template", "samples")
		},
		"hook": func(v strictyaml.Value) {
			rule.Hook = v.Text()
			if !token.IsIdentifier(rule.Hook) {
				v.Fail("%q cannot name a Go function; use letters and digits", rule.Hook)
			}
		},
	}
	names := "move, map, drop, hook"
	for _, name := range slices.Sorted(maps.Keys(step.Rules)) {
		names += ", " + name
		readers[name] = func(v strictyaml.Value) { rule.Step = readStep(v, name) }
	}
	count := v.Fields(readers)
	if count != 1 {
		v.Fail("a rule is exactly one of %s and externalName; give each its own dash", names)
	}
	return rule
}

func intoPath(text *string) func(strictyaml.Value) {
	return func(v strictyaml.Value) { *text = v.Path() }
}

func intoPaths(paths *[]Path) func(strictyaml.Value) {
	return func(v strictyaml.Value) {
		*paths = []Path{}
		v.Items(func(item strictyaml.Value) { *paths = append(*paths, Path{item.Position(), item.Path()}) })
	}
}

func intoTable(table *Table) func(strictyaml.Value) {
	return func(v strictyaml.Value) {
		v.Pairs(func(key, value strictyaml.Value) { *table = append(*table, Row{key.Text(), value.Text()}) })
		if len(*table) == 0 {
			v.Fail("the table is empty; write it like {old: new}")
		}
	}
}
