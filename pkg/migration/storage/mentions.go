package storage

import (
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

type mention struct {
	target
	path, problem string
}

// mentions finds the targets' objects at or under a path, and the templates and programs that name a target.
func (s *search) mentions(tree *jsontree.Node, root fieldpath.Path) (found []mention) {
	visit := func(path fieldpath.Path, value *jsontree.Node) bool {
		if t := targetOf(s.targets, value.Get("apiVersion").Text(), value.Get("kind").Text()); t.kind != nil {
			found = append(found, mention{t, path.String(), "names " + t.String()})
		}
		text := value.Text()
		if text == "" || isTyped(tree, path) {
			return true
		}
		for _, t := range s.targets {
			if problem := t.namedIn(text); problem != "" {
				found = append(found, mention{t, path.String(), problem})
			}
		}
		return true
	}
	visit(root, root.In(tree))
	root.Walk(root.In(tree), visit)
	return found
}

// isTyped is true for an apiVersion that has a kind beside it, and so was judged with that.
func isTyped(tree *jsontree.Node, path fieldpath.Path) bool {
	last := len(path) - 1
	return path[last].Name == "apiVersion" && path[:last].In(tree).Get("kind").Text() != ""
}

var (
	// word is a name in a template or a program, which may be an apiVersion.
	word = regexp.MustCompile(`[A-Za-z0-9]+(?:[./-][A-Za-z0-9]+)*`)
	// wordPart is Instance in rds.Instance.
	wordPart = regexp.MustCompile(`[A-Za-z0-9]+`)
	// kindKey is the key in YAML, JSON, KCL, CUE or Python. Its group is the value, if that is all spelled out.
	kindKey = regexp.MustCompile(`(?m)\bkind["']?[ \t]*[:=][ \t]*` +
		`(?:(["'][A-Z][A-Za-z0-9]*["']|[A-Z][A-Za-z0-9]*)[ \t\r]*(?:$|[,;})\]#]|//))?`)
	versionKey = regexp.MustCompile(`\bapiVersion\b`)
	comment    = regexp.MustCompile(`(?m)^[ \t]*(#|//)[^\n]*`)
)

// namedIn says how a text names the target, or returns "". A group's other kinds often stay at the version.
func (t target) namedIn(text string) (problem string) {
	if !strings.Contains(text, t.version) {
		return ""
	}
	// A template's action runs in a YAML comment too.
	text = comment.ReplaceAllStringFunc(text, func(line string) string {
		if strings.Contains(line, "{{") {
			return line
		}
		return ""
	})
	hasKind := slices.Contains(wordPart.FindAllString(text, -1), t.shortName())
	mayName := hasKind && t.isComputedIn(text)
	all := kindsIn(text)
	for _, span := range word.FindAllStringIndex(text, -1) {
		if text[span[0]:span[1]] != t.groupVersion() {
			continue
		}
		switch beside := all.beside(text, keyOf(text, span[0])); {
		case beside.has(t.shortName()):
			return "names " + t.String()
		case len(beside) > 0:
			mayName = mayName || beside.has("") || all.withoutVersion(text).has(t.shortName())
		default:
			isOwn := func(k kindField) bool { return !k.dotted }
			mayName = mayName || hasKind || !slices.ContainsFunc(all, isOwn) || all.has("")
		}
	}
	if mayName {
		return "may name " + t.String() + ", though convgen cannot tell from this text"
	}
	return ""
}

// isComputedIn is true if the version may be joined to the group, or come with the types that a program imports.
func (t target) isComputedIn(text string) bool {
	group := t.installed.Spec.Group
	labels := strings.Split(group, ".")
	slices.Reverse(labels)
	computed := regexp.MustCompile(regexp.QuoteMeta(group) + `(/[^A-Za-z]|["'])`)
	imported := regexp.MustCompile(strings.Join(labels, `[./]`) + `\b.*\b` + regexp.QuoteMeta(t.version) + `\b`)
	return imported.MatchString(text) ||
		computed.MatchString(text) && slices.Contains(word.FindAllString(text, -1), t.version)
}
