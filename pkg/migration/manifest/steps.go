package manifest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/mention"
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

var pipelinePath = fieldpath.Of("spec", "pipeline")

// moved is a composed resource that gets another version.
type moved struct {
	*kind
	name, from string
}

// movedResources returns those of a Composition's pipeline.
func (r *run) movedResources(o *object) (all []moved) {
	for i, step := range pipelinePath.In(o.value).Items() {
		for j, template := range step.Get("input").Get("resources").Items() {
			base := pipelinePath.Item(i).Child("input").Child("resources").Item(j).Child("base")
			for _, at := range []fieldpath.Path{base, base.With(forProvider...).Child("manifest")} {
				t := resource.TypeOf(at.In(o.value))
				if t != resource.TypeOf(at.In(o.successors[0].value)) {
					k, _ := r.kinds.Find(t.Name()) // it was upgraded
					all = append(all, moved{k, template.Get("name").Text(), t.Version})
				}
			}
		}
	}
	for _, c := range o.observed { // those that programs declare
		isKnown := func(m moved) bool { return m.name == c.Name && m.Name() == c.Upgrade.From.Name() }
		if c.Upgrade.IsBehind() && !slices.ContainsFunc(all, isKnown) {
			k, _ := r.kinds.Find(c.Upgrade.From.Name())
			all = append(all, moved{k, c.Name, c.Upgrade.From.Version})
		}
	}
	return all
}

// stepDependencies says which of a Composition's other steps use a resource as it was, and what to do.
func (r *run) stepDependencies(o *object) (reasons []string) {
	if !isComposition(o.value) {
		return nil
	}
	resources := r.movedResources(o)
	for i, step := range pipelinePath.In(o.successors[0].value).Items() {
		if len(resources) == 0 || isPatchAndTransform(step) {
			continue
		}
		code := r.codeOf(step, r.templatesOf(o.source.realPath, step)...)
		oldUseOf := code.oldUseOf
		if slices.ContainsFunc(o.programs, func(p *program) bool { return p.at.StartsWith(pipelinePath.Item(i)) }) {
			oldUseOf = code.comparisonOf // its paths are rewritten
		}
		for _, m := range resources {
			if use := oldUseOf(m); use != "" {
				reasons = append(reasons, fmt.Sprintf(
					"its step %s uses %s of %s, which changes in %s; %s, or add %s to the step's line",
					step.Get("step").Text(), use, cmp.Or(m.name, "a "+m.ShortName), m.target, bothByHand, mention.IgnoreMark))
			}
		}
	}
	return reasons
}

// warnOfUnseenSteps names the steps whose code is elsewhere.
func (r *run) warnOfUnseenSteps(o *object) {
	altered := slices.ContainsFunc(r.movedResources(o), func(m moved) bool {
		return m.alters(m.from, fieldpath.Of("spec")) || m.alters(m.from, fieldpath.Of("status"))
	})
	for i, step := range pipelinePath.In(o.value).Items() {
		input := step.Get("input")
		isOwn := input == nil && !strings.Contains(step.Get("functionRef").Get("name").Text(), "ready")
		source := input.Get("source").Text() + input.Get("spec").Get("source").Text()
		isElsewhere := isOwn || source != "" && source != "Inline" && !strings.ContainsAny(source, " \n")
		if altered && isElsewhere && !r.hasTemplates(o.source.realPath, step) {
			o.warn(finding.PossibleMention, pipelinePath.Item(i), "this step's code is elsewhere, and may use an old "+
				"path of a resource that changes; check it by hand")
		}
	}
}

// stepCode is all the strings in a step's input.
type stepCode struct {
	*mention.Text
	text string
	// useInFiles is oldUseOf for the KCL of the step's function.
	useInFiles func(moved) string
}

func (r *run) codeOf(step *jsontree.Node, texts ...string) stepCode {
	fieldpath.Path{}.Walk(step.Get("input"), func(_ fieldpath.Path, value *jsontree.Node) bool {
		texts = append(texts, value.Text())
		return true
	})
	read := r.mentions.Read("", strings.Join(texts, "\n"))
	return stepCode{read, strings.Join(read.Lines, "\n"), r.kclOf(step)}
}

var (
	// access is how functions reach composed resources. Its group is set where a name follows.
	access = regexp.MustCompile(`(?:(?:observed|desired)\W{1,4}resources|\b[od]cds|getComposedResource\s+\S+)` +
		`(\??\.(?:get\(["']|\w+\b(?:[^(]|$))|\??\[["']|["']?\s+")?`)
	writesDesired = regexp.MustCompile(`\bdesired\b|\bdcds\b|Patch(Desired|Resources)`)
	encodes       = regexp.MustCompile(`(?i)to(pretty|raw)?(json|yaml)|\b(en|de)code\b|\bdumps?\b|marshal`)
	compares      = regexp.MustCompile(`[=!]=|\b(eq|ne)\s`)
)

