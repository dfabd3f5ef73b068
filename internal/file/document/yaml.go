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
	if err := encoder.Encode(yamlNode(value)); err != nil {
		return nil, err
	}
	err := encoder.Close()
	return out.Bytes(), err
}

func yamlNode(value *jsontree.Node) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode}
	switch value.Kind() {
	case jsontree.Object:
		node.Kind = yaml.MappingNode
		for name, member := range value.Members() {
			node.Content = append(node.Content, yamlString(name), yamlNode(member))
		}
	case jsontree.Array:
		node.Kind = yaml.SequenceNode
		for _, item := range value.Items() {
			node.Content = append(node.Content, yamlNode(item))
		}
	case jsontree.String:
		node = yamlString(value.Text())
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
