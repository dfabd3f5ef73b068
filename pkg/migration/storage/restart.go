package storage

import (
	"github.com/convgen/convgen/internal/crossplane/policycheck"
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/policy"
)

// restartFindings reports a resource whose name only the running provider knows. upjet learns
// the name after an asynchronous create, and the reconciler stores it only when it late-initializes.
func restartFindings(k *kind, o *object, settings *jsontree.Node) finding.List {
	policies := policycheck.Of(settings)
	storesNoName := policies.Allows(policy.Create) && !policies.Allows(policy.LateInitialize)
	exists := settings.Get("status").Get("atProvider").Get("id").Text() != ""
	if !storesNoName || !exists || o.GetAnnotations()[record.ExternalNameKey] != "" {
		return nil
	}
	place := at(k.name, nameOf(o), `metadata.annotations["`+record.ExternalNameKey+`"]`)
	return finding.List{finding.NoExternalName.At(place,
		"is not set, though the resource exists; an install restarts the provider, which may then create a second one",
		"set it to the resource's name, which status.atProvider.id is or holds")}
}
