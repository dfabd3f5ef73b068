//go:build e2e

// Package e2e runs the provider's own binary under Crossplane. Use `make e2e`.
package e2e

import "testing"

func TestUnderCrossplane(t *testing.T) {
	releases := buildReleases(t)
	t.Run("a bump and its rollbacks harm nothing", func(t *testing.T) { testBump(t, releases) })
	t.Run("a webhook that drops the move is caught", func(t *testing.T) { testDroppedMove(t, releases) })
	t.Run("stamped rules are found", func(t *testing.T) { testStampedRules(t, releases) })
	t.Run("Terraform decides what is replaced", func(t *testing.T) { testReplace(t, releases) })
}
