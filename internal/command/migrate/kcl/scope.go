package kcl

import (
	"slices"

	"github.com/convgen/convgen/internal/support/xslices"
)

type variableKind int

const (
	global variableKind = iota
	local
	parameter
	loopVariable
	// configKey is an entry's, which the entries after it can read.
	configKey
	// attribute stands for all of a package's that have its name, whatever schemas inherit from each other.
	attribute
)

type variable struct {
	name string
	kind variableKind
	// definitions are assignments, entries or a clause. Uses include the targets of those that change a value.
	definitions, uses []*expr
}

// only returns the value of a variable that is set once, or nil.
func (v *variable) only() *expr {
	if v == nil || len(v.definitions) != 1 || v.kind > local {
		return nil
	}
	if d := v.definitions[0]; d.text == "=" && d.head.is(nameExpr) && d.args != nil {
		return d.args[0]
	}
	return nil
}

// variable returns the one that e refers to or defines, or nil unless there is exactly one.
func (e *expr) variable() *variable {
	if len(e.variables) != 1 {
		return nil
	}
	return e.variables[0]
}

type scope struct {
	outer     *scope
	variables map[string]*variable
}

func newScope(outer *scope) *scope { return &scope{outer, map[string]*variable{}} }

func (s *scope) declare(name string, kind variableKind) *variable {
	if s.variables[name] == nil {
		s.variables[name] = &variable{name: name, kind: kind}
	}
	return s.variables[name]
}

// find returns several if an entry that has a condition hides another variable.
func (s *scope) find(name string) (found []*variable) {
	for ; s != nil; s = s.outer {
		v := s.variables[name]
		if v == nil {
			continue
		}
		found = append(found, v)
		if v.kind != configKey || slices.ContainsFunc(v.definitions, func(d *expr) bool {
			return d.parent.is(configExpr)
		}) {
			break
		}
	}
	return found
}

// assigned returns the names that a block's statements set.
func assigned(block *expr) (names []string) {
	for _, statement := range block.members() {
		for ; statement.is(assignmentExpr); statement = xslices.Find(statement.args, func(*expr) bool { return true }) {
			if keys := keysOf(statement.head); len(keys) == 1 && (statement.text == "=" || !block.is(lambdaExpr)) {
				names = append(names, keys[0].name)
			}
		}
	}
	return names
}

// resolver ties the names of one file to their variables.
type resolver struct {
	*Package
	file *file
}

func (r resolver) resolve(e *expr, s *scope) {
	switch e.kind {
	case nameExpr:
		r.use(e, s)
		return
	case selectorExpr:
		if r.takesFromImport(e, s) {
			return
		}
	case entryExpr:
		r.entry(e, s)
		return
	case assignmentExpr:
		r.assignment(e, s)
		return
	case configExpr:
		s = newScope(s)
	case loopExpr:
		r.loop(e, s)
		return
	case lambdaExpr, schemaExpr:
		s = r.enter(e, s)
	}
	for _, child := range e.children() {
		r.resolve(child, s)
	}
}

func (r resolver) use(e *expr, s *scope) {
	if e.variables = s.find(e.text); e.variables == nil && e.around(schemaExpr) != nil { // it may be inherited
		e.variables = []*variable{r.attributes.declare(e.text, attribute)}
	}
	for _, v := range e.variables {
		v.uses = append(v.uses, e)
	}
}

func (r resolver) takesFromImport(e *expr, s *scope) bool {
	if !e.head.is(nameExpr) || s.find(e.head.text) != nil {
		return false
	}
	if e.from = r.file.importAs(e.head.text); e.from == nil {
		return false
	}
	e.from.uses = append(e.from.uses, e)
	if e.variables = e.from.scope.find(e.text); e.variables != nil {
		e.variables[0].uses = append(e.variables[0].uses, e)
	}
	return true
}

func (r resolver) entry(e *expr, s *scope) {
	isLoop := func(v *variable) bool { return v.kind == loopVariable }
	if e.keys = keysOf(e.head); e.head.base().is(nameExpr) && slices.ContainsFunc(s.find(e.head.base().text), isLoop) {
		e.keys = nil
	}
	if e.keys == nil {
		r.resolve(e.head, s)
	}
	if r.resolve(e.args[0], s); e.keys != nil {
		v := s.declare(e.keys[0].name, configKey)
		v.definitions, e.variables = append(v.definitions, e), []*variable{v}
	}
}

func (r resolver) assignment(e *expr, s *scope) {
	if keys := keysOf(e.head.base()); len(keys) == 1 {
		e.variables = s.find(keys[0].name)
	}
	for _, v := range e.variables {
		v.definitions = append(v.definitions, e)
	}
	isResult := e.holder().is(lambdaExpr) && slices.Contains(results(e.holder()), e)
	if e.text == "|=" || !e.head.is(nameExpr) || isResult {
		r.resolve(e.head, s)
	}
	for _, value := range e.args {
		r.resolve(value, s)
	}
}

func (r resolver) loop(e *expr, s *scope) {
	for _, clause := range e.args[1:] {
		r.resolve(clause.head, s)
		s = newScope(s)
		for _, name := range clause.params {
			name.variables = []*variable{s.declare(name.text, loopVariable)}
			name.variables[0].definitions = []*expr{clause}
		}
		for _, condition := range clause.args {
			r.resolve(condition, s)
		}
	}
	r.resolve(e.args[0], s)
}

// enter returns the scope in a lambda or a schema.
func (r resolver) enter(e *expr, outer *scope) *scope {
	s := newScope(outer)
	for _, param := range e.params {
		s.declare(param.head.text, parameter)
	}
	for _, name := range assigned(e) {
		if e.is(schemaExpr) {
			s.variables[name] = r.attributes.declare(name, attribute)
		}
		s.declare(name, local)
	}
	return s
}
