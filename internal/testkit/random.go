package testkit

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
)

type block = map[string]Outline

// RandomKind returns a CRD whose two or three versions differ in every way that
// convgen knows, and the entries of convgen.yaml for it.
func RandomKind(kind string, seed uint64) (crd, entries string) {
	r := &randomKind{Rand: rand.New(rand.NewPCG(seed, 1))}
	parameters := r.block(3)
	versions := []block{{"for": parameters, "init": copyOf(parameters), "at": copyOf(parameters)}}
	for hop := range 1 + r.IntN(2) {
		next := copyOf(versions[hop])
		blocks := make([]block, 3)
		for i, name := range []string{"for", "init", "at"} {
			blocks[i], _ = next[name].(block)
		}
		r.rules, r.withRules = nil, r.chance(0.5)
		r.change(blocks, "", true)
		if len(blocks[1]) == 0 && r.chance(0.5) {
			delete(next, "init")
		}
		if r.chance(0.25) {
			r.shortenName(blocks)
		}
		if hop == 0 && r.chance(0.25) {
			r.changePolicies(versions[0], next)
		}
		versions = append(versions, next)
		if r.rules != nil {
			entries += fmt.Sprintf("- {kind: %s.%s, from: v1beta%d, to: v1beta%d, rules: [%s]}\n",
				kind, Group, hop+1, hop+2, strings.Join(r.rules, ", "))
		}
	}
	return CRDFromOutlines(kind, versions...), entries
}

type randomKind struct {
	*rand.Rand
	names     int
	withRules bool
	rules     []string
}

func copyOf[T Outline](outline T) T {
	copied, _ := runtime.DeepCopyJSONValue(outline).(T)
	return copied
}

func (r *randomKind) chance(probability float64) bool { return r.Float64() < probability }

func (r *randomKind) name() string {
	r.names++
	return fmt.Sprint("f", r.names)
}

func (r *randomKind) scalar() Outline {
	return []string{"str", "str", "str", "num", "int", "int32", "bool", "intstr", "time"}[r.IntN(9)]
}

func (r *randomKind) block(depth int) block {
	fields := block{}
	for range 1 + r.IntN(4) {
		switch name := r.name(); r.IntN(12) {
		case 0:
			fields[name], fields[name+"Ref"], fields[name+"Selector"] = "str", "ref "+name, "selector "+name
		case 1:
			fields[name] = []any{"str"}
			fields[name+"Refs"], fields[name+"Selector"] = []any{"ref " + name}, "selector "+name
		case 2:
			fields[name+"SecretRef"] = block{"name": "str", "key": "str"}
		default:
			fields[name] = r.value(depth)
		}
	}
	return fields
}

func (r *randomKind) value(depth int) Outline {
	switch choice := r.IntN(16); {
	case depth > 0 && choice < 2:
		return r.block(depth - 1)
	case depth > 0 && choice < 6:
		item := r.block(depth - 1)
		if r.chance(0.3) {
			item["index"] = "str"
		}
		return []any{item}
	case depth > 0 && choice == 6:
		return block{"*": r.value(depth - 1)}
	case choice == 7:
		return []any{r.scalar()}
	case choice == 8:
		return []Outline{
			"any", block{"*": "any"}, block{"*": "any", r.name(): "str"}, []any{block{"*": "str"}}, []any{block{}},
		}[r.IntN(5)]
	case choice == 9:
		return block{"*": r.scalar()}
	}
	return r.scalar()
}

// change alters a block as forProvider, initProvider and atProvider have it.
func (r *randomKind) change(blocks []block, path string, mayHaveRules bool) {
	touched := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(blocks[0])) {
		if touched[name] || name == "index" || isReference(name) {
			continue
		}
		touched[name] = true
		if !mayHaveRules || !r.withRules || name == "*" || !r.chance(0.3) || !r.addRule(blocks, path, name, touched) {
			r.changeField(blocks, path, name, mayHaveRules)
		}
	}
	if blocks[0]["*"] == nil && r.chance(0.3) {
		setAll(blocks, r.name(), r.value(1))
	}
}

func isReference(name string) bool {
	return strings.Contains(name, "Selector") || strings.Contains(name, "Ref") && !strings.HasSuffix(name, "SecretRef")
}

var unitSuffixes = []string{"", "Ref", "Refs", "Selector"}

func setAll(blocks []block, name string, outline Outline) {
	for _, fields := range blocks {
		if fields != nil {
			fields[name] = copyOf(outline)
		}
	}
}

