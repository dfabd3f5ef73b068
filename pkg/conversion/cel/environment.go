package cel

import (
	"slices"
	"strings"
	"sync"

	celgo "github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
	"k8s.io/apimachinery/pkg/util/version"
	kubecel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/convgen/convgen/internal/tree/shape"
)

// base is Kubernetes' environment. Its version chooses the libraries and theirs, so it never
// changes: a stored plan must mean the same in every release.
var base = sync.OnceValues(func() (*celgo.Env, error) {
	kubernetes := environment.MustBaseEnvSet(version.MajorMinor(1, 34)).NewExpressionsEnv()
	options, err := guardedFunctions(kubernetes)
	if err != nil {
		return nil, err
	}
	validators := celgo.ASTValidators(mixedLiterals{}, fixedZones{}, fixedPatterns{})
	return kubernetes.Extend(append(options, validators, builtFunction())...)
})

// mixedLiterals replaces the check that a literal's values are of one type, since a map stands for an object.
type mixedLiterals struct{}

func (mixedLiterals) Name() string { return celgo.ValidateHomogeneousAggregateLiterals().Name() }

func (mixedLiterals) Validate(*celgo.Env, celgo.ValidatorConfig, *ast.AST, *celgo.Issues) {}

// fixedZones refuses a time zone by name, since its offsets come from the machine's own files.
type fixedZones struct{}

var timeParts = []string{
	overloads.TimeGetFullYear, overloads.TimeGetMonth, overloads.TimeGetDayOfYear, overloads.TimeGetDate,
	overloads.TimeGetDayOfMonth, overloads.TimeGetDayOfWeek, overloads.TimeGetHours, overloads.TimeGetMinutes,
	overloads.TimeGetSeconds, overloads.TimeGetMilliseconds,
}

func (fixedZones) Name() string { return "convgen.zones" }

func (fixedZones) Validate(_ *celgo.Env, _ celgo.ValidatorConfig, checked *ast.AST, issues *celgo.Issues) {
	visit(checked, func(e ast.Expr) {
		if call := e.AsCall(); len(call.Args()) == 1 && slices.Contains(timeParts, call.FunctionName()) {
			zone, _ := call.Args()[0].AsLiteral().(types.String)
			if zone != "UTC" && !strings.Contains(string(zone), ":") {
				issues.ReportErrorAtID(call.Args()[0].ID(),
					"a time zone must be 'UTC' or a constant such as '+02:00'; others differ between machines")
			}
		}
	})
}

// fixedPatterns refuses a regular expression that an object could supply. A short one can
// take minutes on a long text, and CEL charges it by its length, when it has returned.
type fixedPatterns struct{}

func (fixedPatterns) Name() string { return "convgen.patterns" }

func (fixedPatterns) Validate(_ *celgo.Env, _ celgo.ValidatorConfig, checked *ast.AST, issues *celgo.Issues) {
	visit(checked, func(e ast.Expr) {
		call := e.AsCall()
		if !slices.Contains([]string{overloads.Matches, "find", "findAll"}, call.FunctionName()) {
			return
		}
		pattern := call.Args()[0]
		if !call.IsMemberFunction() {
			pattern = call.Args()[1]
		}
		if pattern.Kind() != ast.LiteralKind {
			issues.ReportErrorAtID(pattern.ID(), "a regular expression must be a constant; others have no bounded cost")
		}
	})
}

func environmentFor(self *shape.Shape) (*celgo.Env, objectTypes, error) {
	env, err := base()
	if err != nil {
		return nil, nil, err
	}
	objects := objectTypes{}
	// No expression can spell this name. Otherwise a field's path would be read as the name of its type.
	declared := objects.declare(self, "@self")
	provider := kubecel.NewDeclTypeProvider(declared)
	provider.SetRecognizeKeywordAsFieldName(true)
	options, err := provider.EnvOptions(env.CELTypeProvider())
	if err != nil {
		return nil, nil, err
	}
	env, err = env.Extend(append(options, celgo.Variable("self", declared.CelType()))...)
	return env, objects, err
}

// objectTypes has the shape of each object in self, by the name of its type.
type objectTypes map[string]*shape.Shape

var scalarTypes = map[shape.Type]*kubecel.DeclType{
	shape.String: kubecel.StringType, shape.Time: kubecel.TimestampType, shape.Bytes: kubecel.BytesType,
	shape.Number: kubecel.DoubleType, shape.Int: kubecel.IntType, shape.Int32: kubecel.IntType,
	shape.Bool: kubecel.BoolType, shape.IntOrString: kubecel.DynType, shape.Any: kubecel.DynType,
}

// declare types a shape as Kubernetes types a schema.
func (o objectTypes) declare(s *shape.Shape, name string) *kubecel.DeclType {
	switch {
	case s == nil:
		return kubecel.DynType
	case s.Type == shape.List:
		return kubecel.NewListType(o.declare(s.Items, name+".@idx"), maxSize)
	case s.Type != shape.Object:
		return scalarTypes[s.Type]
	case s.MapValues() != nil:
		return kubecel.NewMapType(kubecel.StringType, o.declare(s.Others, name+".@elem"), maxSize)
	}
	fields := map[string]*kubecel.DeclField{}
	for field, inner := range s.Fields {
		if escaped, ok := kubecel.Escape(field); ok {
			fields[escaped] = kubecel.NewDeclField(escaped, o.declare(inner, name+"."+escaped), false, nil, nil)
		}
	}
	o[name] = s
	return kubecel.NewObjectType(name, fields)
}
