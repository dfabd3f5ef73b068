package validation

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/convgen/convgen/internal/crd/celrule"
	"github.com/convgen/convgen/internal/crd/validator"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// violation is one of the API server's complaints about a manifest as it stands.
type violation struct {
	path fieldpath.Path
	// err is nil for a field that is pruned.
	err *field.Error
	// operands are nil unless a CEL rule has failed.
	operands []celrule.Operand
	// filled says that a patch gives what is missing, and doubt what else may put it right.
	filled bool
	doubt  string
}

func violations(version *resource.Version, m Manifest) (found []violation) {
	object, err := decode(version, m.withPatchedBlocks())
	if err != nil {
		return []violation{{err: field.Invalid(nil, field.OmitValueType{}, err.Error())}}
	}
	result := version.Create(object)
	for _, text := range result.Pruned {
		path := locate(object, text)
		if len(path) == 0 {
			path = fieldpath.Of(text)
		}
		// A null sets nothing, and a block that only a patch makes is not the manifest's.
		if path.In(m.Value) != nil {
			found = append(found, violation{path: path})
		}
	}
	var failed field.ErrorList
	if len(result.Errors) > 0 {
		failed = version.RuleErrors(nil, result.Object)
	}
	if !result.RulesSkipped { // the rules' errors are the last
		result.Errors = result.Errors[:max(0, len(result.Errors)-len(failed))]
	}
	for _, err := range result.Errors {
		found = append(found, violation{path: pathOf(result.Object, err), err: err})
	}
	for _, v := range failedRules(version, result.Object, failed) {
		if len(m.Live) == 0 || !v.isTransition() {
			found = append(found, v)
		}
	}
	found = append(withoutConsequences(found), failedTransitions(version, m)...)
	if len(found) > 0 {
		m.weigh(found, version.Schema, result.Object)
	}
	return distinct(found)
}

// withoutConsequences leaves out all else that is wrong with a value of the wrong type, such as its unknown fields.
func withoutConsequences(found []violation) []violation {
	var mistyped []fieldpath.Path
	for _, v := range found {
		if v.is(field.ErrorTypeTypeInvalid) {
			mistyped = append(mistyped, v.path)
		}
	}
	return slices.DeleteFunc(found, func(v violation) bool {
		return !v.is(field.ErrorTypeTypeInvalid) && withinAny(v.path, mistyped)
	})
}

// distinct also sorts, since the API server goes through an object's fields in any order.
func distinct(found []violation) []violation {
	compare := func(a, b violation) int {
		return cmp.Or(strings.Compare(a.path.String(), b.path.String()), strings.Compare(a.reason(), b.reason()))
	}
	slices.SortFunc(found, compare)
	return slices.CompactFunc(found, func(a, b violation) bool { return compare(a, b) == 0 })
}

func (v violation) is(types ...field.ErrorType) bool {
	return v.err != nil && v.operands == nil && slices.Contains(types, v.err.Type)
}

func (v violation) isMissing() bool { return v.is(field.ErrorTypeRequired) }

// detail is the error's own text, without the path that OpenAPI validation repeats in it.
func (v violation) detail() string {
	if v.operands != nil {
		return v.err.Detail
	}
	if _, rest, found := strings.Cut(v.err.Detail, " in body "); found {
		return rest
	}
	return pathInDetail.ReplaceAllString(v.err.Detail, "")
}

func (v violation) reason() string {
	if v.err == nil {
		return ""
	}
	if v.operands != nil {
		return v.detail()
	}
	if v.is(field.ErrorTypeTypeInvalid) {
		return "it " + v.detail()
	}
	const longestValue = 80
	err := *v.err
	err.Detail = v.detail()
	if text := fmt.Sprint(err.BadValue); len(text) > longestValue || err.Field == noField {
		err.BadValue = field.OmitValueType{}
	}
	return err.ErrorBody()
}

// limit is where a detail goes on to the bound, the pattern or the values that it asks for.
var limit = regexp.MustCompile(`(?s)[-0-9:'"].*`)

// repeats reports whether a violation at the same place in another version is of the same sort.
// A value that is not known may meet one limit and miss another, so there the limits must agree too.
func (v violation) repeats(other violation) bool {
	switch {
	case v.err == nil || other.err == nil:
		return v.err == other.err
	case v.err.Type != other.err.Type:
		return false
	case v.doubt != "" || v.operands != nil:
		return v.detail() == other.detail()
	}
	return limit.ReplaceAllString(v.detail(), "") == limit.ReplaceAllString(other.detail(), "")
}

func (v violation) problem(version *resource.Version) Problem {
	if v.err == nil {
		return problemf(finding.UnknownField, v.path,
			"%s has no such field, so the API server would prune or reject it; check its name and its place",
			version.Name)
	}
	remedy := "change it"
	if v.isMissing() {
		remedy = "set it"
	}
	return problemf(finding.ObjectRejected, v.place(), "%s would reject it: %s; %s", version.Name, v.reason(), remedy)
}

func (v violation) inherited(from, to *resource.Version) Problem {
	if v.err == nil {
		return problemf(finding.UnknownField, v.path,
			"%s has no such field, so it stays as it is; check its name and its place", to.Name).asWarning()
	}
	p := v.problem(to).asWarning()
	if from != to {
		p.Problem = fmt.Sprintf("%s would reject it, as %s does: %s", to.Name, from.Name, v.reason())
	}
	return p
}

func (v violation) uncertain(version *resource.Version) Problem {
	return problemf(finding.NotValidated, v.place(), "unless %s, %s would reject it: %s; "+
		"try the finished object with kubectl apply --dry-run=server",
		v.doubt, version.Name, cmp.Or(v.reason(), "unknown field")).asWarning()
}

// decode returns an object as a write hands it to validation.
func decode(version *resource.Version, text []byte) (validator.Object, error) {
	object, err := unmarshal(text)
	if version.StatusSubresource {
		delete(object, "status")
	}
	return object, err
}
