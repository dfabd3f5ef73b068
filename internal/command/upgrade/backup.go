package upgrade

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"

	"github.com/convgen/convgen/internal/file/durable"
)

// backUp writes a List that kubectl takes as it is. So each item has only the metadata that a manifest
// may have, and "originals" has all of it. It streams, since a Job has little memory.
func (r *run) backUp(ctx context.Context, kinds []*kind) (path string, err error) {
	return durable.Create(filepath.Clean(r.SaveDir), "convgen-backup", ".json", func(w io.Writer) error {
		var originals []json.RawMessage
		fmt.Fprint(w, `{"apiVersion": "v1", "kind": "List", "items": [`)
		for _, k := range kinds {
			err := r.eachOf(ctx, k, func(o *object) error {
				item, original, err := split(o)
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
func split(o *object) (item, original []byte, err error) {
	head := &object{Object: map[string]any{"metadata": o.Object["metadata"]}}
	head.SetGroupVersionKind(o.GroupVersionKind())
	if original, err = json.Marshal(head.Object); err != nil {
		return nil, nil, err
	}
	delete(o.Object, "metadata")
	o.SetName(head.GetName())
	o.SetNamespace(head.GetNamespace())
	o.SetLabels(head.GetLabels())
	o.SetAnnotations(head.GetAnnotations())
	item, err = json.Marshal(o.Object)
	return item, original, err
}
