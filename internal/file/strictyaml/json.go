package strictyaml

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/convgen/convgen/internal/tree/jsontree"
)

// oneLineOfJSON returns the tree of such a text, as a CRD's stamps are, or else nil. A YAML
// parser would refuse its long keys and some of its characters, and take others for line breaks.
func oneLineOfJSON(text string) *yaml.Node {
	if strings.Contains(strings.TrimRight(text, "\r\n"), "\n") {
		return nil
	}
	value, err := jsontree.Parse(text)
	if err != nil {
		return nil
	}
	return nodeOf(value)
}

// nodeOf keeps a repeated key, which is a mistake to report.
func nodeOf(value *jsontree.Node) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Line: 1}
	switch value.Kind() {
	case jsontree.Object:
		node.Kind = yaml.MappingNode
	case jsontree.Array:
		node.Kind = yaml.SequenceNode
	case jsontree.String:
		node.Tag, node.Value = "!!str", value.Text()
	default:
		node.Value = value.String()
	}
	for name, member := range value.Scan() {
		if node.Kind == yaml.MappingNode {
			node.Content = append(node.Content, nodeOf(jsontree.NewString(name)))
		}
		node.Content = append(node.Content, nodeOf(member))
	}
	return node
}
