package conversion

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	yamlv2 "go.yaml.in/yaml/v2"
	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/internal/tree/jsontree"
)

// mostContent is the most bytes that aliases may expand to. No larger request reaches the API server.
const mostContent = 3 << 20

var errOtherContent = errors.New("the YAML and its content would differ")

// readYAML reads as kubectl does. That library ignores all after the first document, expands
// aliases without bound, and takes either of the keys 1 and "1" at random, so those are refused.
func readYAML(text string) (*jsontree.Node, error) {
	decoder := yamlv2.NewDecoder(strings.NewReader(text))
	var document, next any
	err := decoder.Decode(&document)
	for err == nil && next == nil {
		err = decoder.Decode(&next)
	}
	var size extent
	if size.add(document); !errors.Is(err, io.EOF) || size.bytes > mostContent {
		return nil, errOtherContent
	}
	converted, err := yaml.YAMLToJSONStrict([]byte(text))
	if err != nil {
		return nil, err
	}
	content, err := jsontree.Parse(string(converted))
	if err == nil && countMembers(content) != size.members {
		return nil, errOtherContent
	}
	return content, err
}

// extent is the size of decoded YAML.
type extent struct{ members, bytes int }

func (e *extent) add(value any) {
	switch value := value.(type) {
	case string:
		e.bytes += len(value)
	case []any:
		for _, item := range value {
			e.add(item)
		}
	case map[any]any:
		e.members += len(value)
		for key, member := range value {
			e.add(key)
			e.add(member)
		}
	}
}

func countMembers(value *jsontree.Node) (count int) {
	names := map[string]bool{} // keys that are not UTF-8 may be written alike
	for name, member := range value.Members() {
		names[name] = true
		count += countMembers(member)
	}
	for _, item := range value.Items() {
		count += countMembers(item)
	}
	return count + len(names)
}

// writeYAML does not read the JSON as YAML, to which some characters are line breaks or errors.
func writeYAML(content *jsontree.Node) (string, error) {
	decoder := json.NewDecoder(strings.NewReader(content.Content()))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return "", err
	}
	written, err := yamlv2.Marshal(value)
	text := string(written)
	// The library does not quote this key, which then merges its value into the block.
	if strings.Contains(text, "<<:") {
		if back, _ := readYAML(text); !jsontree.Equal(back, content) {
			return "", errOtherContent
		}
	}
	return text, err
}
