// Package controller sets up the controllers of the namespaced kinds.
package controller
