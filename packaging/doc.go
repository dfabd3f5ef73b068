// Package packaging has no code. Its tests try the files in provider/, which providers copy.
// Those in serve/ run the webhook for XRDs, and `make e2e` tries them.
package packaging
