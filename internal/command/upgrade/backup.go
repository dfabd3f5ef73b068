package upgrade

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"

	"github.com/convgen/convgen/internal/file/durable"
	"github.com/convgen/convgen/internal/format/record"
)

// backUp writes a List that kubectl takes as it is. So each item has only the metadata that a manifest
// may have, and "originals" has all of it. It streams, since a Job has little memory.
func (r *run) backUp(ctx context.Context, kinds []*kind) (path string, err error) {
	return durable.Create(filepath.Clean(r.SaveDir), "convgen-backup", ".json", func(w io.Writer) error {
		var originals []json.RawMessage
		fmt.Fprint(w, `{"apiVersion": "v1", "kind": "List", "items": [`)
		for _, k := range kinds {
			err := r.eachOf(ctx, k, func(o *object) error {
				item, original, err := split(o, k.turns())
				if len(originals) > 0 {
					fmt.Fprint(w, ",")
				}
				originals = append(originals, original)
				fmt.Fprintf(w, "\n%s", item)
				return err
			})
			if err != nil {
				return fmt.Errorf("list %s: %s", k.crdName(), reasonOf(err))
			}
		}
		fmt.Fprint(w, "\n], \"originals\": [")
		for i, original := range originals {
			if i > 0 {
				fmt.Fprint(w, ",")
			}
			fmt.Fprintf(w, "\n%s", original)
		}
		_, err := fmt.Fprint(w, "\n]}\n") // the writer keeps its first error
		return err
	})
}

// split leaves owner references out of the item: if the owner were gone, the garbage
// collector would delete the restored object, and the provider then the resource.
func split(o *object, retired []string) (item, original []byte, err error) {
	head := &object{Object: map[string]any{"metadata": o.Object["metadata"]}}
	head.SetGroupVersionKind(o.GroupVersionKind())
	if original, err = json.Marshal(head.Object); err != nil {
		return nil, nil, err
	}
	delete(o.Object, "metadata")
	o.SetName(head.GetName())
	o.SetNamespace(head.GetNamespace())
	o.SetLabels(head.GetLabels())
	annotations := head.GetAnnotations()
	if err := clearRecords(annotations, retired); err != nil {
		return nil, nil, err
	}
	o.SetAnnotations(annotations)
	item, err = json.Marshal(o.Object)
	return item, original, err
}

// clearRecords does to an item what retiring does to its object. That mostly leaves no
// annotation, which whoever restores the item would own, and so bring back stale values.
func clearRecords(annotations map[string]string, retired []string) error {
	records := record.Parse(annotations[record.Key])
	for _, version := range retired {
		records.Retire(version)
	}
	text, err := records.Encode(record.SizeOfOthers(annotations))
	if delete(annotations, record.Key); text != "" {
		annotations[record.Key] = text
	}
	return err
}
