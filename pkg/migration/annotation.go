package migration

import "github.com/convgen/convgen/internal/tree/jsontree"

// Annotation returns one of the CRD's annotations, without decoding its schemas.
func (k *Kind) Annotation(key string) string {
	root, _ := jsontree.Parse(k.crd.JSON) // documents hold only valid JSON
	return root.Get("metadata").Get("annotations").Get(key).Text()
}
