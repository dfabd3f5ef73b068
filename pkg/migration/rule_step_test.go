package migration_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/internal/tree/shape"
)

// A cast has the form of a rule, so it stands in for one.
func TestARuleThatSpellsAStep(t *testing.T) {
	step.Rules["cast"] = step.Rule{Keys: []string{"path"}, Fits: func(_ map[string]string, old, _ *shape.Shape) error {
		if old.Type == shape.Bool {
			return errors.New("it takes no boolean")
		}
		return nil
	}}
	defer delete(step.Rules, "cast")
	crd := testkit.CRD(t, "Thing",
		"{for: {disk: [{size: str}], flag: bool, tags: str}, at: {disk: [{size: str}]}}",
		"{for: {disk: {size: str}, flag: bool, tags: {a: str}}, at: {disk: [{size: str}]}}")

	project := load(t, crd, "packagingAddsConversion: true\n"+rules("cast: {path: disk.size}", "cast: {path: tags}"))
	const want = `[{"unwrap":{"path":"spec.forProvider.disk"}},{"cast":{"path":"spec.forProvider.disk.size"}},` +
		`{"cast":{"path":"spec.forProvider.tags"}},{"cast":{"path":"status.atProvider.disk[*].size"}}]`
	if got := testkit.JSON(t, project.Kinds[0].Plan.Hops[0].Steps); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	testkit.Contains(t, project.Kinds[0].Rules, `"rules":[{"cast":{"path":"disk.size"}},{"cast":{"path":"tags"}}]`)
	for _, change := range project.Changes() {
		if change.Warning != "" {
			t.Errorf("%s: %s", change, change.Warning)
		}
	}

	for config, want := range map[string]string{
		rules("cast: {}"):                                 `the key "path" is missing`,
		rules("cast: {path: tags, unit: s}"):              `unknown key "unit"`,
		rules("cast: {path: tag}"):                        "has no field tag",
		rules("cast: {path: disk}"):                       "disk is a block in both versions",
		rules("cast: {path: flag}"):                       "it takes no boolean",
		rules("cast: {path: tags}", "cast: {path: tags}"): "two rules for its value",
		rules("cast: {path: disk.size}", "map: {path: disk.size, values: {a: b}}"): "two rules for its value",
	} {
		_, err := tryLoad(t, crd, config)
		testkit.Contains(t, fmt.Sprint(err), want, "convgen.yaml:")
	}
}
