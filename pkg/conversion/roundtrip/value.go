package roundtrip

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime"
	kjson "sigs.k8s.io/json"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// object is JSON as the API server holds it, with int64 and float64 numbers.
type object = map[string]any

var unmarshal, clone = kjson.UnmarshalCaseSensitivePreserveInts, runtime.DeepCopyJSON

func decode(text []byte) (o object, err error) {
	err = unmarshal(text, &o)
	if err == nil && o == nil {
		err = errors.New("expected an object, found null")
	}
	asStored(o)
	return o, err
}

// asStored turns 1.0 into 1, as writing an object and reading it again does.
func asStored(value any) any {
	switch value := value.(type) {
	case object:
		for name, inner := range value {
			value[name] = asStored(inner)
		}
	case []any:
		for i, item := range value {
			value[i] = asStored(item)
		}
	case float64:
		if whole, err := strconv.ParseInt(string(encode(value)), 10, 64); err == nil {
			return whole
		}
	}
	return value
}

// dropNulls deletes null members at any depth. mergo keeps or drops one by what else the blocks have.
func dropNulls(value any) {
	switch value := value.(type) {
	case object:
		maps.DeleteFunc(value, func(_ string, inner any) bool { return inner == nil })
		for _, inner := range value {
			dropNulls(inner)
		}
	case []any:
		for _, item := range value {
			dropNulls(item)
		}
	}
}

func encode(value any) []byte {
	text, _ := json.Marshal(value) // it holds only JSON's own types
	return text
}

// sortedKeys lists the keys that any of the maps has.
func sortedKeys[K ~string, V any](all ...map[K]V) (keys []K) {
	for _, m := range all {
		keys = slices.AppendSeq(keys, maps.Keys(m))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// member follows names through objects. It returns nil where one is missing.
func member(value any, names ...string) any {
	for _, name := range names {
		o, _ := value.(object)
		value = o[name]
	}
	return value
}

func objectAt(value any, names ...string) object {
	o, _ := member(value, names...).(object)
	return o
}

// annotationOf returns "" where there is none.
func annotationOf(o object, key string) string {
	text, _ := member(o, "metadata", "annotations", key).(string)
	return text
}

// withoutRecord returns an object as law 1 compares it.
func withoutRecord(o object) object {
	o = maps.Clone(o)
	metadata, annotations := maps.Clone(objectAt(o, "metadata")), maps.Clone(objectAt(o, "metadata", "annotations"))
	delete(annotations, record.Key)
	delete(metadata, "annotations")
	delete(o, "metadata")
	if len(annotations) > 0 {
		metadata["annotations"] = annotations
	}
	if len(metadata) > 0 {
		o["metadata"] = metadata
	}
	return o
}

// differences lists the paths at which got is not want, with both values.
func differences(path fieldpath.Path, want, got any) []string {
	if reflect.DeepEqual(want, got) {
		return nil
	}
	reporter := &pathReporter{root: path}
	cmp.Equal(want, got, cmp.Reporter(reporter))
	return reporter.found
}

type pathReporter struct {
	root  fieldpath.Path
	steps cmp.Path
	found []string
}

func (r *pathReporter) PushStep(step cmp.PathStep) { r.steps = append(r.steps, step) }

func (r *pathReporter) PopStep() { r.steps = r.steps[:len(r.steps)-1] }

func (r *pathReporter) Report(result cmp.Result) {
	if result.Equal() {
		return
	}
	path := r.root
	for _, step := range r.steps {
		switch step := step.(type) {
		case cmp.MapIndex:
			path = path.Child(step.Key().String())
		case cmp.SliceIndex:
			path = path.Item(max(step.SplitKeys()))
		}
	}
	want, got := r.steps.Last().Values()
	r.found = append(r.found, fmt.Sprintf("%s: want %s, got %s", path, show(want), show(got)))
}

func show(value reflect.Value) string {
	if !value.IsValid() || value.Interface() == nil {
		return "nothing"
	}
	return fmt.Sprintf("%.200s", encode(value.Interface()))
}
