package config

import (
	"encoding/json"
	"slices"

	"github.com/convgen/convgen/internal/file/strictyaml"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Step is a rule that computes fields from others. The plan's step of that name does the work.
type Step struct {
	Name string
	// From and To are paths. For a rule in place they are the same.
	From, To []string
	// Settings are the step's other fields, as a plan spells them.
	Settings map[string]json.RawMessage

	written map[string]json.RawMessage
}

// stepReader keeps what a rule says of its fields until all keys are read.
type stepReader struct {
	*Step
	path, in, discriminator string
	// fields are the names in a cel rule's down and up, if those have an expression for each.
	fields [2][]string
	blocks int
}

func readStep(v strictyaml.Value, name string) *Step {
	r := stepReader{Step: &Step{Name: name, Settings: map[string]json.RawMessage{}, written: map[string]json.RawMessage{}}}
	spelling, readers := step.Rules[name], strictyaml.Keys{}
	for _, key := range slices.Concat(spelling.Keys, spelling.Optional) {
		readers[key] = func(v strictyaml.Value) { r.written[key] = r.read(key, v).Append(nil) }
	}
	v.Fields(readers, spelling.Keys...)
	missing := slices.ContainsFunc(spelling.Keys, func(key string) bool { return r.written[key] == nil })
	if problem := r.place(); problem != "" && !missing {
		v.Fail("%s", problem)
	}
	return r.Step
}

// read returns the value as the rule is written back.
func (r *stepReader) read(key string, v strictyaml.Value) *jsontree.Node {
	switch {
	case key == "from":
		return readPaths(v, &r.From)
	case key == "to":
		return readPaths(v, &r.To)
	case key == "path":
		r.path = v.Path()
	case key == "in":
		r.in = v.Path()
	case key == "discriminator":
		r.discriminator = v.Text()
	case key == "up" || key == "down":
		return r.readExpressions(key, v)
	case r.Name == "default":
		value := v.JSON()
		r.Settings[key] = value.Append(nil)
		return value
	default:
		r.Settings[key] = jsontree.NewString(v.Text()).Append(nil)
	}
	return jsontree.NewString(v.Text())
}

func readPaths(v strictyaml.Value, paths *[]string) *jsontree.Node {
	if !v.IsList() {
		*paths = []string{v.Path()}
		return jsontree.NewString(v.Text())
	}
	v.Items(func(item strictyaml.Value) {
		if slices.Contains(*paths, item.Path()) {
			item.Fail("%s is listed twice; keep one", item.Text())
		}
		*paths = append(*paths, item.Text())
	})
	return jsontree.NewStrings(*paths)
}

func (r *stepReader) readExpressions(key string, v strictyaml.Value) *jsontree.Node {
	if !v.IsMapping() {
		r.Settings[key] = jsontree.NewStrings([]string{v.Text()}).Append(nil)
		return jsontree.NewString(v.Text())
	}
	written, texts, fields := jsontree.NewObject(), jsontree.NewArray(), &r.fields[1]
	if key == "down" {
		fields = &r.fields[0]
	}
	v.Pairs(func(name, expression strictyaml.Value) {
		*fields = append(*fields, name.Text())
		texts.Push(jsontree.NewString(expression.Text()))
		written.Set(name.Text(), jsontree.NewString(expression.Text()))
	})
	r.Settings[key], r.Settings["block"] = texts.Append(nil), json.RawMessage("true")
	r.blocks++
	return written
}

// place sets From and To, or says why it cannot.
func (r *stepReader) place() (problem string) {
	moves := r.From != nil || r.To != nil
	switch {
	case r.blocks == 1 || r.blocks == 0 && r.in != "" || r.blocks == 2 && (moves || r.path != ""):
		return "with in, both up and down have an expression for each field; with path, or from and to, each is one"
	case r.blocks == 2:
		for _, name := range r.fields[0] {
			r.From = append(r.From, fieldpath.Join(r.in, name))
		}
		for _, name := range r.fields[1] {
			r.To = append(r.To, fieldpath.Join(r.in, name))
		}
		if r.From == nil && r.To == nil {
			return "up and down are both empty; add a field's expression"
		}
	case r.path != "" && !moves:
		r.From, r.To = []string{r.path}, []string{r.path}
	case r.path != "" || r.From == nil || r.To == nil:
		return `the rule needs either "path", or "from" and "to"`
	case r.Name == "union" && len(r.To) > 1:
		return "a union gives one field; name that in to"
	case r.discriminator != "":
		to, _ := fieldpath.Parse(r.To[0]) // a mistake in it is reported
		if len(to) > 0 && to[len(to)-1].Name == r.discriminator {
			return "the discriminator is a field beside the union; give it another name than to"
		}
		r.To = append(r.To, to[:max(len(to)-1, 0)].Child(r.discriminator).String())
	}
	return ""
}
