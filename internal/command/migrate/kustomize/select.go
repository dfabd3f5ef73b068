package kustomize

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// selector has patterns, of which an empty one matches all, and then selectors of labels and annotations.
type selector struct {
	group, version, kind, name, namespace string
	labels, annotations                   string
}

func selectorOf(value *jsontree.Node) selector {
	field := func(name string) string { return strings.Clone(value.Get(keyOf(value, name)).Text()) }
	s := selector{
		field("group"), field("version"), field("kind"), field("name"), field("namespace"),
		field("labelSelector"), field("annotationSelector"),
	}
	if group, version, found := strings.Cut(field("apiVersion"), "/"); found { // a variable's
		s.group, s.version = group, version
	}
	return s
}

// selectorByName is that of a strategic merge patch without a target.
func selectorByName(body node) selector {
	t, metadata := resource.TypeOf(body.Node), body.Get("metadata")
	return selector{
		group: literal(t.Group), version: literal(t.Version), kind: literal(t.Kind),
		name:      literal(metadata.Get("name").Text()),
		namespace: literal(cmp.Or(metadata.Get("namespace").Text(), "default")),
	}
}

func (s selector) typed() *types.Selector {
	typed := &types.Selector{LabelSelector: s.labels, AnnotationSelector: s.annotations}
	typed.Group, typed.Version, typed.Kind = s.group, s.version, s.kind
	typed.Name, typed.Namespace = s.name, s.namespace
	return typed
}

func literal(text string) string { return strings.Clone(regexp.QuoteMeta(text)) }

const metacharacters = `\.+*?()|[]{}^$`

// patterns has each one compiled, or nil if it is broken.
var patterns sync.Map

// Matches reports whether a selector's pattern may match a text.
func Matches(pattern, text string) bool {
	if pattern == text || !strings.ContainsAny(pattern, metacharacters) {
		return pattern == "" || pattern == text
	}
	compiled, known := patterns.Load(pattern)
	if !known {
		compiled, _ = regexp.Compile("^(?:" + pattern + ")$")
		patterns.Store(pattern, compiled)
	}
	return isVariable(pattern) || compiled == (*regexp.Regexp)(nil) || compiled.(*regexp.Regexp).MatchString(text)
}

func isVariable(text string) bool {
	return strings.Contains(text, "${") || strings.Contains(text, "{{") || strings.Contains(text, "<<")
}

// isUnseen reports whether a build hides what a patch does: it has no variables, and does not fill in placeholders.
func (p *Patch) isUnseen() bool {
	s := p.target
	return p.form == aVariable || isVariable(s.group+s.version+s.kind+s.name+s.namespace+s.labels+s.annotations)
}

// PatchesOfKind returns those that may select an object whose name and labels are not known.
func (r *Reach) PatchesOfKind(t resource.Type) (ofKind []*Patch) {
	for _, o := range r.overlays {
		for _, p := range o.patches {
			if Matches(p.target.kind, t.Kind) && Matches(p.target.group, t.Group) {
				ofKind = append(ofKind, p)
			}
		}
	}
	return ofKind
}

// Patches returns those that may select an object in some version. Namespaces are left aside.
func (r *Reach) Patches(object *jsontree.Node) []*Patch {
	t, metadata := resource.TypeOf(object), object.Get("metadata")
	name, ofKind := metadata.Get("name").Text(), r.PatchesOfKind(t)
	isNamed := func(p *Patch) bool { return r.mayBeNamed(p.target.name, name) }
	isRenamed := slices.ContainsFunc(ofKind, func(p *Patch) bool { return p.renames && isNamed(p) })
	return xslices.Filter(ofKind, func(p *Patch) bool {
		rejects := func(s selector) bool {
			return s.version+s.namespace+s.labels+s.annotations == "" && s != selector{} &&
				!isVariable(s.kind+s.group+s.name) &&
				Matches(s.kind, t.Kind) && Matches(s.group, t.Group) && Matches(s.name, name)
		}
		return (isRenamed || isNamed(p)) && !slices.ContainsFunc(p.rejects, rejects) &&
			(!p.ofImages || hasContainers(object)) &&
			r.mayHave(p.target.labels, metadata.Get("labels"), ofKind) &&
			r.mayHave(p.target.annotations, metadata.Get("annotations"), ofKind)
	})
}

// Selects reports whether a patch takes an object in a version.
func (p *Patch) Selects(version string) bool {
	rejects := func(s selector) bool { return s.version != "" && Matches(s.version, version) }
	return Matches(p.target.version, version) && !slices.ContainsFunc(p.rejects, rejects)
}

// mayBeNamed allows for the prefixes and suffixes that overlays add.
func (r *Reach) mayBeNamed(pattern, name string) bool {
	if Matches(pattern, name) {
		return true
	}
	var prefixes, suffixes []string
	isPattern := strings.ContainsAny(strings.ReplaceAll(pattern, `\.`, ""), metacharacters)
	before, after, found := strings.Cut(strings.ReplaceAll(pattern, `\.`, "."), name)
	if !found && !isPattern {
		return false
	}
	for _, o := range r.overlays {
		prefixes, suffixes = append(prefixes, o.prefixes...), append(suffixes, o.suffixes...)
	}
	if isPattern || strings.Count(pattern, name) > 1 {
		return strings.Join(prefixes, "")+strings.Join(suffixes, "") != ""
	}
	return isMadeOf(before, prefixes) && isMadeOf(after, suffixes)
}

func isMadeOf(text string, parts []string) bool {
	reached := map[int]bool{0: true}
	for at := range len(text) {
		for _, part := range parts {
			if reached[at] && strings.HasPrefix(text[at:], part) {
				reached[at+len(part)] = true
			}
		}
	}
	return reached[len(text)]
}

// mayHave holds labels or annotations against a selector, apart from the keys that an overlay may set.
func (r *Reach) mayHave(selector string, pairs *jsontree.Node, patches []*Patch) bool {
	requirements, _ := labels.ParseToRequirements(selector) // a broken one may match
	own := labels.Set{}
	for key, value := range pairs.Members() {
		if own[key] = value.Text(); value.Kind() != jsontree.String { // kustomize compares the text of any scalar
			own[key] = value.String()
		}
	}
	for _, requirement := range requirements {
		key := requirement.Key()
		setBy := func(o *overlay) bool { return slices.Contains(o.keys, key) }
		patchedBy := func(p *Patch) bool { return p.maySet(key) }
		mayChange := slices.ContainsFunc(r.overlays, setBy) || slices.ContainsFunc(patches, patchedBy)
		if !requirement.Matches(own) && !mayChange {
			return false
		}
	}
	return true
}

func (p *Patch) maySet(key string) bool {
	for _, path := range p.Fields {
		if p.Writes && len(path) > 0 && path[0].Name == "metadata" && (len(path) < 3 || path[2].Name == key) {
			return true
		}
	}
	escaped := strings.ReplaceAll(key, "/", "~1")
	return p.Unreadable || strings.Contains(p.Body, `"`+key+`":`) || strings.Contains(p.Body, "/"+escaped+`"`) ||
		p.clearsKeys
}
