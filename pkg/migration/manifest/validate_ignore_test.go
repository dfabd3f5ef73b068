package manifest

import (
	"strings"
	"testing"
)

func TestFilesOfTestsNeedNotBeComplete(t *testing.T) {
	catalog := specCRD(t, loose, strict)
	const rejected = "stays; error object-rejected spec.owner"
	chainsaw := func(operation string) []string {
		return []string{"test/chainsaw-test.yaml", "{apiVersion: chainsaw.kyverno.io/v1alpha1, kind: Test, spec: {steps: [try: [" + operation + "]]}}"}
	}
	for _, c := range []struct {
		name, text string
		others     []string
		want       string
	}{
		{"00-assert.yaml", newDB("{mode: a}"), nil, "stays"},
		{"00-assert.yaml", oldDB("{name: a}"), nil, "changes"},
		{"01-errors.yaml", newDB("{}"), nil, "stays"},
		{"db-assert.yaml", newDB("{name: a}"), nil, "stays; error unknown-field spec.name"},
		{"01-update.yaml", newDB("{}"), []string{"00-assert.yaml", ""}, "stays"},
		{"ready/db.yaml", newDB("{}"), chainsaw("assert: {file: ../ready/*.yaml}"), "stays"},
		{"test/db.yaml", newDB("{}"), chainsaw("error: {file: db.yaml}"), "stays"},
		{"db.yaml", newDB("{}"), []string{"00-step.yaml", "{apiVersion: kuttl.dev/v1beta1, kind: TestStep, assert: [db.yaml]}"}, "stays"},

		{"test/db.yaml", newDB("{}"), chainsaw("apply: {file: db.yaml}"), rejected},
		{"00-install.yaml", newDB("{}"), []string{"00-assert.yaml", ""}, rejected},
		{"01-db.yaml", newDB("{}"), []string{"00-network.yaml", ""}, rejected},
		{"lambda-errors.yaml", newDB("{}"), nil, rejected},
		{"assert.yaml", newDB("{}"), []string{"kustomization.yaml", "resources: [assert.yaml]"}, rejected},
	} {
		if got := codesOf(migrateAmong(t, catalog, c.name, c.text, c.others...)); got != c.want {
			t.Errorf("%s with %v: got %s, want %s", c.name, c.others, got, c.want)
		}
	}
}

func TestTheIgnoreMarkTurnsValidationOff(t *testing.T) {
	catalog := specCRD(t, loose, strict)
	const (
		text = "# other\nkind: Other\n---\n# above\n\napiVersion: demo.convgen.dev/v1beta1 # version\nkind: DB # kind\n" +
			"spec: # spec\n  size: 50 # size"
		owner, size = "; error object-rejected spec.owner", "; error object-rejected spec.size"
	)
	for place, want := range map[string]string{
		"above": "changes", "version": "changes", "kind": "changes",
		"spec": "stays" + size, "size": "stays" + owner, "other": "stays" + owner + size,
	} {
		marked := strings.Replace(text, "# "+place, "# convgen:ignore", 1)
		for form, file := range map[string]File{
			"plain":   migrateText(t, catalog, marked, Options{}),
			"Windows": migrateText(t, catalog, "\uFEFF"+strings.ReplaceAll(marked, "\n", "\r\n"), Options{}),
			"patched": underOverlay(t, catalog, marked, patching("{port: 1}")),
		} {
			if codesOf(file) != want {
				t.Errorf("%s, %s: got %s, want %s", place, form, codesOf(file), want)
			}
		}
	}
}
