package cel

import (
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"
	limits "k8s.io/apiserver/pkg/apis/cel"
	kubecel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/library"

	"github.com/convgen/convgen/internal/tree/jsontree"
)

// bytesPerCost is what Kubernetes charges for going through a string.
const bytesPerCost = 10

// costs are Kubernetes' own, and at least the size of what a call builds. Kubernetes charges nothing for
// that in a few calls, where a loop could fill the memory, or build a value that takes years to compare.
type costs struct{ library.CostEstimator }

func (c *costs) CallCost(function, overload string, args []ref.Val, result ref.Val) *uint64 {
	cost := c.CostEstimator.CallCost(function, overload, args, result)
	switch function {
	case built, operators.Add, "replace", "format":
		if _, isAccumulator := result.(traits.MutableLister); isAccumulator {
			break // each item has been paid for
		}
		least := uint64(sizeOf(result, bytesPerCost*limits.PerCallLimit) / bytesPerCost)
		if least > 1 && (cost == nil || *cost < least) {
			return new(least)
		}
	}
	return cost
}

// sizeOf is about the length of a value's JSON, however that is spelled. It stops counting past a limit.
func sizeOf(value ref.Val, limit int64) int64 {
	size := int64(2)
	switch v := value.(type) {
	case types.String:
		size += int64(len(v))
	case types.Bytes:
		size += int64(len(v))
	case *types.Optional:
		if v.HasValue() {
			size = sizeOf(v.GetValue(), limit)
		}
	case *object:
		size = sizeOfNode(v.node)
	case *list:
		size = sizeOfNode(v.node)
	case traits.Mapper:
		for keys := keysOf(v); len(keys) > 0 && size <= limit; keys = keys[1:] {
			size += sizeOf(keys[0], limit) + sizeOf(v.Get(keys[0]), limit-size)
		}
	case traits.Lister:
		for i, length := int64(0), lengthOf(v); i < length && size <= limit; i++ {
			size += sizeOf(v.Get(types.Int(i)), limit-size)
		}
	case kubecel.URL:
		size += int64(len(v.String()))
	case kubecel.Semver:
		size += int64(len(v.String()))
	}
	return size
}

func sizeOfNode(node *jsontree.Node) int64 {
	size := int64(2 + len(node.Text()))
	for name, member := range node.Members() {
		size += int64(2+len(name)) + sizeOfNode(member)
	}
	for _, item := range node.Items() {
		size += sizeOfNode(item)
	}
	return size
}

func lengthOf(value traits.Sizer) int64 { return int64(value.Size().(types.Int)) }

// iteration is a loop's condition. CEL's cost tracker keeps what each iteration leaves on a stack, and
// searches all of that at each step: 50,000 items take seconds. Shown a call whose argument is
// the condition of the iteration before, it drops that and all that came after.
type iteration struct {
	interpreter.InterpretableV2
	before []interpreter.InterpretableV2
}

func (i *iteration) Function() string                    { return "" }
func (i *iteration) OverloadID() string                  { return "" }
func (i *iteration) Args() []interpreter.InterpretableV2 { return i.before }

func markIterations(checked *ast.AST) interpreter.InterpretableDecoratorV2 {
	isCondition := map[int64]bool{}
	visit(checked, func(e ast.Expr) {
		if e.Kind() == ast.ComprehensionKind {
			isCondition[e.AsComprehension().LoopCondition().ID()] = true
		}
	})
	return func(part interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
		if !isCondition[part.ID()] {
			return part, nil
		}
		return &iteration{part, []interpreter.InterpretableV2{part}}, nil
	}
}
