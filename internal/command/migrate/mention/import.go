package mention

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/support/xslices"
)

// importForms name a package of typed models. Its path has the version, or names that are imported do.
var importForms = []*regexp.Regexp{
	regexp.MustCompile(`^\s*from\s+(?P<path>[\w.]+)\s+import\s+\(?(?P<names>.*)`),                   // Python
	regexp.MustCompile(`^\s*import\s+(?P<path>[\w.]+)(?:\s+as\s+(?P<alias>\w+))?\s*;?\s*$`),         // KCL, Python
	regexp.MustCompile(`^\s*(?:import\s+)?(?:(?P<alias>\w+)\s+)?"(?P<path>[\w.@-]+/[\w./-]+)"\s*$`), // Go, CUE
	regexp.MustCompile(`^\s*import\s+\*\s+as\s+(?P<alias>\w+)\s+from\s+["'](?P<path>[^"']+)["']`),   // TypeScript
	regexp.MustCompile(`^\s*(?:import\s+(?:type\s+)?\{(?P<names>[^}]*))?\}\s*from\s+["'](?P<path>[^"']+)["']`),
}

var (
	isVersion    = regexp.MustCompile(`^` + versionPattern + `$`).MatchString
	importedName = regexp.MustCompile(`(\w+)(?:\s+as\s+(\w+))?`)
	// typeSuffix follows a kind in the names of its other types.
	typeSuffix = regexp.MustCompile(`(Spec|Status|List|(Init)?Parameters|Observation|_?(Group(Version)?)?Kind)$`)
)

// wrappedImport is the start of one of Python's, as formatters wrap it.
var wrappedImport = regexp.MustCompile(`^\s*from\s+[\w.]+\s+import\s+\([^)]*$`)

const mostImportLines = 200

// imported returns the versions that a line imports, each with the kinds that the text takes from it.
func (t *Text) imported(line int) (versions []Version) {
	text := t.Lines[line]
	if !strings.Contains(text, "import") && !strings.Contains(text, "from") && !t.language.isCode() {
		return nil
	}
	for next := line + 1; wrappedImport.MatchString(text) && next < min(len(t.Lines), line+mostImportLines); next++ {
		text += " " + strings.TrimSpace(t.Lines[next])
	}
	for _, form := range importForms {
		match := form.FindStringSubmatch(text)
		if match == nil {
			continue
		}
		part := func(name string) string { return match[max(form.SubexpIndex(name), 0)] }
		words := strings.FieldsFunc(strings.ReplaceAll(part("path"), "_", "."), isNotInWord)
		at := len(words) - 1
		if at > 0 && !isVersion(words[at]) {
			at-- // a kind may follow
		}
		hasVersion := at >= 0 && isVersion(words[at])
		add := func(path []string, version string, types []string) {
			if groups := t.groupsOfImport(path, part("path")); groups != nil {
				kinds := t.kindsOfTypes(groups, types)
				versions = append(versions, Version{Line: line, Name: version, Kinds: kinds, IsImport: true})
			}
		}
		switch takesNames := form.SubexpIndex("names") >= 0; {
		case !takesNames && hasVersion:
			alias := cmp.Or(part("alias"), words[len(words)-1])
			add(words[:at], words[at], append(t.usesOf(alias, line), words[at+1:]...))
		case hasVersion && strings.ContainsAny(part("names"), "ABCDEFGHIJKLMNOPQRSTUVWXYZ"):
			add(words[:at], words[at], strings.FieldsFunc(part("names"), isNotInWord))
		case hasVersion: // the names are on other lines, or are all
			add(words[:at], words[at], t.Kinds)
		case takesNames:
			for _, name := range importedName.FindAllStringSubmatch(part("names"), -1) {
				if isVersion(name[1]) {
					add(words, name[1], t.usesOf(cmp.Or(name[2], name[1]), line))
				}
			}
		}
		return versions
	}
	return nil
}

// usesOf returns the names that follow an alias, up to where a Composition's next step imports it again.
func (t *Text) usesOf(alias string, line int) (names []string) {
	use := regexp.MustCompile(`\b` + alias + `\.#?([A-Z]\w*)`)
	again := regexp.MustCompile(`\bimport\b.*(\sas\s+|\.)` + alias + `\s*$`)
	for _, text := range t.Lines[line+1:] {
		if !strings.Contains(text, alias) {
			continue
		}
		if again.MatchString(text) && !t.language.isCode() {
			break
		}
		for _, match := range use.FindAllStringSubmatch(text, -1) {
			names = append(names, match[1])
		}
	}
	return names
}

func (t *Text) kindsOfTypes(groups, types []string) (kinds []string) {
	for _, group := range groups {
		for _, name := range types {
			if !slices.Contains(t.kindsByGroup[group], name) {
				name = typeSuffix.ReplaceAllString(name, "")
			}
			if slices.Contains(t.kindsByGroup[group], name) {
				kinds = append(kinds, name+"."+group)
			}
		}
	}
	return xslices.Unique(kinds)
}

// groupsOfImport returns the groups that the words before a version stand for. Both aws.rds.instance and
// provider-aws/apis/rds are rds.aws.upbound.io, and awsm.rds, m.aws.rds and namespaced/rds its counterpart.
func (t *Text) groupsOfImport(words []string, path string) []string {
	isNamespaced := slices.Contains(words, "m") || slices.Contains(words, "namespaced")
	endsWith := func(words []string, end ...string) bool {
		return slices.Equal(words[max(len(words)-len(end), 0):], end)
	}
	return xslices.Filter(t.groups, func(group string) bool {
		labels, hasM := strings.Split(group, "."), strings.Contains(group, ".m.")
		if strings.Contains(path, group+"/") || len(labels) < 2 || len(words) == 0 {
			return strings.Contains(path, group+"/")
		}
		packages := words
		isModule := func(kind string) bool { return strings.ToLower(kind) == words[len(words)-1] }
		if !endsWith(words, labels[1], labels[0]) && slices.ContainsFunc(t.kindsByGroup[group], isModule) {
			packages = words[:len(words)-1] // Python has one for each kind
		}
		switch {
		case hasM && endsWith(packages, labels[1]+"m", labels[0]):
			return true
		case hasM != isNamespaced:
			return false
		case strings.Contains(path, "/"):
			return endsWith(words, labels[0]) && slices.Contains(words, labels[1])
		}
		return endsWith(packages, labels[1], labels[0])
	})
}

// ModelsOf returns the version that the path of a KCL import has, and the group of each kind that it may give.
func (c *Catalog) ModelsOf(path string) (version string, groups map[string]string) {
	words := strings.FieldsFunc(strings.ReplaceAll(path, "_", "."), isNotInWord)
	groups = map[string]string{}
	for at, word := range slices.Backward(words) {
		if !isVersion(word) {
			continue
		}
		isSpelled := func(group string) bool { return strings.HasSuffix("."+strings.Join(words[:at], "."), "."+group) }
		reversed := (&Text{Catalog: c}).groupsOfImport(words[:at], path)
		for _, group := range append(reversed, xslices.Filter(c.groups, isSpelled)...) {
			for _, kind := range c.kindsByGroup[group] {
				groups[kind] = group
			}
		}
		return word, groups
	}
	return "", nil
}
