package step

import "github.com/convgen/convgen/internal/tree/jsontree"

// Convert is conversion.Converter's Append for an object that is parsed already. It changes the object.
type Convert func(out []byte, object *jsontree.Node, version string) ([]byte, error)

// ConvertWith returns the Convert of a *conversion.Converter with conversion.Options. That package sets it.
var ConvertWith func(converter, options any) Convert
