package kcl

import (
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// make returns why it cannot make an edit, or "".
func (r *rewriter) make(q *request) (obstacle string) {
	switch e := q.at; q.Op {
	case declaration.Set:
		return r.set(q)
	case declaration.Unwrap:
		r.unwrap(e)
	case declaration.Convert:
		r.takeFirst(e)
	case declaration.Wrap:
		r.surround(e.span, "[", "]")
	case declaration.Rename:
		keys := keysOf(e.head)
		if len(keys) > 1 && !isWord(q.Names[0]) {
			return "a dotted key cannot have that name"
		}
		if r.losesToOldName(q) {
			return "a later value would no longer take its place"
		}
		r.rename(keys[q.key].span, q.Names[0])
	case declaration.Move:
		return r.move(q)
	case declaration.Add:
		return r.add(q)
	case declaration.Remove:
		switch {
		case q.key == noKey:
			r.put(e.span, "Undefined")
		case !e.is(entryExpr):
			return "a statement sets it"
		case !r.builder.overrides(q.Node) || !r.hasRival(q.tree, q.Node): // else the empty block must still hide that
			r.removed[e] = true
		}
	}
	return ""
}

func (r *rewriter) set(q *request) (obstacle string) {
	old, text := q.Node.Literal.Text(), r.source(q.at.span)
	group, version, _ := strings.Cut(q.Value.Text(), "/")
	oldGroup, oldVersion, _ := strings.Cut(old, "/")
	switch at := strings.LastIndex(text, "/"+oldVersion); {
	case q.at.from != nil && q.at.from.version != "" && group != oldGroup:
		return "its model would have to come from another group"
	case q.at.from != nil && q.at.from.version != "":
		r.versions[q.at] = version
	case strings.Contains(q.Value.String(), "${"):
		return "KCL would take a part of that value for an expression"
	case q.Node.Name == "apiVersion" && group == oldGroup && at >= 0 && q.at.is(stringExpr):
		r.put(span{q.at.start + at + 1, q.at.start + at + 1 + len(oldVersion)}, version)
	default:
		r.put(q.at.span, spelled(q.Value))
	}
	return ""
}

// spelled returns a value as KCL.
func spelled(value *jsontree.Node) string {
	switch value.Kind() {
	case jsontree.Array:
		return "[" + strings.Join(xslices.Map(value.Slice(), spelled), ", ") + "]"
	case jsontree.Object:
		var entries []string
		for name, member := range value.Members() {
			entries = append(entries, keyText(name)+" = "+spelled(member))
		}
		return "{" + strings.Join(entries, ", ") + "}"
	case jsontree.Null:
		return "None"
	case jsontree.Bool:
		return strings.ToUpper(value.String()[:1]) + value.String()[1:]
	default:
		return value.String()
	}
}

var keywords = strings.Fields("True False None Undefined import as rule schema mixin protocol check for assert " +
	"if elif else or and not in is lambda all any filter map type")

func isWord(name string) bool {
	return name != "" && strings.TrimFunc(name, isInWord) == "" && (name[0] < '0' || name[0] > '9')
}

func keyText(name string) string {
	switch {
	case !isWord(name):
		return jsontree.NewString(name).String()
	case slices.Contains(keywords, name):
		return "$" + name
	}
	return name
}

// losesToOldName reports whether a later value of a renamed field does not get the new name.
func (r *rewriter) losesToOldName(q *request) bool {
	all := q.beside(q.Node)
	return slices.ContainsFunc(all[slices.Index(all, q.Node)+1:], func(later *node) bool {
		return !slices.ContainsFunc(q.plan.Edits, func(e declaration.Edit) bool {
			return e.Node == later && e.Op == declaration.Rename
		})
	})
}

// rename keeps a name's quotes.
func (r *rewriter) rename(old span, name string) {
	if quote := r.text[old.end-1 : old.end]; isWord(name) && strings.ContainsAny(quote, `"'`) {
		r.put(old, quote+name+quote)
	} else {
		r.put(old, keyText(name))
	}
}

// takeFirst gives None for a list that is empty or missing.
func (r *rewriter) takeFirst(e *expr) {
	if e.is(binaryExpr) || e.is(ternaryExpr) || e.is(unaryExpr) || e.is(loopExpr) ||
		e.is(parenExpr) && e.annotation != "" {
		r.surround(e.span, "(", ")?[0]")
	} else {
		r.surround(e.span, "", "?[0]")
	}
}

// unwrap takes out the brackets around one plain item. The comments between them go above, or into it.
func (r *rewriter) unwrap(list *expr) {
	if !list.is(listExpr) || len(list.args) != 1 || list.args[0].is(choiceExpr) || list.args[0].is(loopExpr, "") ||
		list.args[0].is(spreadExpr) {
		r.takeFirst(list)
		return
	}
	item, indent := list.args[0], r.indentAt(list.start)
	entry, newline := list.parent, r.newline(list.start)
	goInside := (!entry.is(entryExpr) || !r.startsLine(entry.start)) && item.is(configExpr) &&
		len(item.args) > 0 && r.line(item.args[0].start) == r.line(item.start)+1 && r.startsLine(item.args[0].start)
	lead, above := indent, ""
	if goInside { // the list's line may be a part of something else that changes
		lead += strings.TrimPrefix(r.indentAt(item.args[0].start), r.indentAt(item.start))
	}
	for _, comment := range r.commentsIn(list.span) {
		if !item.contains(comment) {
			above += lead + r.source(comment) + newline
		}
	}
	if start := r.lineAt(list.start).start; above != "" && !goInside {
		r.replace(span{start, start}, func() string { return above })
	}
	r.replace(list.span, func() string {
		text := reindented(r.render(item.span), r.indentAt(item.start), indent)
		if goInside {
			text = strings.Replace(text, "\n", "\n"+above, 1)
		}
		if (item.is(binaryExpr) || item.is(ternaryExpr)) && !standsAlone(list) {
			return "(" + text + ")"
		}
		return text
	})
}
