package cel

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	celgo "github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/functions"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"
	limits "k8s.io/apiserver/pkg/apis/cel"
)

// tooCostly has the functions in which one call can take minutes or all the memory, on a value that the
// API server accepts. CEL charges a call only when it has returned, so these are asked before.
var tooCostly = map[string]func(args []ref.Val) bool{
	"replace": func(args []ref.Val) bool {
		count := int64(strings.Count(args[0].Value().(string), args[1].Value().(string)))
		if most, ok := args[len(args)-1].(types.Int); ok && most >= 0 {
			count = min(count, int64(most))
		}
		return count*length(args[2]) > bytesPerCost*limits.PerCallLimit
	},
	"join": func(args []ref.Val) bool {
		return len(args) == 2 && length(args[0])*length(args[1]) > bytesPerCost*limits.PerCallLimit
	},
	"indexOf":         isLongSearch,
	"lastIndexOf":     isLongSearch,
	"distinct":        isLargeSquared,
	"sets.contains":   isLargeSquared,
	"sets.equivalent": isLargeSquared,
	"sets.intersects": isLargeSquared,
	"quantity":        isEndlessQuantity,
	"isQuantity":      isEndlessQuantity,
}

func length(value ref.Val) int64 { return lengthOf(value.(traits.Sizer)) }

func isLargeSquared(args []ref.Val) bool {
	return length(args[0])*length(args[len(args)-1]) > limits.PerCallLimit
}

// CEL looks for a text by comparing it at every place, and charges only for the places.
func isLongSearch(args []ref.Val) bool {
	const comparisonsPerCost = 100
	text, _ := args[0].(types.String)
	part, _ := args[1].(types.String)
	return int64(len(text)-len(part))*int64(len(part)) > comparisonsPerCost*limits.PerCallLimit
}

// A quantity such as 1e-999999999 is worked out digit by digit.
func isEndlessQuantity(args []ref.Val) bool {
	return endlessQuantity().MatchString(args[0].Value().(string))
}

var endlessQuantity = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[-+]?[0-9.]*[eE][-+]?0*[1-9][0-9]{3,}$`)
})

// guardedFunctions declares the functions in tooCostly again, each with its guard in front.
func guardedFunctions(env *celgo.Env) (options []celgo.EnvOption, _ error) {
	declared := env.Functions()
	for name, isTooCostly := range tooCostly {
		bindings, err := declared[name].Bindings()
		if err != nil {
			return nil, err
		}
		for _, overload := range declared[name].OverloadDecls() {
			at := slices.IndexFunc(bindings, func(b *functions.Overload) bool { return b.Operator == overload.ID() })
			declare := celgo.Overload
			if overload.IsMemberFunction() {
				declare = celgo.MemberOverload
			}
			binding := guarded(bindings[at], isTooCostly)
			options = append(options,
				celgo.Function(name, declare(overload.ID(), overload.ArgTypes(), overload.ResultType(), binding)))
		}
	}
	return options, nil
}

func guarded(original *functions.Overload, isTooCostly func([]ref.Val) bool) celgo.OverloadOpt {
	return celgo.FunctionBinding(func(args ...ref.Val) ref.Val {
		switch {
		case isTooCostly(args):
			panic(interpreter.EvalCancelledError{Cause: interpreter.CostLimitExceeded}) // as CEL's own limit does
		case len(args) == 1 && original.Unary != nil:
			return original.Unary(args[0])
		case len(args) == 2 && original.Binary != nil:
			return original.Binary(args[0], args[1])
		}
		return original.Function(args...)
	})
}
