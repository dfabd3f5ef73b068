// Package bumped has only tests. They put what bump writes before the API server's own code.
package bumped
