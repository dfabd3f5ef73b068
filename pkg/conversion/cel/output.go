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
	limits "k8s.io/apiserver/pkg/apis/cel"
	kubecel "k8s.io/apiserver/pkg/cel"

	"github.com/convgen/convgen/internal/tree/jsontree"
)

// maxSize is the most bytes that a value may have. No larger request reaches the API server.
const maxSize = limits.MaxRequestSizeBytes

var (
	errSize = fmt.Errorf("a value is larger than %d MiB", maxSize>>20)
	errText = errors.New("a string is not valid UTF-8")
)

// output turns a result into JSON, and counts its bytes.
type output struct{ size int64 }

// write returns nil for what leaves a field unset.
func (o *output) write(value ref.Val) (node *jsontree.Node, err error) {
	o.size++ // a comma or bracket, so that even what is unset counts
	switch v := value.(type) {
	case types.Null:
	case *types.Optional:
		if v.HasValue() {
			return o.write(v.GetValue())
		}
	case *object:
		node = v.node.Clone()
	case *list:
		node = v.node.Clone()
	case traits.Mapper:
		return o.writeMap(v)
	case traits.Lister:
		return o.writeList(v)
	default:
		node, err = writeScalar(value)
	}
	o.size += int64(len(node.String()))
	if o.size > maxSize {
		return nil, errSize
	}
	return node, err
}

func (o *output) writeMap(entries traits.Mapper) (*jsontree.Node, error) {
	node := jsontree.NewObject()
	for it := entries.Iterator(); it.HasNext() == types.True; {
		key := it.Next()
		name, ok := key.(types.String)
		if !ok {
			return nil, fmt.Errorf("a map's key is %s, but string is wanted", key.Type().TypeName())
		}
		if !utf8.ValidString(string(name)) {
			return nil, errText
		}
		o.size += int64(len(name) + len(`"":`))
		member, err := o.write(entries.Get(key))
		if err != nil {
			return nil, err
		}
		node.Set(string(name), member)
	}
	return o.bounded(node)
}

func (o *output) writeList(items traits.Lister) (*jsontree.Node, error) {
	node := jsontree.NewArray()
	for it := items.Iterator(); it.HasNext() == types.True; {
		value := it.Next()
		item, err := o.write(value)
		switch {
		case err != nil:
			return nil, err
		case item != nil:
			node.Push(item)
		case value.Type() == types.NullType:
			node.Push(jsontree.NewNull())
		}
	}
	return o.bounded(node)
}

func (o *output) bounded(node *jsontree.Node) (*jsontree.Node, error) {
	if o.size > maxSize {
		return nil, errSize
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
	case types.Duration:
		return v.Duration.String(), nil
	case kubecel.Quantity, *kubecel.Quantity, kubecel.URL, kubecel.IP, kubecel.CIDR, kubecel.Semver:
		return fmt.Sprint(v.Value()), nil
	}
	return "", fmt.Errorf("%s has no form in JSON", value.Type().TypeName())
}
