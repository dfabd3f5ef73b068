// Package upjet is a whole Crossplane provider that upjet generates, and that convgen
// has bumped. Its cloud is a server on loopback, so `make e2e` can run it under Crossplane.
package upjet
