package roundtrip

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/runtime"
	kjson "sigs.k8s.io/json"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/support/xslices"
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
	return xslices.SortedSet(keys)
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
func differences(path fieldpath.Path, want, got any) (found []string) {
	if reflect.DeepEqual(want, got) {
		return nil
	}
	wantList, _ := want.([]any)
	if gotList, _ := got.([]any); len(gotList) == len(wantList) {
		for i := range wantList {
			found = append(found, differences(path.Item(i), wantList[i], gotList[i])...)
		}
	}
	if wantBlock, gotBlock := objectAt(want), objectAt(got); wantBlock != nil && gotBlock != nil {
		for _, name := range sortedKeys(wantBlock, gotBlock) {
			found = append(found, differences(path.Child(name), wantBlock[name], gotBlock[name])...)
		}
	}
	if found == nil {
		return []string{mismatch(path, want, got)}
	}
	return found
}

func mismatch(path fieldpath.Path, want, got any) string {
	if want == nil && got == nil {
		return fmt.Sprintf("%s: it is null in one, and absent from the other", path)
	}
	return fmt.Sprintf("%s: want %s, got %s", path, show(want), show(got))
}

func show(value any) string {
	if value == nil {
		return "nothing"
	}
	return fmt.Sprintf("%.200s", encode(value))
}
