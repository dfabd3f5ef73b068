package crd

import (
	"path"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/convgen/convgen/internal/format/config"
)

// IsOfAnotherProvider reports whether a pattern names only a group that none of the CRDs has, as a
// family's config does for whoever holds some of its providers. It is false for what must be a slip.
func IsOfAnotherProvider(pattern config.Pattern, crds []*CRD) bool {
	_, group, _ := strings.Cut(pattern.Text, ".")
	if _, malformed := path.Match(pattern.Text, ""); malformed != nil || !strings.Contains(group, ".") {
		return false
	}
	return !slices.ContainsFunc(crds, func(c *CRD) bool {
		inGroup := config.Pattern{Text: group}.Matches(c.Group)
		return inGroup || pattern.Matches(c.KindName()) || isMisspelled(pattern.Text, c)
	})
}

// isMisspelled finds a CRD's kind and service under a domain that is nearly its own. The
// service may not differ: Cluster.ecs and Cluster.eks are two kinds of one family.
func isMisspelled(pattern string, c *CRD) bool {
	const mostSlips = 2
	service, domain, _ := strings.Cut(c.Group, ".")
	given, isAlike := strings.CutPrefix(pattern, c.Kind+"."+service+".")
	// A family's namespaced groups have .m. in them, which a * often stands for.
	plain := func(name string) string { return strings.NewReplacer(".m.", ".", "*", "").Replace("." + name) }
	slips := levenshtein.Distance(plain(given), plain(domain), nil)
	return isAlike && slips > 0 && slips <= mostSlips
}
