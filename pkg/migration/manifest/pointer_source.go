package manifest

import (
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// giveSources lets each patch that copies from the composite ask the XRD what it can copy.
func (r *run) giveSources(uses []*use, composition *jsontree.Node) {
	composite := resource.TypeOf(compositeTypeRef.In(composition))
	for _, u := range uses {
		name, from := u.holder.Get("type").Text(), newUse(nil, u.holder, "fromFieldPath", "")
		isCopy := u.list != nil && from != nil && u.holder.Get("transforms").Len() == 0
		if isCopy && (name == "" || name == "FromCompositeFieldPath") {
			u.source = func() *schema.Node { return r.composites.Schema(composite).Exactly(from[0].old) }
		}
	}
}

// narrowed returns a schema without the fields that the API server prunes from a value's source, which may be nil.
func narrowed(n, source *schema.Node) *schema.Node {
	if n == nil || source == nil || n.Type != source.Type || n.IsScalar() || source.Others != nil {
		return n
	}
	own := *n
	own.Items, own.Fields = narrowed(n.Items, source.Items), map[string]*schema.Node{}
	for name, field := range n.Fields {
		if source.Fields[name] != nil {
			own.Fields[name] = narrowed(field, source.Fields[name])
		}
	}
	return &own
}

// hasItems reports whether a source is a list that cannot be empty.
func hasItems(source *schema.Node) bool {
	return source.IsList() && source.Props.MinItems != nil && *source.Props.MinItems > 0
}

// fitsOneItem is false for a source that is no list, on which an index is a fatal error, or that has several items.
func fitsOneItem(source *schema.Node) bool {
	return !source.IsObject() && !source.IsMap() && (!hasItems(source) || *source.Props.MinItems == 1)
}
