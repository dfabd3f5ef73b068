package migration

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	kjson "sigs.k8s.io/json"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/crd/validator"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// applyDefault fills in what users set: a short path leaves out status, and initProvider only merges.
func (s *sequence) applyDefault(e edit) error {
	path, step := e.to[0], *e.rule.Step
	field, target := s.old.At(path), s.targetOf(path)
	step.Settings = maps.Clone(step.Settings)
	switch {
	case s.isShort(e) && (path[0].Name != "spec" || isWithin(path, initPath)):
		return errSkipped
	case !target.arrives && (field == nil || step.Settings["oldValue"] == nil):
		return s.noTarget(e, path)
	case len(step.Settings) == 0 && (field == nil || field.Props.Default == nil):
		return invalidf("the older version has no default for %s; add value", path)
	case len(step.Settings) == 0:
		step.Settings["value"] = field.Props.Default.Raw
	}
	if err := settleValue(step.Settings, "value", target.node); err != nil {
		return invalidf("%s in the newer version %w", target.path, err)
	}
	if err := settleValue(step.Settings, "oldValue", field); err != nil {
		return invalidf("%s in the older version %w", path, err)
	}
	if isWithin(path, forPath) && step.Settings["value"] != nil {
		inInit := initPath.With(path[len(forPath):]...)
		if s.old.At(inInit) != nil || s.targetOf(inInit).inInit {
			return invalidf("initProvider can set %s too, and a default in forProvider would override that; "+
				"remove the field from initProvider, or the rule", path)
		}
	}
	if field == nil {
		e.from = nil
	}
	e.rule = &config.Rule{Step: &step}
	return s.computeInOneBlock(e)
}

// settleValue keeps the digits of a number that is meant as text, such as 1.10, and refuses what the field would.
func settleValue(settings map[string]json.RawMessage, key string, field *schema.Node) error {
	value, _ := jsontree.Parse(string(settings[key])) // nil, if there is none
	if value == nil || field == nil {
		return nil
	}
	if field.Type == shape.String && value.Kind() == jsontree.Number {
		value = jsontree.NewString(value.String())
		settings[key] = value.Append(nil)
	}
	value = field.Shape().Cast(value)
	if allowed := field.EnumValues(); allowed != nil && !slices.Contains(allowed, value.Content()) {
		return fmt.Errorf("allows only %s, and not %s", strings.Join(allowed, ", "), settings[key])
	}
	if problem := rejection(value, field); problem != "" {
		return fmt.Errorf("would reject %s: %s; give another %s", settings[key], problem, key)
	}
	return nil
}

// rejection is the API server's first objection to a value. The step itself refuses one of another type.
func rejection(value *jsontree.Node, field *schema.Node) string {
	const name = "value"
	judge, err := validator.New(&apiextensionsv1.JSONSchemaProps{
		Type: "object", Properties: map[string]apiextensionsv1.JSONSchemaProps{name: *field.Props},
	})
	var decoded any
	if err != nil || value == nil || kjson.UnmarshalCaseSensitivePreserveInts(value.Append(nil), &decoded) != nil {
		return ""
	}
	if problems := judge.Create(validator.Object{name: decoded}).Errors; len(problems) > 0 {
		return problems[0].Error()
	}
	return ""
}
