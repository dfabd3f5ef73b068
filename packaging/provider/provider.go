// Package provider holds the files for a provider's CI, which convgen init copies.
package provider

import _ "embed" // for the files

// Workflow is for GitHub Actions.
//
//go:embed convgen.yml
var Workflow string

// Matcher makes the workflow show findings on their lines.
//
//go:embed convgen-matcher.json
var Matcher string
