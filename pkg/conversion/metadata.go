package conversion

import (
	"errors"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// metadata is what the hops need of an object's metadata.
type metadata struct {
	preserved record.Annotation
	upjet     string
	apply     record.Apply
}

func readMetadata(root *jsontree.Node) metadata {
	meta := root.Get("metadata")
	annotations, hasUID := meta.Get("annotations"), meta.Get("uid").Text() != ""
	return metadata{
		preserved: record.Parse(annotations.Get(record.Key).Text()),
		upjet:     annotations.Get(record.UpjetKey).Text(),
		apply:     record.Apply{HasUID: hasUID, HasManagedFields: meta.Get("managedFields") != nil},
	}
}

// write changes nothing but convgen's annotation and the blocks around it.
func (m *metadata) write(root *jsontree.Node, forAPIServer bool) error {
	meta := root.Get("metadata")
	annotations := meta.Get("annotations")
	others := 0
	for name, value := range annotations.Members() {
		if name != record.Key {
			others += len(name) + len(value.Text())
		}
	}
	text, err := m.preserved.Encode(others)
	if err != nil {
		return err
	}
	if meta == nil && (text != "" || forAPIServer) {
		meta = jsontree.NewObject()
		root.Set("metadata", meta)
	}
	if text == "" {
		if annotations.Member(record.Key) != nil {
			annotations.Set(record.Key, nil)
			dropIfEmpty(meta, "annotations")
			if !forAPIServer {
				dropIfEmpty(root, "metadata")
			}
		}
		return nil
	}
	if annotations == nil && meta.Kind() == jsontree.Object {
		annotations = jsontree.NewObject()
		meta.Set("annotations", annotations)
	}
	if annotations.Kind() != jsontree.Object {
		return errors.New("metadata.annotations cannot take what must be preserved; make it and metadata objects")
	}
	annotations.Set(record.Key, jsontree.NewString(text))
	return nil
}

func dropIfEmpty(parent *jsontree.Node, name string) {
	if parent.Get(name).Len() == 0 {
		parent.Set(name, nil)
	}
}
