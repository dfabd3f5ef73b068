package storage

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/model/finding"
)

// retiredPrefix and a version are the type of a CRD's condition. Once the version
// is gone, only that tells it from a mistyped one. A new release keeps a CRD's status.
const retiredPrefix = "convgen.dev/retired-"

var usualVersion = regexp.MustCompile(`^v[1-9][0-9]*((alpha|beta)[1-9][0-9]*)?$`)

func retiredCondition(version string) apiextensionsv1.CustomResourceDefinitionConditionType {
	return apiextensionsv1.CustomResourceDefinitionConditionType(retiredPrefix + version)
}

func noteRetired(d *definition, version string) {
	apihelpers.SetCRDCondition(d, apiextensionsv1.CustomResourceDefinitionCondition{
		Type: retiredCondition(version), Status: apiextensionsv1.ConditionTrue,
		Reason: "Migrated", Message: "convgen storage migrate --retire " + version + " has finished",
	})
}

// isRetired is true once Migrate has finished with a version, and a release has removed it.
func isRetired(d *definition, version string) bool {
	return crd.Version(d, version) == nil && apihelpers.IsCRDConditionTrue(d, retiredCondition(version))
}

func (c *cluster) hasFinished(chosen []*definition) bool {
	has := func(d *definition) bool { return len(d.Spec.Versions) > 1 && crd.Version(d, c.options.Retire) != nil }
	retired := func(d *definition) bool { return isRetired(d, c.options.Retire) }
	return slices.ContainsFunc(chosen, retired) && !slices.ContainsFunc(chosen, has)
}

// chooseRetiring gives Options.Retire to the kinds that it concerns.
func (c *cluster) chooseRetiring(kinds []*kind) error {
	version, named := c.options.Retire, len(c.options.Names) > 0
	var unknown []*kind
	found := false
	for _, k := range kinds {
		if k.has(version) && (named || k.hasSeveral()) || isRetired(k.installed, version) {
			k.retire, found = version, true
		} else if !k.has(version) {
			unknown = append(unknown, k)
		}
	}
	if found && (!named || len(unknown) == 0) {
		return nil
	}
	const remedy = "if it is removed already, give --crds of a release that had it"
	switch at := slices.IndexFunc(unknown, (*kind).suggestsMistake); {
	case named && at >= 0, named && !usualVersion.MatchString(version):
		k := unknown[max(at, 0)]
		return fmt.Errorf("%s has no version %s, only %s; %s",
			k.name, version, strings.Join(k.planned.Versions(), ", "), remedy)
	case at >= 0, len(unknown) == 0, !usualVersion.MatchString(version):
		return fmt.Errorf("none of the chosen CRDs has %s beside another version; "+
			"check the version, the group and the kubeconfig; %s", version, remedy)
	}
	for _, k := range unknown {
		k.retire = version
	}
	c.warn(finding.UnknownVersion.At(unknown[0].at(""),
		"it has no version "+version+", and convgen cannot tell whether it ever had", "check the spelling"))
	return nil
}

// suggestsMistake is true if the kind has another version that --retire may have meant.
func (k *kind) suggestsMistake() bool {
	isNote := func(c apiextensionsv1.CustomResourceDefinitionCondition) bool {
		return strings.HasPrefix(string(c.Type), retiredPrefix)
	}
	return k.hasSeveral() || slices.ContainsFunc(k.installed.Status.Conditions, isNote)
}

// leaving returns the retiring version, and those that the release removes.
func (k *kind) leaving() (versions []string) {
	if k.retire != "" {
		versions = append(versions, k.retire)
	}
	for _, version := range k.installed.Spec.Versions {
		if version.Name != k.retire && crd.Version(k.release, version.Name) == nil {
			versions = append(versions, version.Name)
		}
	}
	return versions
}
