// Package jsontree keeps an import path that the tests in promised/ name. Use internal/tree/jsontree.
package jsontree

import "github.com/convgen/convgen/internal/tree/jsontree"

// What those tests call.
var (
	Parse = jsontree.Parse
	Equal = jsontree.Equal
)