// mayReach is false where a step takes only other resources, each by its name.
func (c stepCode) mayReach(name string) bool {
	isComputed := func(match []string) bool { return match[1] == "" }
	return name == "" || regexp.MustCompile(`\b`+regexp.QuoteMeta(name)+`\b`).MatchString(c.text) ||
		slices.ContainsFunc(access.FindAllStringSubmatch(c.text, -1), isComputed)
}

// oldUseOf returns what a step uses of a resource that will not be as it was, or "".
func (c stepCode) oldUseOf(m moved) string {
	if c.useInFiles != nil && c.useInFiles(m) != "" {
		return c.useInFiles(m)
	}
	if !c.mayReach(m.name) {
		return ""
	}
	mayWrite, paths := writesDesired.MatchString(c.text), c.Paths()
	for _, p := range paths {
		path := m.known(p.Path)
		isNew := func(other mention.Path) bool { return other.Path.StartsWith(path) && m.known(other.Path) == nil }
		switch {
		case len(path) < 2 || p.Declares && !mayWrite || !m.changesFor(path, mayWrite):
		case m.keepsBlock(path) && !m.isInput(m.from, path) && !encodes.MatchString(c.Lines[p.Line]):
			if field := c.alteredFieldIn(m, path, mayWrite); field != nil {
				return field.String()
			}
		case len(path) < len(p.Path) || !slices.ContainsFunc(paths, isNew): // else it only asks if that is there
			return path.String()
		}
	}
	if m.schemaAt(m.from, forProvider) == nil { // no word marks its paths, so its fields' names must do
		if field := c.alteredFieldIn(m, nil, mayWrite); field != nil {
			return field.String()
		}
	}
	for _, line := range c.Lines {
		if strings.Contains(line, m.Group+"/"+m.from) && (mayWrite || compares.MatchString(line)) {
			return "the apiVersion"
		}
		if strings.Contains(line, record.ExternalNameKey) && !strings.Contains(line, record.ExternalNameKey+":") &&
			m.alters(m.from, externalNamePath) {
			return "the external name"
		}
	}
	return ""
}

// changesFor reports whether a step that uses a path must change too.
func (m moved) changesFor(path fieldpath.Path, mayWrite bool) bool {
	return m.alters(m.from, path) || mayWrite && m.isInput(m.from, path)
}

// comparisonOf is oldUseOf for a program whose reads are rewritten.
func (c stepCode) comparisonOf(m moved) string {
	if slices.ContainsFunc(c.Lines, func(line string) bool {
		return strings.Contains(line, m.Group+"/"+m.from) && compares.MatchString(line)
	}) {
		return "the apiVersion"
	}
	return ""
}

// known returns as much of a path as the old version has, since a method may follow. It is nil for a new path.
func (m moved) known(path fieldpath.Path) fieldpath.Path {
	for ; len(path) > 0 && m.schemaAt(m.from, path) == nil; path = path[:len(path)-1] {
		if m.schemaAt(m.target, path) != nil {
			return nil
		}
	}
	return path
}

// keepsBlock reports whether a path leads to a block or a list in both versions, whatever changes inside.
func (m moved) keepsBlock(path fieldpath.Path) bool {
	old, next := m.schemaAt(m.from, path), m.schemaAt(m.target, path)
	return next != nil && !old.IsScalar() && old.Type == next.Type
}

// alteredFieldIn looks for the fields of a block that a variable may hold.
func (c stepCode) alteredFieldIn(m moved, block fieldpath.Path, mayWrite bool) (found fieldpath.Path) {
	m.schemaAt(m.from, block).Walk(block, func(path fieldpath.Path, _ *schema.Node) {
		if len(path.Names()) < 2 {
			return
		}
		name := path.Names()[len(path.Names())-1].Name
		if found != nil || !strings.Contains(c.text, name) || !m.changesFor(path, mayWrite) ||
			m.keepsBlock(path) && !m.isInput(m.from, path) {
			return
		}
		if outer := path.Names()[:len(path.Names())-1]; len(outer) > len(block.Names()) &&
			!strings.Contains(c.text, outer[len(outer)-1].Name) { // nothing can reach it but through that
			return
		}
		name = regexp.QuoteMeta(name)
		use := `[."']` + name + `\b`
		if mayWrite {
			use += `|\b` + name + `\s*[:=]`
		}
		if regexp.MustCompile(use).MatchString(c.text) {
			found = path
		}
	})
	return found
}
