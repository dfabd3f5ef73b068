package upjet

import (
	"fmt"

	"github.com/crossplane/upjet/v2/pkg/config"
)

// deprecate marks the versions that the provider has not marked itself. upjet writes the markers into their types.
//
// It is for the phase stored. In served, a rollback still retires the new version, so it is too early to
// send everyone there. The controllers watch the newest version, so they get no warning.
func deprecate(resource *config.Resource, versions []string, successor string) error {
	for _, version := range versions {
		if _, isOwn := resource.IsVersionDeprecated(version); isOwn {
			continue
		}
		// The API server takes 256 bytes, and upjet puts the text between double quotes as it is.
		warning := fmt.Sprintf("%s %s is deprecated. Move manifests to %s with 'convgen migrate', "+
			"and the cluster with 'convgen upgrade'.", resource.Kind, version, successor)
		if err := resource.SetDeprecatedVersion(version, config.VersionDeprecation{Warning: warning}); err != nil {
			return err
		}
	}
	return nil
}
