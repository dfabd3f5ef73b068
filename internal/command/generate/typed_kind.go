package generate

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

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
	pending []jen.Code
	depth   int // of the loops and variables in the current function
}

// writeFunction writes a kind's exported function between two versions.
func (p *groupPackage) writeFunction(file *jen.File, kind typedKind, from, to int) {
	source, target := kind.plan.Versions[from].Name, kind.plan.Versions[to].Name
	e := &emitter{groupPackage: p, down: to < from, suffix: pascal(source) + "To" + pascal(target)}
	body := e.hop(kind, from, to)
	name := kind.functionName(from, to)
	file.Comment(fmt.Sprintf("%s sets dst to src as %s shows it. They share no memory.", name, target))
	file.Func().Id(name).Params(
		jen.Id("src").Op("*").Add(typeCode(kind.types[from])),
		jen.Id("dst").Op("*").Add(typeCode(kind.types[to])),
		jen.Id("options").Op("...").Qual(conversionPackage, "Option"),
	).Error().Block(body...).Line()
	for _, function := range e.pending {
		file.Add(function).Line()
	}
}

// hop returns:
//
//	route := typed.Route{...}
//	hop := typed.Begin(route, &src.ObjectMeta, options)
//	*dst = v1beta2.Widget{}
//	<assignments>
//	if hop.End(&dst.TypeMeta, &dst.ObjectMeta) { return nil }
//	return typed.ByEngine(generated.Converter(), route, src, dst, options)
func (e *emitter) hop(kind typedKind, from, to int) []jen.Code {
	hop := kind.plan.Hops[min(from, to)]
	route := []jen.Code{
		jen.Id("Group").Op(":").Lit(kind.plan.Group), jen.Id("Kind").Op(":").Lit(kind.plan.Kind),
		jen.Id("From").Op(":").Lit(kind.plan.Versions[from].Name), jen.Id("To").Op(":").Lit(kind.plan.Versions[to].Name),
	}
	if e.down {
		route = append(route, jen.Id("Down").Op(":").True())
	}
	if slices.ContainsFunc(hop.Steps, func(step conversion.Step) bool { return step.Move != nil }) {
		route = append(route, jen.Id("Merges").Op(":").True())
	}
	body := []jen.Code{jen.Id("route").Op(":=").Qual(typedPackage, "Route").Values(route...)}
	byEngine := jen.Return(jen.Qual(typedPackage, "ByEngine").Call(jen.Qual(e.rootImport, "Converter").Call(), jen.Id("route"), jen.Id("src"), jen.Id("dst"), jen.Id("options")))

	if from-to != 1 && to-from != 1 {
		return append(body, jen.Comment("A Go type in between could drop what both ends hold, such as an empty list."), byEngine)
	}
	steps, plain := newStepTree(hop)
	sourceFields, sourcePlain := goapi.Fields(kind.types[from])
	targetFields, targetPlain := goapi.Fields(kind.types[to])
	if !plain || !sourcePlain || !targetPlain {
		return append(body, jen.Comment("The plan has a rule that only the engine runs."), byEngine)
	}
	if hasNullable(kind.plan.Versions[from]) || hasNullable(kind.plan.Versions[to]) {
		return append(body, jen.Comment("Only JSON shows whether a nil in a nullable field is a null."), byEngine)
	}
	body = append(body,
		jen.Id("hop").Op(":=").Qual(typedPackage, "Begin").Call(jen.Id("route"), jen.Op("&").Id("src").Dot("ObjectMeta"), jen.Id("options")),
		jen.Op("*").Id("dst").Op("=").Add(typeCode(kind.types[to])).Values())
	body = append(body, e.fields(withoutMetadata(sourceFields), withoutMetadata(targetFields), steps)...)
	return append(body,
		jen.If(jen.Id("hop").Dot("End").Call(jen.Op("&").Id("dst").Dot("TypeMeta"), jen.Op("&").Id("dst").Dot("ObjectMeta"))).Block(jen.Return(jen.Nil())),
		byEngine)
}

func hasNullable(version conversion.Version) bool {
	types, _ := shape.Parse(version.Types) // loadVersion has read it
	return types.HasNullable()
}

func withoutMetadata(fields []goapi.Field) []goapi.Field {
	return slices.DeleteFunc(fields, func(f goapi.Field) bool { return f.Name == "apiVersion" || f.Name == "kind" || f.Name == "metadata" })
}
