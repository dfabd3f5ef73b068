package gotemplating

import (
	"maps"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// call is a command with the values of its arguments. The last may come from the command before it.
type call struct {
	*parse.CommandNode
	pipe   *parse.PipeNode
	values []values
}

// asks are the functions whose result is the same for both versions of a resource, and no part of it.
var asks = []string{
	"not", "empty", "all", "any", "len", "kindIs", "kindOf", "typeIs", "typeIsLike", "typeOf", "getResourceCondition",
	"getCompositeResource", "getComposedConnectionDetails", "getCredentialData", "getExtraResources",
	"getExtraResourcesFromContext",
}

func (f *follower) call(name string, c call) values {
	if rest, ok := strings.CutPrefix(name, "must"); ok && rest != "" {
		name = strings.ToLower(rest[:1]) + rest[1:]
	}
	for _, follow := range []func(string, call) (values, bool){f.selects, f.makes, f.passes} {
		if result, isKnown := follow(name, c); isKnown {
			return result
		}
	}
	arguments := union(c.values...)
	switch {
	case slices.Contains(asks, name):
		return anything
	case name == "include" && len(c.values) == 2:
		for _, key := range c.values[0] {
			names := []string{key.segment().Name}
			if names[0] == "" {
				names = slices.Collect(maps.Keys(f.trees))
			}
			for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == rootName }) {
				f.include(name, c.values[1])
			}
		}
		return anyScalar
	case name == "eq" || name == "ne": // a block can only be compared with nil
		arguments = slices.DeleteFunc(arguments, func(v *value) bool { return !v.isVersion() })
	case name == "keys":
		arguments = slices.DeleteFunc(arguments, func(v *value) bool { return len(v.path) < resourceDepth })
	}
	f.escape(arguments, c, "goes to "+name)
	return anything
}

// selects takes the functions that give a part of a value.
func (f *follower) selects(name string, c call) (result values, isKnown bool) {
	count, plain := len(c.values), access{at: int(c.Pos), by: name}
	switch {
	case count == 0:
		return nil, false
	case name == "index":
		result = c.values[0]
		for i, key := range c.values[1:] {
			result = f.step(result, key, f.indexing(c, i+2))
		}
	case name == "get" && count == 2:
		result = union(f.step(c.values[0], c.values[1], f.whole(c, name)), anyScalar)
	case name == "dig" && count > 2:
		result, plain.mayGive = c.values[count-1], c.values[count-2]
		for _, key := range c.values[:count-3] {
			result = f.step(result, key, plain)
		}
		last := f.whole(c, name)
		last.mayGive = plain.mayGive
		result = union(f.step(result, c.values[count-3], last), last.mayGive)
	case name == "hasKey" && count == 2:
		f.step(c.values[0], c.values[1], plain)
		result = anyScalar
	case name == "first" || name == "last":
		result = f.step(c.values[0], anything, plain)
	case name == "getComposedResource" && count == 2:
		result = c.values[0]
		for _, key := range []values{f.name("observed"), f.name("resources"), c.values[1], f.name("resource")} {
			result = f.step(result, key, plain)
		}
	default:
		return nil, false
	}
	return result, true
}

// makes takes those that give a new dict or list.
func (f *follower) makes(name string, c call) (result values, isKnown bool) {
	own, plain := f.madeBy(c.Args[0]), access{at: int(c.Pos), by: name}
	switch own.isList = name != "dict" && name != "pick"; {
	case name == "dict":
		for i := 0; i+1 < len(c.values); i += 2 {
			f.set(own, c.values[i], c.values[i+1])
		}
	case name == "list" || name == "tuple":
		f.add(&own.others, union(c.values...))
	case len(c.values) == 0:
		return nil, false
	case name == "pick":
		for _, key := range c.values[1:] {
			f.set(own, key, f.step(c.values[0], key, plain))
		}
	case name == "pluck":
		f.add(&own.others, f.step(union(c.values[1:]...), c.values[0], plain))
	case name == "values":
		f.add(&own.others, f.step(c.values[0], anything, plain))
	case name == "chunk":
		f.add(&own.others, c.values[len(c.values)-1])
	case name == "append" || name == "push" || name == "prepend":
		f.add(&own.others, union(f.step(c.values[0], anything, plain), union(c.values[1:]...)))
	default:
		return nil, false
	}
	return values{own}, true
}

// passes takes those that give an argument, or one like it.
func (f *follower) passes(name string, c call) (result values, isKnown bool) {
	if len(c.values) == 0 {
		return nil, false
	}
	first, rest := c.values[0], c.values[1:]
	switch name {
	case "default", "coalesce", "or", "concat":
		return union(c.values...), true
	case "and": // any other is empty
		return union(c.values[len(rest)], anyScalar), true
	case "ternary":
		return union(c.values[:len(rest)]...), true
	case "deepCopy", "omit", "unset", "compact", "uniq", "reverse", "rest", "initial", "slice", "without":
		return first, true
	case "set", "merge", "mergeOverwrite":
		for _, target := range first {
			switch {
			case target.form == scalar:
			case target.form != made:
				f.escape(union(rest...), c, "goes to "+name)
			case name != "set":
				f.add(&target.merged, union(rest...))
			case len(rest) == 2:
				f.set(target, rest[0], rest[1])
			}
		}
		return first, true
	}
	return nil, false
}

// whole returns the access that a call is, with the commands before it.
func (f *follower) whole(c call, name string) access {
	start := f.spanOf(c.pipe.Cmds[0].Args[0]).start
	return access{at: int(c.Pos), by: name, span: span{start, f.spanOf(c.Args[len(c.Args)-1]).end}}
}

// indexing returns the access that index makes with one of its arguments.
func (f *follower) indexing(c call, argument int) access {
	if argument == len(c.Args) {
		return f.whole(c, "index")
	}
	key := span{f.spanOf(c.Args[argument-1]).end, f.spanOf(c.Args[argument]).end}
	return access{
		at: key.start, by: "index", span: span{f.spanOf(c.Args[0]).start, key.end}, key: key,
		goesOn: argument < len(c.values),
	}
}

func (v *value) isVersion() bool {
	return v.form == request && len(v.path) > resourceDepth && v.path[resourceDepth] == fieldpath.Of("apiVersion")[0]
}
