// Package cel evaluates the expressions of cel rules. It exports nothing: import it for its side effect,
// in a program whose plans have such a rule. Generated code does so.
//
//	import _ "github.com/convgen/convgen/pkg/conversion/cel"
package cel

import (
	"errors"
	"fmt"
	"strings"

	celgo "github.com/google/cel-go/cel"
	"github.com/google/cel-go/interpreter"
	limits "k8s.io/apiserver/pkg/apis/cel"

	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

func init() { step.CompileCEL = compile }

// maxSize is the most bytes that a result may have. No larger request reaches the API server.
const maxSize = limits.MaxRequestSizeBytes

var (
	errCost   = fmt.Errorf("the expression costs more than %d", limits.PerCallLimit)
	errBudget = fmt.Errorf("the object's expressions cost more than %d together", limits.RuntimeCELCostBudget)
	errSize   = fmt.Errorf("the result is larger than %d MiB", maxSize>>20)
)

type expression struct {
	program      celgo.Program
	self, result *shape.Shape
}

func compile(text string, self, result *shape.Shape) (_ step.Expression, err error) {
	defer catch(&err)
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("the expression is empty")
	}
	env, objects, err := environmentFor(self)
	if err != nil {
		return nil, err
	}
	parsed, issues := env.Parse(text)
	if issues.Err() != nil {
		return nil, oneLine(issues)
	}
	if err := refuseMessages(parsed.NativeRep()); err != nil {
		return nil, err
	}
	rewrite(parsed.NativeRep())
	checked, issues := env.Check(parsed)
	if issues.Err() != nil {
		return nil, oneLine(issues)
	}
	types := typing{checked.NativeRep(), objects}
	if err := types.check(types.Expr(), result, ""); err != nil {
		return nil, err
	}
	program, err := env.Program(checked, celgo.CostTracking(&costs{}),
		celgo.CustomDecoratorV2(foldConstant), celgo.CustomDecoratorV2(markIterations(checked.NativeRep())))
	if err != nil {
		return nil, err
	}
	return &expression{program, self, types.infer(types.Expr())}, nil
}

func (e *expression) Result() *shape.Shape { return e.result }

func (e *expression) Eval(self *jsontree.Node, spent *uint64) (_ *jsontree.Node, err error) {
	defer catch(&err)
	if *spent > limits.RuntimeCELCostBudget {
		return nil, errBudget
	}
	in := &input{}
	in.self = in.read(self, e.self)
	value, details, err := e.program.Eval(in)
	if _, isStopped := errors.AsType[interpreter.EvalCancelledError](err); isStopped {
		*spent += limits.PerCallLimit
		return nil, errCost
	}
	*spent += *details.ActualCost()
	if err != nil {
		return nil, err
	}
	size := sizeOf(value, maxSize)
	*spent += uint64(min(size, maxSize))
	switch {
	case size > maxSize:
		return nil, errSize
	case *spent > limits.RuntimeCELCostBudget:
		return nil, errBudget
	}
	return write(value)
}

func catch(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("internal error in CEL: %v", cause)
	}
}

// oneLine gives the first errors with their lines and columns, without CEL's drawing of them.
func oneLine(issues *celgo.Issues) error {
	var lines []string
	for _, issue := range issues.Errors()[:min(len(issues.Errors()), 3)] {
		message := strings.TrimSuffix(issue.Message, " (in container '')")
		lines = append(lines, fmt.Sprintf("%d:%d: %s", issue.Location.Line(), issue.Location.Column()+1, message))
	}
	return errors.New(strings.Join(lines, "; "))
}
