package manifest

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/convgen/convgen/internal/command/migrate/namespaced"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

const (
	inCopy        = "; write a second Composition by hand"
	needsPipeline = "namespaced kinds need Crossplane v2, which has no Resources mode; make it a pipeline first"
)

// copier adds a counterpart beside each Composition. None changes in place: Crossplane keeps a composed resource's
// empty namespace when its group changes, so it could not create the new one, and would lose track of the old.
type copier struct {
	// run takes each resource to its namespaced kind.
	*run
	// names are those of the Compositions in the files.
	names sync.Map
}

func (r *run) newCopier() *copier {
	own := *r
	pairs := namespaced.NewPairs(namespaced.Options{Catalog: r.catalog, Namespace: r.Namespace, AllowLoss: r.AllowLoss})
	own.kinds = resource.NewIndex(r.catalog, func(planned *resource.Kind) (*kind, error) {
		k, err := r.newKind(planned)
		if err != nil {
			return nil, err
		}
		k.target = ""
		if k.pair, err = pairs.Find(k.Name()); k.pair != nil {
			k.target = k.pair.From
		}
		return k, err
	})
	return &copier{run: &own}
}

func nameOf(o *object) string { return o.value.Get("metadata").Get("name").Text() }

func isOwnComposition(o *object) bool {
	return !o.readOnly && isComposition(o.value) && nameOf(o) != ""
}

// note takes the objects at hand, in the first reading.
func (c *copier) note(s *source) {
	for _, o := range xslices.Filter(s.objects, isOwnComposition) {
		c.names.Store(strings.Clone(nameOf(o)), true)
	}
}

// copyAll leaves a Composition to the search if it cannot have a counterpart.
func (c *copier) copyAll(s *source) (err error) {
	for _, o := range xslices.Filter(s.objects, isOwnComposition) {
		_, exists := c.names.Load(nameOf(o) + namespaced.Suffix)
		switch {
		case err != nil:
		case exists:
			o.handled = []fieldpath.Path{nil}
			if c.RemoveOld {
				o.find(finding.NotTakenOver, fieldpath.Of("metadata", "name"), "convgen does not move composites; "+
					"remove this Composition by hand, once none uses it")
			}
		case !c.RemoveOld:
			err = c.copy(o)
		}
	}
	return err
}

func (c *copier) copy(o *object) error {
	s, draft := o.source, *o
	earlier := len(s.found)
	e := &editor{run: c.run, object: &draft}
	if err := e.upgrade(); err != nil {
		return err
	}
	doubtLosses(s.found[earlier:])
	if draft.changes {
		reasons, err := c.obstacles(&draft)
		if err != nil {
			return err
		}
		c.holdBack(&draft, append(reasons, c.stepDependencies(&draft)...), earlier)
	}
	if !draft.changes {
		s.found = append(s.found[:earlier], xslices.Filter(s.found[earlier:], finding.Finding.IsError)...)
		return nil
	}
	added, metadata := draft.successors[0], jsontree.NewObject()
	metadata.Set("name", jsontree.NewString(nameOf(o)+namespaced.Suffix)) // without labels, no selector picks it
	metadata.Set("annotations", added.value.Get("metadata").Get("annotations"))
	added.value.Set("metadata", metadata)
	o.changes, o.successors, o.handled = true, []successor{{value: o.value}, added}, []fieldpath.Path{nil}
	o.proven, o.unproven = draft.proven, draft.unproven
	o.add(fieldpath.Of("metadata", "name"), compositionAdded(nameOf(o)+namespaced.Suffix))
	return nil
}

func compositionAdded(what string) finding.Finding {
	return finding.CompositionAdded.At(finding.Place{}, what+" is added for new composites, and those that exist stay",
		"before applying, give the XRD a defaultCompositionRef, create a ClusterProviderConfig for each "+
			"ProviderConfig, and move what its resources refer to; never switch a composite, but make its resources "+
			"observe-only, and give their external names to a new one").AsWarning()
}

// doubtLosses makes an error of what a text may set unseen, since that may be a deletionPolicy.
func doubtLosses(found finding.List) {
	for i := range found {
		if found[i].Code == finding.PossibleLoss {
			found[i].Severity = finding.Error
		}
	}
}

// obstacles says why a counterpart would not do what its Composition does.
func (c *copier) obstacles(o *object) (reasons []string, err error) {
	pipeline := pipelinePath.In(o.successors[0].value)
	if pipeline == nil {
		return []string{needsPipeline}, nil
	}
	if p := xslices.Find(c.patchesOf(o), writes); p != nil {
		reasons = append(reasons, "the patch at "+p.At.String()+" may change it, and not its counterpart"+inCopy)
	}
	for i, step := range pipeline.Items() {
		at := pipelinePath.Item(i)
		isRead := slices.ContainsFunc(o.programs, func(p *program) bool { return p.at.StartsWith(at) })
		left, err := c.leftIn(c.codeOf(step), "its step "+step.Get("step").Text(), isRead)
		if err != nil {
			return nil, err
		}
		reasons = append(reasons, left...)
	}
	return reasons, nil
}

var setsDeletionPolicy = regexp.MustCompile(`deletionPolicy["'\]]*\s*(:|=[^=])`)

// leftIn says what a counterpart's text still has of the cluster scope. isRead says that its objects are rewritten.
func (c *copier) leftIn(code stepCode, subject string, isRead bool) (reasons []string, err error) {
	for _, v := range code.Versions() {
		for _, name := range v.Kinds {
			k, err := c.kinds.Find(name)
			if err != nil {
				return nil, err
			}
			if k.isClusterManaged() && !v.WithoutGroup {
				reasons = append(reasons, subject+" would still name "+k.Group+inCopy)
			}
		}
	}
	if setsDeletionPolicy.MatchString(code.text) && (!isRead || writesDesired.MatchString(code.text)) {
		reasons = append(reasons, subject+" may set a deletionPolicy, which namespaced kinds lack"+inCopy)
	}
	return reasons, nil
}

func (k *kind) isClusterManaged() bool {
	return k.ClusterScoped && k.schemaAt(k.versions[0], forProvider) != nil
}
