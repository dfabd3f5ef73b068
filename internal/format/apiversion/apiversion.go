// Package apiversion splits an apiVersion, and orders the names of versions.
package apiversion

import (
	"cmp"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/version"
)

// Split takes a custom resource's apiVersion apart. A core kind's v1 comes back as its group, which no CRD has.
func Split(apiVersion string) (group, name string) {
	group, name, _ = strings.Cut(apiVersion, "/")
	return group, name
}

// major has no leading zeros, so the longer of two is the greater.
var major = regexp.MustCompile(`^v0*(\d+)(?:(?:alpha|beta)\d+)?$`)

// ByAge puts the older first: v1alpha1, v1beta1, v1, v2alpha1, v2beta1, v2. Names of
// another form show no age. They come before all of these, as in [ByPriority].
func ByAge(a, b string) int {
	x, y := major.FindStringSubmatch(a), major.FindStringSubmatch(b)
	if x == nil || y == nil {
		return ByPriority(a, b)
	}
	return cmp.Or(cmp.Compare(len(x[1]), len(y[1])), cmp.Compare(x[1], y[1]), ByPriority(a, b))
}

// ByPriority puts last what Kubernetes prefers: v1alpha1, v2alpha1, v1beta1, v2beta1, v1, v2.
// The first release took this for age, and wrote configs and locks by it.
func ByPriority(a, b string) int { return version.CompareKubeAwareVersionStrings(a, b) }

// MayPrecede reports whether a comes before b in either order.
func MayPrecede(a, b string) bool { return ByAge(a, b) < 0 || ByPriority(a, b) < 0 }
