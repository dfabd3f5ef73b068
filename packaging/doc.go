// Package packaging has no code. Its tests try the files in provider/, which providers copy.
package packaging
