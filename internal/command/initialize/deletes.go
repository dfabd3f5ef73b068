package initialize

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
)

var (
	// frozen are an old version's files that nothing writes again, or without which angryjet cannot load it.
	frozen = []string{
		"zz_kind_types.go", "zz_kind_terraformed.go", "zz_groupversion_info.go", "zz_generated.managed.go",
	}
	// outdated are the files that a bump makes wrong, and that are written again.
	outdated = []string{
		"zz_generated.conversion_hubs.go", "zz_generated.conversion_spokes.go", "zz_generated.resolvers.go",
	}
)

const (
	deletesOldVersions = "this may delete the files of an old API version, which upjet does not write again"
	deleteLess         = "under apis, delete only zz_generated.conversion_* and zz_generated.resolvers.go"
)

// cleanup goes through the commands that delete files.
type cleanup struct {
	provider *provider
	steps    *pipeline
	// remaining are the outdated files that no command deletes so far.
	remaining []string
}

func (p *provider) keepOldVersions(steps *pipeline) {
	c := &cleanup{p, steps, slices.Clone(outdated)}
	scripts := []string{"Makefile"}
	for _, d := range steps.directives {
		c.review(d)
		for _, name := range scriptName.FindAllString(d.text, -1) {
			scripts = append(scripts, steps.fromRoot(name))
		}
	}
	if len(c.remaining) > 0 && !steps.runs("prune") {
		names := "-name " + strings.Join(c.remaining, " -o -name ")
		if len(c.remaining) > 1 {
			names = "( " + names + " )"
		}
		steps.addBefore(steps.upjet, "Remove what a new API version outdates.",
			directivePrefix+"find "+path.Join(steps.toRoot(), apisFolder)+" "+names+" -delete\n")
	}
	for _, name := range scripts {
		content, _ := os.ReadFile(name) // there need be none
		for i, line := range strings.Split(string(content), "\n") {
			if mayDeleteFrozen(line) {
				p.byHand(finding.Place{File: name, Line: i + 1}, deletesOldVersions, deleteLess)
			}
		}
	}
}

// mayDeleteFrozen is for a line whose folder and meaning init does not follow.
func mayDeleteFrozen(line string) bool {
	return scriptDeletes.MatchString(line) && scriptNamesAll.MatchString(line) &&
		(strings.Contains(line, apisFolder) || !otherFolder.MatchString(line))
}

var (
	otherFolder    = regexp.MustCompile(`\b(internal|cmd|config)\b`)
	scriptFlag     = regexp.MustCompile(`^-\w*c$`)
	scriptName     = regexp.MustCompile(`[\w./-]+\.sh\b`)
	scriptDeletes  = regexp.MustCompile(`^[^#]*(-delete\b|\brm(\s|$))`)
	scriptNamesAll = regexp.MustCompile(`zz_?\*(\.go|_types\.go)?($|[\s'"\\;)])`)
)

func (c *cleanup) review(d directive) {
	line, commands, inShell := d.text, [][]word{d.words}, false
	last := len(d.words) - 1
	if last >= 2 && strings.HasSuffix(d.words[0].text, "sh") && scriptFlag.MatchString(d.words[last-1].text) {
		line, inShell = d.words[last].text, true
		commands = shellCommands(line)
	}
	var edits []edit
	folder, unread := path.Dir(c.steps.file.path), ""
	for _, command := range commands {
		texts := xslices.Map(command, func(w word) string { return w.text })
		isKnown := true
		switch {
		case len(command) < 2:
		case texts[0] == "cd":
			folder = path.Join(folder, texts[1])
		case texts[0] == "rm":
			isKnown = !slices.ContainsFunc(texts[1:], func(name string) bool { return removesFrozen(folder, name) })
		case texts[0] == "find" && (slices.Contains(texts, "-delete") || slices.Contains(texts, "rm")):
			var more []edit
			more, isKnown = c.narrow(command, folder, inShell)
			edits = append(edits, more...)
		default:
			unread += strings.Join(texts, " ") + " "
		}
		if !isKnown || mayDeleteFrozen(unread) {
			c.provider.byHand(c.steps.file.placeAt(d.start), deletesOldVersions, deleteLess)
		}
	}
	for _, e := range slices.Backward(edits) {
		line = line[:e.start] + e.text + line[e.end:]
	}
	if inShell {
		line = d.text[:d.words[last].start] + strconv.Quote(line)
	}
	if len(edits) > 0 {
		c.steps.file.edits = append(c.steps.file.edits, edit{d.start, d.end(), line})
	}
}

func removesFrozen(folder, name string) bool {
	isSpared := path.Ext(name) == ".go" && !matchesAny([]string{path.Base(name)}, frozen...)
	return !strings.HasPrefix(name, "-") && isUnder(path.Join(folder, name), apisFolder) && !isSpared
}

func matchesAny(patterns []string, names ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			matches, _ := path.Match(strings.ToLower(pattern), name) // find matches nothing with a bad one, too
			return matches
		})
	})
}
