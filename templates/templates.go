// Package templates holds the text of the generated files that do not depend on
// a provider's Go types. Generated code does not import it.
package templates

import "embed"

// FS has a template for each such file.
//
//go:embed *.tmpl
var FS embed.FS