func (r *randomKind) changeField(blocks []block, path, name string, mayHaveRules bool) {
	switch choice := r.IntN(12); {
	case name == "*" || strings.HasSuffix(name, "SecretRef") && choice > 3:
	case choice < 3: // it leaves initProvider, now and then without all of its unit
		for _, suffix := range unitSuffixes {
			if r.chance(0.95) {
				delete(blocks[1], name+suffix)
			}
		}
		if r.chance(0.6) {
			return
		}
	case choice == 3:
		for _, fields := range blocks {
			for _, suffix := range unitSuffixes {
				delete(fields, name+suffix)
			}
		}
		return
	case choice == 4 && blocks[0][name+"Selector"] == nil:
		setAll(blocks, name, r.value(1))
		return
	}
	reshape := r.IntN(5)
	inner := make([]block, len(blocks))
	for i, fields := range blocks {
		list, isList := fields[name].([]any)
		inner[i], _ = fields[name].(block)
		if isList {
			inner[i], _ = list[0].(block)
		}
		switch {
		case name == "*" || fields[name] == nil:
		case isList && reshape < 2:
			fields[name] = list[0]
			if reshape == 0 {
				delete(inner[i], "index")
			}
		case !isList && reshape == 0 && len(name)%2 == 0:
			fields[name] = []any{fields[name]}
		}
	}
	if inner[0] != nil && !strings.HasSuffix(name, "SecretRef") {
		r.change(inner, path+name+".", mayHaveRules && blocks[0]["*"] == nil && inner[0]["*"] == nil)
	}
}

// addRule renames, folds, nests, lifts or maps a field, if it can.
func (r *randomKind) addRule(blocks []block, path, name string, touched map[string]bool) bool {
	move := func(from, to string) bool {
		r.rules = append(r.rules, fmt.Sprintf("{move: {from: '%s', to: '%s'}}", path+from, path+to))
		return true
	}
	target, outline := r.name(), blocks[0][name]
	switch r.IntN(5) {
	case 0:
		hasOtherType := func(fields block) bool { return fields[name] != nil && fields[name] != "str" }
		if outline == "str" && !slices.ContainsFunc(blocks, hasOtherType) {
			r.rules = append(r.rules, fmt.Sprintf("{map: {path: '%s', values: {a: b, c: b, b: d}}}", path+name))
		}
		return outline == "str"
	case 1:
		for _, other := range slices.Sorted(maps.Keys(blocks[0])) {
			if outline == "str" && blocks[0][other] == "str" && !touched[other] && other != "index" {
				touched[other] = true
				r.renameUnit(blocks, name, func(block, string, Outline) {})
				return move(name, other)
			}
		}
		return false
	case 2:
		r.renameUnit(blocks, name, func(fields block, suffix string, member Outline) {
			if fields[target] == nil {
				fields[target] = block{"extra": "str"}
			}
			if nested, ok := fields[target].(block); ok {
				nested[name+suffix] = member
			}
		})
		return move(name, target+"."+name)
	case 3:
		lifted := r.lift(blocks, name, target)
		return lifted != "" && move(name+"."+lifted, target)
	}
	leaves := r.chance(0.3)
	r.renameUnit(blocks, name, func(fields block, suffix string, member Outline) {
		text := strings.ReplaceAll(fmt.Sprint(member), " "+name, " "+target)
		fields[target+suffix] = member
		if suffix == "Refs" {
			fields[target+suffix] = []any{"ref " + target}
		} else if suffix != "" {
			fields[target+suffix] = text
		}
	})
	for _, suffix := range unitSuffixes {
		if leaves {
			delete(blocks[1], target+suffix)
		}
	}
	return move(name, target)
}

func (r *randomKind) renameUnit(blocks []block, name string, place func(fields block, suffix string, member Outline)) {
	for _, fields := range blocks {
		for _, suffix := range unitSuffixes {
			if member := fields[name+suffix]; member != nil {
				delete(fields, name+suffix)
				place(fields, suffix, member)
			}
		}
	}
}

// lift takes a string out of a block, or out of a list's first item, and returns its name.
func (r *randomKind) lift(blocks []block, name, target string) (lifted string) {
	for _, fields := range blocks {
		inner, _ := fields[name].(block)
		if list, isList := fields[name].([]any); isList {
			inner, _ = list[0].(block)
		}
		for _, candidate := range slices.Sorted(maps.Keys(inner)) {
			if lifted == "" && inner[candidate] == "str" && strings.HasPrefix(candidate, "f") {
				lifted = candidate
			}
		}
		if lifted == "" {
			return ""
		}
		if inner[lifted] != nil {
			delete(inner, lifted)
			fields[target] = "str"
		}
	}
	return lifted
}
