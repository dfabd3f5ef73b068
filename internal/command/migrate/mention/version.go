package mention

import (
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/support/xslices"
)

const (
	versionPattern = `(v\d+(?:(?:alpha|beta)\d+)?)\b`
	groupPattern   = `([a-z0-9-]+(?:\.[a-z0-9-]+)+)`
)

var (
	apiVersionText = regexp.MustCompile(groupPattern + `\\?/` + versionPattern)
	// versionField is how a patch's target and a GroupVersionKind name one.
	versionField = regexp.MustCompile(`\b[vV]ersion["']?\s*[:=]\s*["']?` + versionPattern)
)

// Version is one that a line names.
type Version struct {
	Line int
	// Name is "" if it is computed from what the text does not show.
	Name string
	// Kinds are those that may be meant, as Kind.group.
	Kinds []string
	// WithoutGroup says that only the kind is named, so that it may be another group's.
	WithoutGroup bool
	// IsImport says that the text takes all of the kinds from a package, and not just one that is in doubt.
	IsImport bool
	// Origin is the file that a computed one comes from, if that is another.
	Origin string
}

// Versions returns them in the order of their lines.
func (t *Text) Versions() (versions []Version) {
	for i, line := range t.Lines {
		if !strings.ContainsAny(line, "vV") {
			continue
		}
		found := t.imported(i)
		if found == nil {
			found = slices.Concat(t.literal(i), t.qualified(i), t.separate(i), t.computed(i))
		}
		if !slices.ContainsFunc(found, func(v Version) bool { return v.Kinds != nil }) {
			found = t.joined(i)
		}
		versions = append(versions, xslices.Filter(found, func(v Version) bool { return v.Kinds != nil })...)
	}
	return versions
}

func (t *Text) literal(line int) (versions []Version) {
	if !strings.Contains(t.Lines[line], "/v") {
		return nil
	}
	seen := map[string]bool{}
	for _, match := range apiVersionText.FindAllStringSubmatch(t.Lines[line], -1) {
		if t.kindsByGroup[match[1]] != nil && !seen[match[0]] {
			seen[match[0]] = true
			versions = append(versions, Version{Line: line, Name: match[2], Kinds: t.kindsAt(line, match[1])})
		}
	}
	return versions
}

// separate finds a version that has a field of its own.
func (t *Text) separate(line int) []Version {
	if !strings.Contains(t.Lines[line], "ersion") {
		return nil
	}
	match := versionField.FindStringSubmatch(t.Lines[line])
	if match == nil || t.language.isCode() && t.Contains("package "+match[1]) { // that defines the version
		return nil
	}
	v := Version{Line: line, Name: match[1]}
	groups := t.sibling(line, groupField)
	if groups == nil || slices.Contains(groups, "") {
		v.Kinds, v.WithoutGroup = t.InAnyGroup(t.sibling(line, kindField)), true
	}
	for _, group := range groups {
		v.Kinds = append(v.Kinds, t.kindsAt(line, group)...)
	}
	return []Version{v}
}

// kindsAt returns the kinds of a group that a line may mean, from the best evidence that there is.
func (t *Text) kindsAt(line int, group string) []string {
	known := t.kindsByGroup[group]
	among := func(names []string) []string {
		names = xslices.Filter(xslices.Unique(names), func(name string) bool { return slices.Contains(known, name) })
		return xslices.Map(names, func(name string) string { return name + "." + group })
	}
	own := t.sibling(line, kindField)
	if known == nil || own != nil && !slices.Contains(own, "") {
		return among(own)
	}
	if own == nil {
		if kinds := among(t.kindsCalled(group, t.resourcesAt(line))); kinds != nil {
			return kinds
		}
		if kinds := among(t.quotedBeside(line)); kinds != nil {
			return kinds
		}
		if kinds := among(t.near(line, kindField)); kinds != nil {
			return kinds
		}
	}
	if kinds := among(t.Kinds); kinds != nil {
		return kinds
	}
	if kinds := among(t.chartOf(t.file).kinds); kinds != nil && own == nil { // its values, or a helper
		return kinds
	}
	return among(known)
}

var quotedName = regexp.MustCompile(`["']([A-Z]\w*)["']`)

// quotedBeside returns the names in a call on a line, and in a comparison of a kind next to it.
func (t *Text) quotedBeside(line int) (names []string) {
	for at := max(line-1, 0); at < min(line+2, len(t.Lines)); at++ {
		text := t.Lines[at]
		isComparison := strings.Contains(text, "==") && strings.Contains(strings.ToLower(text), "kind")
		if isComparison || at == line && strings.Contains(text, "(") && nesting(text) == 0 {
			for _, match := range quotedName.FindAllStringSubmatch(text, -1) {
				names = append(names, match[1])
			}
		}
	}
	return names
}
