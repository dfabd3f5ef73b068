package storage

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/convgen/convgen/internal/crossplane/observed"
	"github.com/convgen/convgen/internal/file/durable"
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/route"
	"github.com/convgen/convgen/internal/support/plural"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

const remedyLoss = "remove the value, or have storage migrate --allow-loss save it to a file and discard it"

// setting is a value in spec.
type setting struct {
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value"`
}

func pathsOf(values []setting) []string {
	return xslices.Map(values, func(s setting) string { return s.Path })
}

// savedFor returns the settings that an object's records hold for a version.
func (k *kind) savedFor(o *object, version string) []setting {
	records := record.Parse(o.GetAnnotations()[record.Key])
	for _, older := range k.olderThan(version) { // its record names both, but has the older one's values
		records.Retire(older)
	}
	entries, _ := records.Retire(version)
	return savedSettings(o, k.withoutSpellings(o, version, entries))
}

// savedSettings lists the values in spec that only the entries hold.
func savedSettings(o *object, entries []record.Entry) (values []setting) {
	for _, entry := range entries {
		if route.HoldsValue(entry) && fieldpath.Within(entry.Path, "spec") && !repeatsForProvider(o, entry) {
			values = append(values, setting{entry.Path, json.RawMessage(entry.Value)})
		}
	}
	return values
}

// repeatsForProvider reports whether an initProvider value lost to an equal one, as it does after late-initialization.
func repeatsForProvider(o *object, entry record.Entry) bool {
	path, err := fieldpath.Parse(entry.Path)
	if err != nil || entry.Mark != record.Lost || !path.StartsWith(observed.InitProvider) {
		return false
	}
	lost, err := jsontree.Parse(entry.Value)
	winner := observed.In(observed.ForProvider, path).In(treeOf(o))
	return err == nil && winner != nil && winner.Canonical() == lost.Canonical()
}

func discardFinding(k *kind, o *object, version string, values []setting) finding.Finding {
	return finding.ValueDiscarded.At(k.in(o, strings.Join(pathsOf(values), ", ")),
		"only "+version+" shows this, and retiring it discards the value", remedyLoss)
}

// loss is what one object would lose.
type loss struct {
	finding finding.Finding
	uid     types.UID
	values  []setting
	// manifest has the whole spec, in the version that shows the values.
	manifest map[string]any
}

// newLoss keeps the uid, with which an apply does not create an object that was deleted meanwhile.
func newLoss(f finding.Finding, shown *object, values []setting) loss {
	kept := &object{Object: map[string]any{"spec": shown.Object["spec"]}}
	kept.SetGroupVersionKind(shown.GroupVersionKind())
	kept.SetNamespace(shown.GetNamespace())
	kept.SetName(shown.GetName())
	kept.SetUID(shown.GetUID())
	return loss{f, shown.GetUID(), values, kept.Object}
}

// losses are those of a run.
type losses struct {
	all   []loss
	byUID map[types.UID][]setting
}

func (l *losses) add(found []loss) {
	if l.byUID == nil {
		l.byUID = map[types.UID][]setting{}
	}
	l.all = append(l.all, found...)
	for _, one := range found {
		l.byUID[one.uid] = append(l.byUID[one.uid], one.values...)
	}
}

// covers reports whether each of an object's values is among them.
func (l *losses) covers(o *object, values []setting) bool {
	for _, v := range values {
		isSame := func(saved setting) bool { return saved.Path == v.Path && slices.Equal(saved.Value, v.Value) }
		if !slices.ContainsFunc(l.byUID[o.GetUID()], isSame) {
			return false
		}
	}
	return true
}

// has reports whether a scalar of an object is among them, by itself or within a block.
func (l *losses) has(o *object, n *node) bool {
	path := n.path.String()
	text, _ := json.Marshal(n.value) // it was decoded from JSON
	return slices.ContainsFunc(l.byUID[o.GetUID()], func(saved setting) bool {
		return fieldpath.Within(path, saved.Path) && (path != saved.Path || slices.Equal(saved.Value, text))
	})
}

// saveLosses returns once the values are on the disk, and warns of each.
func (c *cluster) saveLosses() error {
	if len(c.losses.all) == 0 {
		return nil
	}
	remedy := "without --dry-run, it is first saved to a file"
	if !c.options.DryRun {
		path, err := c.losses.write(filepath.Clean(c.safeguards.SaveDir))
		if err != nil {
			return fmt.Errorf("save the values to discard: %w; no object was written, so give another --save-dir", err)
		}
		remedy = "it is saved in " + path
		c.summary = append(c.summary, fmt.Sprintf("%s has what is discarded from %s; to put it back once that "+
			"version is served, run kubectl apply --server-side -f %[1]s",
			path, plural.Count(len(c.losses.byUID), "object")))
	}
	for _, l := range c.losses.all {
		l.finding.Remedy = remedy
		c.warn(l.finding)
	}
	return nil
}

// write makes a new file that only its owner can read. It is a List, so kubectl takes it as it is.
func (l *losses) write(dir string) (path string, err error) {
	type discarded struct {
		Object string    `json:"object"`
		Values []setting `json:"values"`
	}
	text, err := json.MarshalIndent(struct {
		APIVersion string           `json:"apiVersion"`
		Kind       string           `json:"kind"`
		Discarded  []discarded      `json:"discarded"`
		Items      []map[string]any `json:"items"`
	}{
		"v1", "List",
		xslices.Map(l.all, func(one loss) discarded { return discarded{one.finding.Subject, one.values} }),
		xslices.Map(l.all, func(one loss) map[string]any { return one.manifest }),
	}, "", "  ")
	if err != nil {
		return "", err
	}
	return durable.Create(dir, "convgen-discarded", ".json", func(w io.Writer) error {
		_, err := w.Write(append(text, '\n'))
		return err
	})
}
