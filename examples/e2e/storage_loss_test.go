package e2e

import (
	"maps"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/convgen/convgen/internal/testkit"
)

func TestStorageDiscardsOnlyWhatItHasSaved(t *testing.T) {
	t.Parallel()
	s, dir := newSite(t, widget), t.TempDir()
	s.install(t, v1beta2, bothVersions...)
	for _, name := range []string{"one", "two"} {
		s.apply(t, s.manifest(v1beta1, name, "{forProvider: {region: eu, legacyMode: mode-"+name+"}}"))
	}
	saved := make(chan map[string]string, 1)
	s.atWrite(1, func(forward func()) {
		saved <- testkit.Snapshot(t, dir)
		patch := toJSON("spec: {forProvider: {legacyMode: later}}")
		if _, err := s.at(v1beta1).Patch(t.Context(), "two", types.MergePatchType, patch, metav1.PatchOptions{}); err != nil {
			t.Error(err)
		}
		forward()
	})
	output := s.storage(t, 1, "migrate", "--all", "--retire", v1beta1, "--allow-loss", "--save-dir", dir, "--page-size", "1")
	expectText(t, output, "two: not migrated: during the run it got a value that only v1beta1 shows")
	files := slices.Collect(maps.Values(<-saved))
	expectSame(t, "files before the first write", 1, len(files))
	expectText(t, files[0], "mode-one", "mode-two")
	expect(t, s.get(t, v1beta1, "one"), "spec.forProvider.legacyMode", absent)
	expect(t, s.get(t, v1beta1, "two"), "spec.forProvider.legacyMode", "later")
}
