package migration_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/migration"
)

// sequenceCase is random rules, with a kind's fields and a value before and after them.
type sequenceCase struct {
	*ruleWriter
	outlines, values [2]any
}

func randomSequence(seed uint64) sequenceCase {
	c := sequenceCase{ruleWriter: &ruleWriter{Rand: rand.New(rand.NewPCG(seed, 2))}}
	c.root = c.block(2)
	c.outlines[0], c.values[0] = c.root.render(true), c.root.render(false)
	for count := 1 + c.IntN(6); len(c.rules) < count; {
		c.addRule()
	}
	c.outlines[1], c.values[1] = c.root.render(true), c.root.render(false)
	return c
}

// inBlocks puts the fields of a version into each of a managed resource's blocks, or with none into spec.
func (c sequenceCase) inBlocks(fields any, blocks string) testkit.Object {
	if blocks == "" {
		return fields.(testkit.Object)
	}
	object := testkit.Object{}
	for _, block := range strings.Fields(blocks) {
		if block != "at" || !c.hasDefault() { // no default is for status
			object[block] = fields
		}
	}
	return object
}

func (c sequenceCase) hasDefault() bool { return strings.Contains(fmt.Sprint(c.rules), "default:") }

func (c sequenceCase) load(t *testing.T, crd string) *migration.Project {
	t.Helper()
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("from %s\nto %s\nby\n%s", testkit.JSON(t, c.outlines[0]), testkit.JSON(t, c.outlines[1]), strings.Join(c.rules, "\n"))
		}
	})
	return load(t, crd, "packagingAddsConversion: true\n"+rules(c.rules...))
}

// Saving everything would keep the laws too, so an object must also come out as the rules say.
func TestRandomSequencesOfRulesCompose(t *testing.T) {
	forSeeds(t, func(t *testing.T, seed uint64) {
		c := randomSequence(seed)
		blocks := [][2]string{{"", ""}, {"for init at", "for at"}, {"for init at", "for init at"}}[seed%3]
		if c.hasDefault() && seed%3 == 2 {
			blocks = [2]string{"for", "for"}
		}
		project := c.load(t, testkit.CRDFromOutlines("Thing", c.inBlocks(c.outlines[0], blocks[0]), c.inBlocks(c.outlines[1], blocks[1])))
		object := testkit.Expand(c.inBlocks(c.values[0], blocks[0]))
		object["apiVersion"], object["kind"] = testkit.Group+"/v1beta1", "Thing"
		converted, err := project.Converter().Convert([]byte(testkit.JSON(t, object)), "v1beta2")
		testkit.Must(t, err)
		got := testkit.Decode(t, string(converted))
		want := testkit.Decode(t, testkit.JSON(t, testkit.Expand(c.inBlocks(c.values[1], blocks[1]))))
		for _, name := range []string{"spec", "status"} {
			if diff := cmp.Diff(withoutEmptyBlocks(want[name]), withoutEmptyBlocks(got[name])); diff != "" {
				t.Fatalf("%s (-want +got):\n%s", name, diff)
			}
		}
		for _, change := range project.Changes() {
			if change.Warning != "" {
				t.Errorf("%s: %s", change, change.Warning)
			}
		}
		expectLaws(t, project, seed)
	})
}

func TestRandomSequencesKeepTheLawsBesideOtherChanges(t *testing.T) {
	forSeeds(t, func(t *testing.T, seed uint64) {
		c := randomSequence(seed)
		c.reshape(c.root)
		c.outlines[1] = c.root.render(true)
		crd := testkit.CRDFromOutlines("Thing", c.inBlocks(c.outlines[0], "for init"), c.inBlocks(c.outlines[1], "for"))
		if seed%2 == 0 {
			crd = testkit.WithNullable(t, crd)
		}
		expectLaws(t, c.load(t, crd), seed)
	})
}

// reshape makes changes that need no rule.
func (w *ruleWriter) reshape(block *sample) {
	for _, name := range slices.Sorted(maps.Keys(block.fields)) {
		if field := block.fields[name]; field.fields != nil {
			w.reshape(field)
			field.role = []string{field.role, field.role, "block", "list"}[w.IntN(4)]
		}
	}
	if w.IntN(2) == 0 {
		block.fields["added"] = w.leaf()
	}
}

func withoutEmptyBlocks(value any) any {
	switch value := value.(type) {
	case []any:
		for i := range value {
			value[i] = withoutEmptyBlocks(value[i])
		}
	case testkit.Object:
		for name, member := range value {
			if value[name] = withoutEmptyBlocks(member); value[name] == nil {
				delete(value, name)
			}
		}
		if len(value) == 0 {
			return nil
		}
	}
	return value
}
