package mention

import (
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/support/xslices"
)

var (
	// qualifiedResource is how kubectl takes a version.
	qualifiedResource = regexp.MustCompile(`(\w+)\.` + versionPattern + `\.` + groupPattern)
	resourceInURL     = regexp.MustCompile(`/apis/[\w.-]+/v\w+/(?:namespaces/[^/\s]+/)?(\w+)`)
	resourceField     = newField("resource|plural", `[a-z0-9]+`)
)

// qualified finds resource.version.group.
func (t *Text) qualified(line int) (versions []Version) {
	if !strings.Contains(t.Lines[line], ".v") {
		return nil
	}
	for _, match := range qualifiedResource.FindAllStringSubmatch(t.Lines[line], -1) {
		kinds := xslices.Map(t.kindsCalled(match[3], match[1:2]), func(kind string) string {
			return kind + "." + match[3]
		})
		versions = append(versions, Version{Line: line, Name: match[2], Kinds: kinds})
	}
	return versions
}

// resourcesAt returns those that an API server's path or a GroupVersionResource names.
func (t *Text) resourcesAt(line int) []string {
	if matches := resourceInURL.FindAllStringSubmatch(t.Lines[line], -1); matches != nil {
		return xslices.Map(matches, func(match []string) string { return match[1] })
	}
	return t.sibling(line, resourceField)
}

// kindsCalled returns the kinds of a group that have one of some names as their singular or plural.
func (t *Text) kindsCalled(group string, names []string) []string {
	return xslices.Filter(t.kindsByGroup[group], func(kind string) bool {
		kind = strings.ToLower(kind)
		spellings := []string{kind, kind + "s", kind + "es", strings.TrimSuffix(kind, "y") + "ies"}
		return slices.ContainsFunc(names, func(name string) bool {
			return slices.Contains(spellings, strings.ToLower(name))
		})
	})
}
