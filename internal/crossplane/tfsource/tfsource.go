// Package tfsource finds out from a Terraform provider's Go source which fields one of
// its functions can force to be replaced. It never calls the function: that could reach
// a cloud, and would show only what happens to the values that were tried.
package tfsource

import (
	"context"
	"go/ast"
	"go/types"
	"reflect"
	"slices"

	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// Findings are what a function, and those that it calls, can do to a diff.
type Findings struct {
	// Forced are the fields for which it can require a replacement.
	Forced []Field
	// Cleared are those whose change it can drop, and Set those whose new value it can choose.
	Cleared, Set []Field
	// Unclear, unless "", says why it may force other fields too.
	Unclear string
}

// Field has Terraform's names without indexes, as in boot_disk.image.
type Field struct {
	Path string
	// Inside says that the rest of the path is computed, so it is any field in this block.
	Inside bool
}

// Reader loads packages as the go command finds them from the current folder, each once.
type Reader struct {
	packages map[string]*sourcePackage
}

const noSource = "cannot be found in the source"

// CustomizeDiff examines that function of a resource, which must have one.
func (r *Reader) CustomizeDiff(ctx context.Context, resource *sdk.Resource) Findings {
	running := reflect.ValueOf(resource.CustomizeDiff)
	direct := r.Function(ctx, running)
	if direct.Unclear == "" {
		return direct
	}
	// What customdiff.All returns does not tell its arguments. The resource's literal does.
	w := r.newWalk(ctx)
	for _, expression := range r.customizeDiffsBeside(ctx, readFunction(resource)) {
		w.visit(expression)
	}
	if !w.hasReached(locate(running)) {
		return direct // the provider has wrapped or replaced it since
	}
	return w.findings()
}

// Function examines a function that is given a diff.
func (r *Reader) Function(ctx context.Context, function reflect.Value) Findings {
	found, ok := r.function(ctx, locate(function))
	if !ok {
		return Findings{Unclear: noSource}
	}
	w := r.newWalk(ctx)
	if found.sharesLine() {
		w.giveUp(found, "shares its line with another function")
	}
	w.visit(found)
	return w.findings()
}

// Method examines a method that is given a plan's response, such as ModifyPlan.
func (r *Reader) Method(ctx context.Context, receiver reflect.Type, name string) Findings {
	for receiver.Kind() == reflect.Pointer {
		receiver = receiver.Elem()
	}
	method := r.load(ctx, receiver.PkgPath()).method(receiver.Name(), name)
	if method == nil {
		return Findings{Unclear: noSource}
	}
	w := r.newWalk(ctx)
	found := w.follow(method, code{}, nil)
	if !found {
		return Findings{Unclear: "is only known at run time"}
	}
	return w.findings()
}

var readKeys = []string{"Read", "ReadContext", "ReadWithoutTimeout"}

func readFunction(resource *sdk.Resource) location {
	for _, key := range readKeys {
		if function := reflect.ValueOf(resource).Elem().FieldByName(key); !function.IsNil() {
			return locate(function)
		}
	}
	return location{}
}

// customizeDiffsBeside returns the CustomizeDiff of each resource literal that has the read
// function. It returns none if their package also assigns one, which may be to any resource.
func (r *Reader) customizeDiffsBeside(ctx context.Context, at location) (found []code) {
	read, ok := r.function(ctx, at)
	if !ok {
		return nil
	}
	for _, file := range read.Syntax {
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.AssignStmt:
				isCustomizeDiff := func(e ast.Expr) bool { return read.isField(e, sdkSchema, "CustomizeDiff") }
				if slices.ContainsFunc(node.Lhs, isCustomizeDiff) {
					return nil
				}
			case *ast.CompositeLit:
				fields := fieldsOf(node)
				isRead := func(key string) bool { return read.isNamedBy(fields[key]) }
				if fields["CustomizeDiff"] != nil && slices.ContainsFunc(readKeys, isRead) {
					found = append(found, read.with(fields["CustomizeDiff"]))
				}
			}
		}
	}
	return found
}

func fieldsOf(literal *ast.CompositeLit) map[string]ast.Expr {
	fields := map[string]ast.Expr{}
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			fields[types.ExprString(pair.Key)] = pair.Value
		}
	}
	return fields
}
