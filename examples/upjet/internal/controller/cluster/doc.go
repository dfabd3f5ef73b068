// Package controller sets up the controllers of the cluster-scoped kinds.
package controller
