package generate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/file/goapi"
	"github.com/convgen/convgen/internal/tree/shape"
	"github.com/convgen/convgen/pkg/conversion"
)

// emitter writes the functions of one hop in one direction.
type emitter struct {
	*groupPackage
	down   bool
	suffix string // as in V1beta1ToV1beta2
	// pending are the functions that are called and not yet written.
	pending []string
	depth   int // of the loops and variables in the current function
}

// function returns a kind's exported function between two versions, and those that it calls.
func (p *groupPackage) function(kind typedKind, from, to int) string {
	source, target := kind.plan.Versions[from].Name, kind.plan.Versions[to].Name
	e := &emitter{groupPackage: p, down: to < from, suffix: pascal(source) + "To" + pascal(target)}
	name := kind.functionName(from, to)
	route := fmt.Sprintf("Group: %q, Kind: %q, From: %q, To: %q", kind.plan.Group, kind.plan.Kind, source, target)
	if e.down {
		route += ", Down: true"
	}
	if slices.ContainsFunc(kind.plan.Hops[min(from, to)].Steps, func(s conversion.Step) bool { return s.Move != nil }) {
		route += ", Merges: true"
	}
	head := fmt.Sprintf("func %s(src *%s, dst *%s, options ...%s) error",
		name, typeCode(kind.types[from]), typeCode(kind.types[to]), qualified(conversionPackage, "Option"))
	function := block(head,
		"route := "+qualified(typedPackage, "Route")+"{"+route+"}",
		e.hop(kind, from, to),
		"return "+callTyped("ByEngine", call(qualified(p.plansImport, "Converter")), "route, src, dst, options"))
	return fmt.Sprintf("// %s sets dst to src as %s shows it. They share no memory.\n%s\n\n%s\n",
		name, target, function, strings.Join(e.pending, "\n\n"))
}

// hop returns the statements that convert without the engine, or a comment on why there are none.
func (e *emitter) hop(kind typedKind, from, to int) string {
	if from-to != 1 && to-from != 1 {
		return "// A Go type in between could drop what both ends hold, such as an empty list."
	}
	older, _ := shape.Parse(kind.plan.Versions[min(from, to)].Types) // loadVersion has read them
	newer, _ := shape.Parse(kind.plan.Versions[max(from, to)].Types)
	steps, plain := newStepTree(kind.plan.Hops[min(from, to)], older, newer)
	sourceFields, sourcePlain := goapi.Fields(kind.types[from])
	targetFields, targetPlain := goapi.Fields(kind.types[to])
	if !plain || !sourcePlain || !targetPlain {
		return "// The plan has a rule that only the engine runs."
	}
	if older.HasNullable() || newer.HasNullable() {
		return "// Only JSON shows whether a nil in a nullable field is a null."
	}
	return lines(
		"hop := "+callTyped("Begin", "route, &src.ObjectMeta, options"),
		"*dst = "+typeCode(kind.types[to])+"{}",
		e.fields(withoutMetadata(sourceFields), withoutMetadata(targetFields), steps),
		block("if hop.End(&dst.TypeMeta, &dst.ObjectMeta)", "return nil"))
}

func withoutMetadata(fields []goapi.Field) []goapi.Field {
	return slices.DeleteFunc(fields, func(f goapi.Field) bool { return slices.Contains(shape.MetaFields, f.Name) })
}
