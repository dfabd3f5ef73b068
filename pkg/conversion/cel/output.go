package cel

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	kubecel "k8s.io/apiserver/pkg/cel"

	"github.com/convgen/convgen/internal/tree/jsontree"
)

var errText = errors.New("a string is not valid UTF-8")

// write turns a result into JSON. It returns nil for what leaves a field unset.
func write(value ref.Val) (*jsontree.Node, error) {
	switch v := value.(type) {
	case types.Null:
		return nil, nil
	case *types.Optional:
		if !v.HasValue() {
			return nil, nil
		}
		return write(v.GetValue())
	case *object:
		return v.node.Clone(), nil
	case *list:
		return v.node.Clone(), nil
	case traits.Mapper:
		return writeMap(v)
	case traits.Lister:
		return writeList(v)
	}
	return writeScalar(value)
}

func writeMap(entries traits.Mapper) (*jsontree.Node, error) {
	node := jsontree.NewObject()
	for _, key := range keysOf(entries) {
		name, ok := key.(types.String)
		if !ok {
			return nil, fmt.Errorf("a map's key is %s, but string is wanted", key.Type().TypeName())
		}
		if !utf8.ValidString(string(name)) {
			return nil, errText
		}
		member, err := write(entries.Get(key))
		if err != nil {
			return nil, err
		}
		node.Set(string(name), member)
	}
	return node, nil
}

func writeList(items traits.Lister) (*jsontree.Node, error) {
	node := jsontree.NewArray()
	node.Grow(int(lengthOf(items)))
	for i := range lengthOf(items) {
		value := items.Get(types.Int(i))
		item, err := write(value)
		switch {
		case err != nil:
			return nil, err
		case item != nil:
			node.Push(item)
		case value.Type() == types.NullType:
			node.Push(jsontree.NewNull())
		}
	}
	return node, nil
}

func writeScalar(value ref.Val) (*jsontree.Node, error) {
	switch v := value.(type) {
	case *types.Err:
		return nil, v
	case types.Bool:
		return jsontree.NewBool(bool(v)), nil
	case types.Int:
		return jsontree.NewNumber(strconv.FormatInt(int64(v), 10)), nil
	case types.Uint:
		if v > math.MaxInt64 {
			return nil, fmt.Errorf("%d is too large for an integer", v)
		}
		return writeScalar(types.Int(v))
	case types.Double:
		if v == 0 { // the API server stores no -0
			return jsontree.NewInt(0), nil
		}
		digits, err := json.Marshal(float64(v))
		return jsontree.NewNumber(string(digits)), err
	}
	text, err := textOf(value)
	if err != nil {
		return nil, err
	}
	if !utf8.ValidString(text) {
		return nil, errText
	}
	return jsontree.NewString(text), nil
}

// textOf spells a value as Kubernetes' Go types do.
func textOf(value ref.Val) (string, error) {
	switch v := value.(type) {
	case types.String:
		return string(v), nil
	case types.Bytes:
		return base64.StdEncoding.EncodeToString(v), nil
	case types.Timestamp:
		text, err := v.MarshalText()
		return string(text), err
	case types.Duration, kubecel.Quantity, *kubecel.Quantity, kubecel.URL, kubecel.IP, kubecel.CIDR, kubecel.Semver:
		return fmt.Sprint(v.Value()), nil
	}
	return "", fmt.Errorf("%s has no form in JSON", value.Type().TypeName())
}
