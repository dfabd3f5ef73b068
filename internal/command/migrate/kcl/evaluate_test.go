package kcl

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/convgen/convgen/internal/tree/jsontree"
)

// This is as much of KCL as the tests' programs need, by the rules of its runtime. It shares only the parser with
// the rewrite. A value is nil, undefined, a bool, a float64, a string, a []any, a *dict or a closure.
type (
	undefined struct{}
	dict      struct {
		values map[string]any
		// overrides has the keys that were set with =, which a union does not merge.
		overrides map[string]bool
	}
	closure struct {
		*expr
		*environment
	}
	environment struct {
		outer  *environment
		values map[string]any
		file   *file
	}
)

func newDict() *dict { return &dict{map[string]any{}, map[string]bool{}} }

func (d *dict) merge(name string, value any, overrides bool) {
	if old, has := d.values[name]; has && !overrides {
		value = unite(old, value)
	}
	d.values[name], d.overrides[name] = value, overrides
}

func unite(a, b any) any {
	if b == nil || b == (undefined{}) {
		return a
	}
	switch a := a.(type) {
	case *dict:
		united := &dict{maps.Clone(a.values), maps.Clone(a.overrides)}
		for name, value := range b.(*dict).values {
			united.merge(name, value, b.(*dict).overrides[name])
		}
		return united
	case []any:
		united := slices.Clone(b.([]any))
		for i, item := range a {
			if i < len(united) {
				united[i] = unite(item, united[i])
			} else {
				united = append(united, item)
			}
		}
		return united
	}
	return b
}

func isTrue(value any) bool {
	switch value := value.(type) {
	case *dict:
		return len(value.values) > 0
	case []any:
		return len(value) > 0
	}
	return !slices.Contains([]any{nil, undefined{}, false, 0.0, ""}, value)
}

func (env *environment) inner() *environment { return &environment{env, map[string]any{}, env.file} }

// each visits the members that their conditions and loops let through.
func (env *environment) each(members []*expr, visit func(*environment, *expr)) {
	for _, m := range members {
		switch {
		case m.is(choiceExpr):
			holds := func(arm *expr) bool { return arm.head == nil || isTrue(env.value(arm.head)) }
			if at := slices.IndexFunc(m.args, holds); at >= 0 {
				env.each(m.args[at].args, visit)
			}
		case m.is(loopExpr, ""):
			clause := m.args[1]
			for _, item := range env.value(clause.head).([]any) {
				inner := env.inner()
				if inner.values[clause.params[0].text] = item; clause.args == nil ||
					isTrue(inner.value(clause.args[0])) {
					visit(inner, m.args[0])
				}
			}
		default:
			visit(env, m)
		}
	}
}

func nest(keys []key, value any, overrides bool) *dict {
	d := newDict()
	if len(keys) > 1 {
		value, overrides = nest(keys[1:], value, overrides), false
	}
	d.merge(keys[0].name, value, overrides)
	return d
}

var modelPath = regexp.MustCompile(`^models\.dev\.convgen\.demo\.(\w+)$`)

func (env *environment) config(e *expr) any {
	var d any = newDict()
	if e.head != nil {
		d.(*dict).values["apiVersion"] = "demo.convgen.dev/" +
			modelPath.FindStringSubmatch(env.file.importAs(e.head.head.text).path)[1]
		d.(*dict).values["kind"] = e.head.text
	}
	env.inner().each(e.args, func(env *environment, m *expr) {
		if m.is(spreadExpr) {
			d = unite(d, env.value(m.args[0]))
			return
		}
		keys := keysOf(m.head)
		d = unite(d, nest(keys, env.value(m.args[0]), m.text == "="))
		env.values[keys[0].name] = d.(*dict).values[keys[0].name]
	})
	return d
}

func (env *environment) statements(all []*expr) (last any) {
	env.each(all, func(env *environment, e *expr) {
		if !e.is(assignmentExpr) {
			last = env.value(e)
			return
		}
		keys, value := keysOf(e.head), env.value(e.args[0])
		switch old := env.values[keys[0].name]; {
		case len(keys) > 1:
			value = unite(old, nest(keys[1:], value, true))
		case e.text != "=":
			value = operate(e.text[:1], old, value)
		}
		env.values[keys[0].name] = value
	})
	return last
}

func operate(operator string, a, b any) any {
	switch operator {
	case "|":
		return unite(a, b)
	case "+":
		return slices.Concat(a.([]any), b.([]any))
	case ">":
		return a.(float64) > b.(float64)
	case "==":
		return a == b
	}
	panic("the operator " + operator)
}

