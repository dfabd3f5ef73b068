package step

import "github.com/convgen/convgen/internal/tree/jsontree"

// Convert is conversion.Converter's Append for an object that is parsed already. It changes the object.
type Convert func(out []byte, object *jsontree.Node, version string) ([]byte, error)

// AroundGoTypes is for an object that a *conversion.Converter leaves to Go types, which hide what server-side apply
// goes by. It changes the object, and returns what must change the result, or nil if there is nothing to do.
var AroundGoTypes func(converter any, object *jsontree.Node, version string) (after func(result *jsontree.Node))

// ConvertWith returns the Convert of a *conversion.Converter with conversion.Options. That package sets it.
var ConvertWith func(converter, options any) Convert
