package ignore

import (
	"errors"
	"path"
	"slices"
	"strings"
)

// pattern is a line of a .gitignore.
type pattern struct {
	// names start at the pattern's folder. Each is a glob, or ** for any number of folders.
	names                []string
	negated, onlyFolders bool
}

var classes = strings.NewReplacer(`\\`, `\\`, `\[`, `\[`, "[!", "[^",
	"[:digit:]", "0-9", "[:lower:]", "a-z", "[:upper:]", "A-Z", "[:alpha:]", "a-zA-Z", "[:alnum:]", "a-zA-Z0-9")

func parse(line string) (p pattern, err error) {
	for strings.HasSuffix(line, " ") && !strings.HasSuffix(line, `\ `) {
		line = line[:len(line)-1]
	}
	line, p.negated = strings.CutPrefix(line, "!")
	line, p.onlyFolders = strings.CutSuffix(line, "/")
	if line == "" {
		return p, errors.New("it is empty")
	}
	if !strings.Contains(line, "/") {
		line = "**/" + line
	}
	p.names = strings.Split(classes.Replace(strings.TrimPrefix(line, "/")), "/")
	if p.names[len(p.names)-1] == "**" { // all that is inside, and not the folder
		p.names = append(p.names, "*")
	}
	for _, name := range p.names {
		if _, err := path.Match(name, ""); err != nil {
			return p, errors.New("a bracket or a backslash is left open")
		}
	}
	return p, nil
}

// parseFile passes over a line that is no pattern, as Git does.
func parseFile(content string) (patterns []pattern) {
	for line := range strings.Lines(strings.TrimPrefix(content, "\ufeff")) {
		if p, err := parse(strings.TrimRight(line, "\r\n")); err == nil && line[0] != '#' {
			patterns = append(patterns, p)
		}
	}
	return patterns
}

// matches goes back only to the last **, so that many of them cost no more than one.
func (p pattern) matches(names []string, isFolder bool) bool {
	if p.onlyFolders && !isFolder || !fits(p.names[len(p.names)-1], names[len(names)-1]) {
		return false
	}
	at, star, taken := 0, -1, 0
	for i := 0; i < len(names); {
		switch {
		case at < len(p.names) && p.names[at] == "**":
			star, taken, at = at, i, at+1
		case at < len(p.names) && fits(p.names[at], names[i]):
			at, i = at+1, i+1
		case star < 0:
			return false
		default:
			taken++
			at, i = star+1, taken
		}
	}
	return at == len(p.names)
}

func fits(glob, name string) bool {
	matches, _ := path.Match(glob, name) // parse has checked it
	return matches
}

// verdict is that of the last pattern which matches any of a path's spellings.
func verdict(patterns []pattern, isFolder bool, spellings ...[]string) (ignored, decided bool) {
	for _, p := range slices.Backward(patterns) {
		if slices.ContainsFunc(spellings, func(names []string) bool { return p.matches(names, isFolder) }) {
			return !p.negated, true
		}
	}
	return false, false
}
