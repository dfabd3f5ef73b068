package storage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/convgen/convgen/internal/crd/validator"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

var statusField = fieldpath.Of("status")

// judge is the API server for one version.
type judge struct {
	// rules validates without defaulting: the server does not default a stored object in the version that
	// it converts it to, so a default there is a change, and ratcheting does not spare the block around it.
	reader, rules *validator.Validator
	// hasStatus says that status is a subresource, which a create leaves out.
	hasStatus bool
}

func newJudges(d *definition) (map[string]*judge, error) {
	judges := map[string]*judge{}
	for _, v := range d.Spec.Versions {
		schema := &schemaProps{Type: "object", XPreserveUnknownFields: new(true)}
		if v.Schema != nil && v.Schema.OpenAPIV3Schema != nil && !d.Spec.PreserveUnknownFields {
			schema = v.Schema.OpenAPIV3Schema
		}
		bare := schema.DeepCopy()
		strip(bare)
		reader, err := validator.New(schema)
		rules, bareErr := validator.New(bare)
		if err := cmp.Or(err, bareErr); err != nil {
			return nil, fmt.Errorf("version %s: %w", v.Name, err)
		}
		judges[v.Name] = &judge{reader, rules, v.Subresources != nil && v.Subresources.Status != nil}
	}
	return judges, nil
}

func (j *judge) read(o *object) *object { return &object{Object: j.reader.Read(o.Object).Object} }

// strip removes the defaults. It also leaves each rule only its fixed message, since a finding never holds a value.
func strip(s *schemaProps) {
	s.Default = nil
	for i := range s.XValidations {
		s.XValidations[i].MessageExpression = ""
	}
	for name, property := range s.Properties {
		strip(&property)
		s.Properties[name] = property
	}
	if s.Items != nil && s.Items.Schema != nil {
		strip(s.Items.Schema)
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil {
		strip(s.AdditionalProperties.Schema)
	}
}

// rejection is one of the API server's errors.
type rejection struct {
	path, reason string
	// sort is what is the same about an error in any version.
	sort string
	// onUpdate says that ratcheting does not spare it.
	onUpdate bool
}

// A field has at most one error of each of these types.
var limitErrors = []field.ErrorType{field.ErrorTypeNotSupported, field.ErrorTypeTooLong, field.ErrorTypeTooMany}

func rejectionOf(err *field.Error, onUpdate bool) rejection {
	path := strings.TrimPrefix(err.Field, "<nil>")
	reason := strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(err.Detail, path), " in body"))
	if _, rule, failed := strings.Cut(reason, " evaluating rule: "); failed {
		reason = "an error in the rule " + rule
	} else if err.Type == field.ErrorTypeTypeInvalid {
		reason, _, _ = strings.Cut(reason, `: "`)
	}
	r := rejection{path, finding.Join(": ", err.Type.String(), reason), string(err.Type), onUpdate}
	if !slices.Contains(limitErrors, err.Type) {
		r.sort = r.reason
	}
	return r
}

// rejections returns the errors of writing an object back as it is, and of creating it anew.
func (j *judge) rejections(o *object) (found []rejection) {
	add := func(errs field.ErrorList, onUpdate bool, within string) {
		for _, err := range errs {
			r := rejectionOf(err, onUpdate)
			isKnown := func(known rejection) bool { return known.path == r.path && known.reason == r.reason }
			if strings.HasPrefix(r.path, within) && !slices.ContainsFunc(found, isKnown) {
				found = append(found, r)
			}
		}
	}
	request := j.read(o).Object
	add(j.rules.Update(o.Object, request).Errors, true, "")
	if j.hasStatus && request["status"] != nil {
		add(j.rules.Create(request).Errors, false, "status")
		delete(request, "status")
	}
	add(j.rules.Create(request).Errors, false, "")
	return found
}

// rejected validates an object as a version of the next release shows it.
func (u *upgrade) rejected(o, converted *object) (found finding.List) {
	stored, version := versionOf(o.GetAPIVersion()), versionOf(converted.GetAPIVersion())
	rejections := u.next[version].rejections(converted)
	if len(rejections) == 0 {
		return nil
	}
	var earlier []rejection
	if version != stored && u.old[version] != nil && !u.changesVersion(stored) {
		earlier = u.old[version].rejections(converted)
	}
	for _, r := range u.old[stored].rejections(o) {
		r.path = u.follow(r.path, stored, version)
		earlier = append(earlier, r)
	}
	for _, r := range rejections {
		isSame := func(e rejection) bool { return e.path == r.path && e.sort == r.sort && (e.onUpdate || !r.onUpdate) }
		found = append(found, u.rejectionFinding(o, version, r, slices.ContainsFunc(earlier, isSame)))
	}
	return found
}

func (u *upgrade) rejectionFinding(o *object, version string, r rejection, already bool) finding.Finding {
	report := func(outcome, remedy string) finding.Finding {
		return finding.ObjectRejected.At(u.in(o, r.path),
			fmt.Sprintf("%s of the --crds rejects this (%s)%s", version, r.reason, outcome), remedy)
	}
	remedy := "change the value before you install them"
	if u.old[version] == nil && u.mayLackARule() {
		remedy += ", or if the field was renamed, give the provider's --config"
	}
	switch {
	case already:
		return report(", as the installed CRD does", "change the value").AsWarning()
	case r.onUpdate:
		return report(" in every update, since ratcheting does not spare it", remedy)
	case u.next[version].hasStatus && fieldpath.Within(r.path, "status"):
		return report(", though ratcheting spares it while it is unchanged",
			"see that the provider no longer writes such a value").AsWarning()
	default:
		return report(" in a re-create or a restore from a backup, though ratcheting spares an update "+
			"that leaves it unchanged", remedy)
	}
}
