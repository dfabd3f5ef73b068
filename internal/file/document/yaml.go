package document

import (
	"bytes"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/convgen/convgen/internal/tree/jsontree"
)

// ToYAML writes a value in kubectl's style. Keys keep their order, and numbers their digits.
func ToYAML(value *jsontree.Node) ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	if err := encoder.Encode(YAMLNode(value, yamlString)); err != nil {
		return nil, err
	}
	err := encoder.Close()
	return out.Bytes(), err
}

// YAMLNode returns the library's tree for a value. spell makes the nodes of keys and strings.
func YAMLNode(value *jsontree.Node, spell func(string) *yaml.Node) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode}
	switch value.Kind() {
	case jsontree.Object:
		node.Kind = yaml.MappingNode
		for name, member := range value.Members() {
			node.Content = append(node.Content, spell(name), YAMLNode(member, spell))
		}
	case jsontree.Array:
		node.Kind = yaml.SequenceNode
		for _, item := range value.Items() {
			node.Content = append(node.Content, YAMLNode(item, spell))
		}
	case jsontree.String:
		node = spell(value.Text())
	default:
		node.Value = value.String()
	}
	return node
}

func yamlString(text string) *yaml.Node {
	// Encode knows which words need quotes, YAML 1.1's yes and no included. It
	// misses the merge key, and mangles some blocks that start with space.
	node := new(yaml.Node)
	if text == "<<" || strings.TrimLeft(text, " \t\r\n") != text || node.Encode(text) != nil || node.Value != text {
		return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: text}
	}
	return node
}
