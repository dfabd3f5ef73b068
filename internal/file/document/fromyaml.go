package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	yaml "go.yaml.in/yaml/v2"
	yamlnodes "go.yaml.in/yaml/v3"

	"github.com/convgen/convgen/internal/tree/gojson"
)

// fromYAML converts one document with the parser that kubectl has. Unlike
// kubectl's function, it does not drop what follows the first value.
func fromYAML(text []byte) (string, error) {
	value, err := decodeYAML(text, true)
	if _, repeatsAKey := errors.AsType[*yaml.TypeError](err); repeatsAKey {
		err = checkTopLevelKeys(text)
		if err == nil {
			value, err = decodeYAML(text, false)
		}
	}
	if err != nil {
		return "", err
	}
	if limit := aliasAllowance + aliasFactor*len(text); textSize(value) > limit {
		return "", fmt.Errorf("its aliases make more than %d MiB of text, so use fewer of them", limit>>20)
	}
	var out bytes.Buffer
	err = gojson.Write(&out, withTextKeys(value), "")
	return string(bytes.TrimSpace(out.Bytes())), err
}

// The library limits how many values aliases may make, and not how long they are.
const aliasAllowance, aliasFactor = 16 << 20, 10

func textSize(value any) (size int) {
	switch value := value.(type) {
	case string:
		return len(value)
	case map[any]any:
		for key, member := range value {
			size += textSize(key) + textSize(member)
		}
	case []any:
		for _, item := range value {
			size += textSize(item)
		}
	}
	return size
}

func decodeYAML(text []byte, strict bool) (value any, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.SetStrict(strict)
	err = decoder.Decode(&value)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	err = decoder.Decode(new(any))
	if !errors.Is(err, io.EOF) {
		return nil, errors.Join(err, errors.New("more follows the document; put --- between documents"))
	}
	return value, nil
}

// checkTopLevelKeys finds objects that were joined without ---. Deeper down the
// last of two keys counts, as it does for Kubernetes.
func checkTopLevelKeys(text []byte) error {
	var root yamlnodes.Node
	err := yamlnodes.Unmarshal(text, &root)
	if err != nil || len(root.Content) == 0 || root.Content[0].Kind != yamlnodes.MappingNode {
		return err
	}
	seen := map[string]bool{}
	for i, key := range root.Content[0].Content {
		if i%2 == 0 && seen[key.Value] && key.Value != "<<" {
			return fmt.Errorf("line %d: %q is there twice, so a --- may be missing", key.Line, key.Value)
		}
		seen[key.Value] = seen[key.Value] || i%2 == 0
	}
	return nil
}

func withTextKeys(value any) any {
	switch value := value.(type) {
	case map[any]any:
		object := make(map[string]any, len(value))
		for key, member := range value {
			name, isText := key.(string)
			if !isText {
				name = fmt.Sprint(key)
				if _, taken := value[name]; taken {
					continue // so that the result does not depend on the map's order
				}
			}
			object[name] = withTextKeys(member)
		}
		return object
	case []any:
		for i, item := range value {
			value[i] = withTextKeys(item)
		}
	}
	return value
}
