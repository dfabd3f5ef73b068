package manifest

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/kustomize"
	"github.com/convgen/convgen/internal/command/migrate/mention"
	"github.com/convgen/convgen/internal/file/rewrite"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// source is a file on its way through a migration. Only one of its documents is in memory as trees.
type source struct {
	File
	role     role
	realPath string
	size     int64
	// isStream says that Before is read already.
	isStream bool
	// hidden is the hidden file or folder that it is in, if it is otherwise a manifest.
	hidden string
	// readOnly says what the file is, if it is only searched for mentions.
	readOnly string
	err      error
	// isBroken says that it does not parse. It may be a template of an unknown kind, so it is searched too.
	isBroken bool
	// unit is set for a file that may have to change with others.
	unit *unit
	// family is set for a file of objects that overlays patch, or of such patches.
	family *family

	// objects are those of the document at hand.
	objects []*object
	reach   *kustomize.Reach

	// kinds are those of its resources, and paths are what may be an old path of any file's.
	kinds          []*kind
	paths          []pathMention
	changedObjects int
	counts         tally
}

const aPatch = "a kustomize patch"

// migrate gives a file its new text and its findings. decide says what becomes of the objects at hand.
func (r *run) migrate(s *source, decide func(*source) error) error {
	text := r.open(s)
	if text == nil {
		return nil
	}
	switch o, err := s.unit.take(s.realPath); {
	case err != nil:
		return err
	case o != nil:
		return r.accept(s, text, o)
	}
	edit := rewrite.Edit{Text: text}
	err := r.eachDocument(s, text, func(d *rewrite.Document) error {
		if err := decide(s); err != nil {
			return err
		}
		if err := cmp.Or(r.searchDocument(s, text, d), r.rewrite(s, d, &edit)); err != nil {
			return err
		}
		for _, o := range s.objects {
			if err := r.searchPrograms(o); err != nil {
				return err
			}
			if o.changes || o.changesInPatches {
				s.changedObjects++
			} else {
				o.unchecked, o.proven, o.unproven = 0, 0, 0
			}
			s.counts.include(o.tally)
		}
		s.kinds = xslices.Unique(s.kinds)
		return nil
	})
	switch {
	case err != nil || s.err != nil && !s.isBroken:
	case s.isText() || s.isBroken:
		err = r.searchText(s, text)
	default:
		s.cuts = edit.Cuts
		s.After, s.err = edit.Finish()
	}
	if s.err != nil {
		s.After = s.Before
	}
	return err
}

// isText reports whether a file is only searched.
func (s *source) isText() bool { return s.readOnly != "" || s.role == searched }

// open reads a file, and sees what it is. It returns nil if there is nothing more to do.
func (r *run) open(s *source) *rewrite.Text {
	text, err := s.read()
	s.After, s.err = s.Before, err
	if text == nil {
		return nil
	}
	switch {
	case len(text.Content) > mostFileSize:
		s.err = r.refuseLarge(text)
		return nil
	case s.readOnly != "":
	case r.overlays.PatchesIn(s.realPath) != nil:
		s.readOnly = aPatch
	case hasActions(text.Content) && mention.ChartOf(s.Path) != "",
		strings.Contains(text.Content, "#@") && yttDirective.MatchString(text.Content):
		s.readOnly = mention.Template
	}
	return text
}

func (s *source) forget(content string, err error) {
	s.found, s.kinds, s.paths, s.changedObjects, s.counts = nil, nil, nil, 0, tally{}
	switch {
	case hasActions(content) && hasBareAction.MatchString(content):
		s.readOnly = mention.Template
	case filepath.Ext(s.Path) == ".json" && !strings.Contains(content, "apiVersion"): // editors' settings have comments
		s.readOnly = "text"
	default:
		s.err, s.isBroken = err, true
	}
}

func hasActions(text string) bool {
	return strings.Contains(text, "{{") || strings.Contains(text, "{%")
}

var (
	// hasBareAction finds template actions that stand where YAML has a key or a value.
	hasBareAction = regexp.MustCompile(`(?m)^[^"'#\n]*\{[{%]|\{\{[^}\n]*"`)
	yttDirective  = regexp.MustCompile(`(?m)(^|\s)#@`)
	helmAction    = regexp.MustCompile(`\{\{[^}]*\.(Values|Release|Chart)\.`)
)

// addObjects adds a value, or the items of a List. SOPS signs the List, and so all that is in it.
func (s *source) addObjects(d *rewrite.Document, at fieldpath.Path, value *jsontree.Node, encrypted bool) {
	encrypted = encrypted || isEncrypted(value)
	if items, path := rewrite.ListItems(value, at); items != nil {
		for i, item := range items.Items() {
			s.addObjects(d, path.Item(i), item, encrypted)
		}
		return
	}
	text := value.String()
	readOnly := !isComposition(value) && (strings.Contains(text, `"$patch":`) || helmAction.MatchString(text))
	o := &object{source: s, document: d, at: at, value: value, readOnly: readOnly || encrypted}
	s.objects = append(s.objects, o)
}

// isEncrypted reports whether SOPS has signed an object, which covers each value's path.
func isEncrypted(value *jsontree.Node) bool { return value.Get("sops").Get("mac") != nil }

// offer shows a file's text to the caller, and lets go of what that does not keep.
func (s *source) offer(keep func(*File) (bool, error)) (err error) {
	kept := false
	if s.role == primary || s.role == searched && (len(s.found) > 0 || len(s.paths) > 0) {
		kept, err = keep(&s.File)
	}
	if !kept {
		s.changed, s.Before, s.After, s.cuts = s.hasNewText(), nil, nil, nil
	}
	return err
}