func (env *environment) value(e *expr) any {
	switch e.kind {
	case blockExpr:
		return nil
	case nameExpr:
		for ; env != nil; env = env.outer {
			if value, has := env.values[e.text]; has {
				return value
			}
		}
	case literalExpr:
		if number, err := strconv.ParseFloat(e.text, 64); err == nil {
			return number
		}
		return map[string]any{"True": true, "False": false, "Undefined": undefined{}}[e.text]
	case stringExpr:
		pieces, _ := e.pieces()
		for i, hole := range e.args {
			pieces[i] += fmt.Sprint(env.value(hole))
		}
		return strings.Join(pieces, "")
	case selectorExpr, indexExpr:
		return env.selected(e)
	case callExpr:
		return env.called(e)
	case unaryExpr:
		return !isTrue(env.value(e.args[0]))
	case binaryExpr:
		a := env.value(e.args[0])
		if e.text != "or" && e.text != "and" {
			return operate(e.text, a, env.value(e.args[1]))
		} else if isTrue(a) == (e.text == "or") {
			return a
		}
		return env.value(e.args[1])
	case ternaryExpr:
		if isTrue(env.value(e.head)) {
			return env.value(e.args[0])
		}
		return env.value(e.args[1])
	case parenExpr:
		return env.value(e.args[0])
	case listExpr:
		list := []any{}
		env.each(e.args, func(env *environment, item *expr) {
			if item.is(spreadExpr) {
				list = append(list, env.value(item.args[0]).([]any)...)
			} else {
				list = append(list, env.value(item))
			}
		})
		return list
	case configExpr:
		return env.config(e)
	case lambdaExpr:
		return closure{e, env}
	default:
	}
	panic(fmt.Sprintf("%q at %d has no value", e.text, e.start))
}

func (env *environment) selected(e *expr) any {
	from, name := env.value(e.head), any(e.text)
	if e.isOptional && !isTrue(from) {
		return nil
	} else if e.is(indexExpr) {
		name = env.value(e.args[0])
	}
	if list, isList := from.([]any); isList {
		return list[int(name.(float64))]
	} else if value, has := from.(*dict).values[fmt.Sprint(name)]; has {
		return value
	}
	return undefined{}
}

func (env *environment) called(e *expr) any {
	switch e.head.text {
	case "option":
		return env.value(&expr{kind: nameExpr, text: " params"})
	case "len":
		if d, isDict := env.value(e.args[0]).(*dict); isDict {
			return float64(len(d.values))
		}
		return float64(len(env.value(e.args[0]).([]any)))
	}
	lambda := env.value(e.head).(closure)
	inner := lambda.inner()
	for i, param := range lambda.params {
		inner.values[param.head.text] = env.value(e.args[i])
	}
	return inner.statements(lambda.args)
}

func fromJSON(n *jsontree.Node) any {
	switch n.Kind() {
	case jsontree.Object:
		d := newDict()
		for name, member := range n.Members() {
			d.values[name] = fromJSON(member)
		}
		return d
	case jsontree.Array:
		list := []any{}
		for _, item := range n.Items() {
			list = append(list, fromJSON(item))
		}
		return list
	case jsontree.Number:
		number, _ := strconv.ParseFloat(n.String(), 64)
		return number
	case jsontree.Bool:
		return n.String() == "true"
	default:
		return n.Text()
	}
}

func toJSON(value any) *jsontree.Node {
	switch value := value.(type) {
	case *dict:
		object := jsontree.NewObject()
		for _, name := range slices.Sorted(maps.Keys(value.values)) {
			if member := value.values[name]; member != nil && member != (undefined{}) && !isPrivate(name) {
				object.Set(name, toJSON(member))
			}
		}
		return object
	case []any:
		list := jsontree.NewArray()
		for _, item := range value {
			list.Push(toJSON(item))
		}
		return list
	}
	n, _ := jsontree.Marshal(value)
	return n
}

// Evaluate returns a program's items, without what is None.
func Evaluate(text string, params *jsontree.Node) (items *jsontree.Node, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%v", fault)
		}
	}()
	f := &file{span: span{0, len(text)}}
	if err := f.parse(text); err != nil {
		return nil, err
	}
	env := &environment{values: map[string]any{" params": fromJSON(params)}, file: f}
	env.statements(f.body.args)
	return toJSON(env.values["items"]), nil
}
