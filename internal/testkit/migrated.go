package testkit

import (
	"fmt"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// MigratedAsConverted fails unless two objects are equal, apart from convgen's
// annotation in the converted one, and from blocks of initProvider that have no value.
func MigratedAsConverted(migrated, converted *jsontree.Node) error {
	migrated, converted = migrated.Clone(), converted.Clone()
	if annotations := converted.Get("metadata").Get("annotations"); annotations != nil {
		annotations.Set(record.Key, nil)
	}
	for _, object := range []*jsontree.Node{migrated, converted} {
		if metadata := object.Get("metadata"); metadata != nil && metadata.Get("annotations").Len() == 0 {
			metadata.Set("annotations", nil)
		}
		if object.Get("metadata").Len() == 0 {
			object.Set("metadata", nil)
		}
		spec := object.Get("spec")
		empty := dropEmpty(spec.Get("initProvider"))
		if empty {
			spec.Set("initProvider", nil)
		}
	}
	if !jsontree.Equal(migrated, converted) {
		return fmt.Errorf("migrate gave\n%s\nbut convert gave\n%s", migrated.Canonical(), converted.Canonical())
	}
	return nil
}

// dropEmpty removes the members that have no scalar in them, and reports whether the value has none.
func dropEmpty(value *jsontree.Node) bool {
	empty := value.Kind() >= jsontree.Array
	for name, member := range value.Members() {
		memberEmpty := dropEmpty(member)
		if memberEmpty {
			value.Set(name, nil)
		}
		empty = empty && memberEmpty
	}
	for _, item := range value.Items() {
		empty = dropEmpty(item) && empty
	}
	return empty
}
