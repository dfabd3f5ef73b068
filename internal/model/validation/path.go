package validation

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/convgen/convgen/internal/crd/validator"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

func unmarshal(text []byte) (object validator.Object, err error) {
	err = json.Unmarshal(text, &object)
	return object, err
}

// noField is how the API server spells the root, and the place of an error that has its path only in its detail.
const noField = "<nil>"

var pathInDetail = regexp.MustCompile(`^"([^"]*)" | in (\S+\.\S+)$`)

func pathOf(object validator.Object, err *field.Error) fieldpath.Path {
	if match := pathInDetail.FindStringSubmatch(err.Detail); match != nil && err.Field == noField {
		return locate(object, match[1]+match[2])
	}
	return locate(object, err.Field)
}

// locate reads one of the API server's paths. It quotes no key, so only the object shows where one ends.
func locate(value any, text string) (path fieldpath.Path) {
	for text != "" && text != noField {
		text = strings.TrimPrefix(text, ".")
		if list, isList := value.([]any); isList {
			digits, rest, _ := strings.Cut(strings.TrimPrefix(text, "["), "]")
			index, err := strconv.Atoi(digits)
			if err != nil || index < 0 || index >= len(list) {
				return path
			}
			path, value, text = path.Item(index), list[index], rest
			continue
		}
		object, _ := value.(validator.Object)
		name, rest := firstKey(object, text)
		path, value, text = path.Child(name), object[name], rest
	}
	return path
}

// firstKey takes the longest key that an object has off a path, or else the shortest that it could have.
func firstKey(object validator.Object, text string) (name, rest string) {
	name = text
	inner, inBrackets := strings.CutPrefix(text, "[")
	for end := len(inner); end > 0; end-- {
		switch after := inner[end:]; {
		case inBrackets && strings.HasPrefix(after, "]"):
			name, rest = inner[:end], after[1:]
		case !inBrackets && (after == "" || after[0] == '.' || after[0] == '['):
			name, rest = inner[:end], after
		default:
			continue
		}
		if _, found := object[name]; found {
			break
		}
	}
	return name, rest
}

// overlaps reports whether one path may be at or under the other. Both can have wildcards.
func overlaps(a, b fieldpath.Path) bool {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] && a[i] != fieldpath.EveryItem && b[i] != fieldpath.EveryItem {
			return false
		}
	}
	return true
}

func overlapsAny(path fieldpath.Path, others []fieldpath.Path) bool {
	return slices.ContainsFunc(others, func(other fieldpath.Path) bool { return overlaps(path, other) })
}

func withinAny(path fieldpath.Path, blocks []fieldpath.Path) bool {
	return slices.ContainsFunc(blocks, func(b fieldpath.Path) bool { return len(b) <= len(path) && overlaps(path, b) })
}

// set puts a value at a path, and makes the blocks on the way. It does nothing where another type is in the way.
func set(root *jsontree.Node, path fieldpath.Path, value *jsontree.Node) {
	parentPath, last := path[:len(path)-1], path[len(path)-1]
	parent := parentPath.In(root)
	switch {
	case slices.Contains(path, fieldpath.EveryItem):
	case parent == nil && !last.IsItem():
		parent = jsontree.NewObject()
		parent.Set(last.Name, value)
		set(root, parentPath, parent)
	case parent == nil && last.Index == 0:
		set(root, parentPath, jsontree.NewArray(value))
	case parent.Kind() == jsontree.Object && !last.IsItem():
		parent.Set(last.Name, value)
	case parent.Kind() != jsontree.Array || !last.IsItem():
	case last.Index < parent.Len():
		parent.SetItem(last.Index, value)
	case last.Index == parent.Len():
		parent.Push(value)
	}
}
