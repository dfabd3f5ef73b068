package initialize

import (
	"path"
	"slices"
	"strings"
)

// search is what a find command looks at.
type search struct {
	roots []word
	// names are the patterns that it wants, spared those that it does not, and skipped the paths that it does not.
	names, spared, skipped []string
	onlyEmpty              bool
}

func readSearch(command []word) (s search) {
	rest := command[1:]
	for len(rest) > 0 && rest[0].text != "" && !strings.ContainsAny(rest[0].text[:1], "-(!") {
		s.roots, rest = append(s.roots, rest[0]), rest[1:]
	}
	for i, w := range rest {
		s.onlyEmpty = s.onlyEmpty || w.text == "-empty"
		if i+1 == len(rest) {
			break
		}
		negated := i > 0 && (rest[i-1].text == "!" || rest[i-1].text == "-not")
		switch test := strings.Replace(w.text, "-i", "-", 1); {
		case test == "-name" && negated:
			s.spared = append(s.spared, rest[i+1].text)
		case test == "-name":
			s.names = append(s.names, rest[i+1].text)
		case test == "-path" && negated:
			s.skipped = append(s.skipped, rest[i+1].text)
		}
	}
	return s
}

func (s search) takes(name string) bool {
	return (s.names == nil || matchesAny(s.names, name)) && !matchesAny(s.spared, name)
}

var keptFiles = []struct {
	folder string
	names  []string
}{{apisFolder, frozen}, {conversionsFolder, []string{"zz_generated.plans.go"}}}

// narrow returns the edits that keep a find from old versions, and from the plans, which hold their order.
func (c *cleanup) narrow(command []word, folder string, inShell bool) (edits []edit, isKnown bool) {
	s := readSearch(command)
	if s.onlyEmpty || len(s.roots) == 0 {
		return nil, s.onlyEmpty
	}
	quote, escape := "", ""
	if inShell {
		quote, escape = "'", `\`
	}
	onlyAPIs, wholeAPIs, skips := true, false, ""
	for _, root := range s.roots {
		at := path.Join(folder, root.text)
		onlyAPIs, wholeAPIs = onlyAPIs && isUnder(at, apisFolder), wholeAPIs || at == apisFolder
		for _, kept := range keptFiles {
			skip := strings.TrimSuffix(root.text, "/")
			if at != kept.folder && isUnder(kept.folder, at) {
				skip += "/" + strings.TrimPrefix(kept.folder, at+"/")
			} else if !isUnder(at, kept.folder) {
				continue
			}
			if slices.ContainsFunc(kept.names, s.takes) && !slices.Contains(s.skipped, skip+"/*") {
				skips += " ! -path " + quote + skip + "/*" + quote
			}
		}
		isVariable := strings.Contains(root.text, "$") && !strings.Contains(root.text, "/")
		if isVariable && slices.ContainsFunc(frozen, s.takes) {
			return nil, false
		}
	}
	after := s.roots[len(s.roots)-1].end
	switch {
	case skips == "":
		if wholeAPIs && s.skipped == nil {
			c.remaining = slices.DeleteFunc(c.remaining, s.takes)
		}
		return nil, true
	case s.names == nil:
		return nil, false
	case !onlyAPIs:
		return []edit{{after, after, skips}}, true
	case wholeAPIs:
		c.remaining = nil
	}
	tests := " " + escape + "( -name " + quote + "zz_generated.conversion_*" + quote +
		" -o -name zz_generated.resolvers.go " + escape + ") -delete"
	return []edit{{after, command[len(command)-1].end, tests}}, true
}
