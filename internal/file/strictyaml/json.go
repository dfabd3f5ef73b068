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

// JSON returns any value as JSON. A scalar that JSON would spell otherwise, such as a date or 0x10, is text.
func (v Value) JSON() *jsontree.Node {
	switch {
	case v.IsMapping():
		object := jsontree.NewObject()
		v.Pairs(func(key, value Value) { object.Set(key.Text(), value.JSON()) })
		return object
	case v.IsList():
		list := jsontree.NewArray()
		v.Items(func(item Value) { list.Push(item.JSON()) })
		return list
	case v.isNull():
		return jsontree.NewNull()
	}
	literal, err := jsontree.Parse(v.node.Value)
	if err != nil || v.node.ShortTag() == "!!str" {
		return jsontree.NewString(v.node.Value)
	}
	return literal
}
