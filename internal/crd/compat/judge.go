package compat

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/crd/validator"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// Witness is an object that the earlier release accepts, and the later one does not take alike.
type Witness struct {
	// Object is JSON. With Update, it is stored and then changed to that.
	Object, Update string
	// Result is rejected, pruned or changed, and Message has the API server's error or the two values.
	Result, Message string
	// Spared says that ratcheting lets a stored object be updated, for as long as Until stays the same.
	Spared bool
	Until  fieldpath.Path
}

// judge asks the API server's code about one version in two releases.
type judge struct {
	apiVersion, kind string
	old, next        *schema.Node
	nextSchema       *props
	examples         map[*schema.Node]any
	// validators are nil for a schema that the API server would refuse.
	validators func() (old, next *validator.Validator)
}

func newJudge(
	crd *apiextensionsv1.CustomResourceDefinition, old, next *apiextensionsv1.CustomResourceDefinitionVersion,
) (j *judge, err error) {
	j = &judge{
		apiVersion: crd.Spec.Group + "/" + old.Name, kind: crd.Spec.Names.Kind,
		nextSchema: next.Schema.OpenAPIV3Schema, examples: map[*schema.Node]any{},
	}
	if j.old, err = schema.Whole(old); err != nil {
		return nil, fmt.Errorf("the earlier release's %w", err)
	}
	if j.next, err = schema.Whole(next); err != nil {
		return nil, err
	}
	j.requireHead(j.old)
	j.validators = sync.OnceValues(func() (before, after *validator.Validator) {
		before, _ = validator.New(old.Schema.OpenAPIV3Schema)
		after, _ = validator.New(j.nextSchema)
		return before, after
	})
	return j, nil
}

// requireHead adds what the API server asks of every object.
func (j *judge) requireHead(root *schema.Node) {
	const label = `[a-z0-9]([-a-z0-9]*[a-z0-9])?`
	restrict := func(n *schema.Node, more props) { n.Props.AllOf = append(slices.Clip(n.Props.AllOf), more) }
	is := func(text string) props { return props{Enum: []apiextensionsv1.JSON{{Raw: []byte(asJSON(text))}}} }
	restrict(root, props{Required: []string{"apiVersion", "kind", "metadata"}})
	restrict(root.Fields["apiVersion"], is(j.apiVersion))
	restrict(root.Fields["kind"], is(j.kind))
	restrict(root.Fields["metadata"], props{Required: []string{"name"}})
	restrict(root.Fields["metadata"].Fields["name"], props{
		Pattern: "^" + label + `(\.` + label + ")*$", MaxLength: new(int64(validation.DNS1123SubdomainMaxLength)),
	})
}

// request creates an object, or with stored updates that to the object.
type request struct{ stored, object validator.Object }

func (r request) clone() request {
	if r.stored != nil {
		r.stored = runtime.DeepCopyJSON(r.stored)
	}
	return request{r.stored, runtime.DeepCopyJSON(r.object)}
}

func (r request) sendTo(v *validator.Validator) validator.Result {
	if r.stored != nil {
		return v.Update(r.stored, r.object)
	}
	return v.Create(r.object)
}

// refusals are the earlier release's reasons against a request. A witness has none.
func (j *judge) refusals(r request) (errs field.ErrorList) {
	old, _ := j.validators()
	for _, each := range []request{r, {object: r.stored}} {
		if each.object == nil {
			continue
		}
		result := each.sendTo(old)
		errs = append(errs, result.Errors...)
		metadata, _ := each.object["metadata"].(map[string]any)
		name, _ := metadata["name"].(string)
		if result.Pruned != nil || validation.IsDNS1123Subdomain(name) != nil ||
			each.object["apiVersion"] != j.apiVersion || each.object["kind"] != j.kind {
			errs = append(errs, field.Forbidden(field.NewPath("metadata", "name"), ""))
		}
	}
	return errs
}

// rejection returns the error that one change gives a request, if the later release as a whole rejects it too.
func (j *judge) rejection(e experiment, alone *validator.Validator, r request) *Witness {
	errs := e.errorsIn(r.sendTo(alone))
	if _, next := j.validators(); errs == nil || r.sendTo(next).Errors == nil {
		return nil
	}
	return &Witness{Result: "rejected", Message: message(errs)}
}

// errorsIn leaves out those of a list type that is only there to match an update's items.
func (e experiment) errorsIn(result validator.Result) field.ErrorList {
	return xslices.Filter(result.Errors, func(err *field.Error) bool {
		return err.Type != field.ErrorTypeDuplicate || e.keywords.XListType != nil || e.keywords.XValidations != nil
	})
}

// rejectionOfValue returns an error of the later release that a request would not get without its value at a path.
func (j *judge) rejectionOfValue(at fieldpath.Path, r request) *Witness {
	_, next := j.validators()
	errs, without := r.sendTo(next).Errors, r.clone()
	for _, s := range spotsAt(without.object, at) {
		if value, _ := s.get(); !s.last().IsItem() && (value == nil || j.next.Kept(at) == nil) {
			s.remove()
		}
	}
	if len(errs) <= len(without.sendTo(next).Errors) {
		return nil
	}
	return &Witness{Result: "rejected", Message: message(errs)}
}

// message is the same in every run, though the API server goes through an object's fields in any order.
func message(errs field.ErrorList) string {
	return strings.TrimPrefix(slices.Min(xslices.Map(errs, (*field.Error).Error)), "<nil>: ")
}

// difference compares how the two releases read an object at a path.
func (j *judge) difference(at fieldpath.Path, object validator.Object) *Witness {
	old, next := j.validators()
	before, after := old.Read(object).Object, next.Read(object).Object
	for _, was := range spotsAt(before, at) {
		for _, is := range spotsAt(after, was.path) {
			a, wasSet := was.get()
			b, isSet := is.get()
			if wasSet == isSet && reflect.DeepEqual(a, b) {
				continue
			}
			if _, isGiven := valueAt(object, was.path); isGiven && !isSet {
				return &Witness{Result: "pruned", Message: was.path.String() + " is dropped"}
			}
			both := fmt.Sprintf("%s was %s, and is %s", was.path, was.show(), is.show())
			return &Witness{Result: "changed", Message: both}
		}
	}
	return nil
}

// ratchet stores a witness, and then changes only a label.
func (j *judge) ratchet(e experiment, alone *validator.Validator, r request, w *Witness) {
	if r.stored != nil {
		return
	}
	update := request{r.object, r.object}.clone()
	update.object["metadata"].(map[string]any)["labels"] = map[string]any{"changed": "yes"}
	w.Spared, w.Until = e.errorsIn(update.sendTo(alone)) == nil, e.at
	for i, segment := range e.at {
		if segment.IsItem() && j.next.Kept(e.at[:i]).Keys == nil { // only a list of type map can match its items
			w.Until = e.at[:i]
			break
		}
	}
}
