package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

func TestDiffLinesPointAtTheField(t *testing.T) {
	dir := t.TempDir()
	other := testkit.Read(t, gadgetCRD)
	text := strings.NewReplacer(
		"                  region: {type: string}\n", "",
		"items: {type: string}", `items: {type: string, pattern: "a\n::error::b"}`,
		"scope: Cluster", "scope: Namespaced",
	).Replace(testkit.Read(t, widgetCRD))
	asItem := "apiVersion: v1\nkind: List\nitems:\n- " + strings.ReplaceAll(text, "\n", "\n  ")
	for name, saved := range map[string]string{
		"plain":  text,
		"second": "\ufeff" + strings.ReplaceAll("# CRDs\n---\n"+other+"\n---\n\n"+text, "\n", "\r\n"),
		"list":   asItem,
	} {
		path := testkit.Write(t, dir, name+".yaml", saved)
		start := strings.Index(saved, "name: widgets.")
		at := func(field, finding string) string {
			line := 1 + strings.Count(saved[:start+strings.Index(saved[start:], field)], "\n")
			return fmt.Sprintf("%s:%d: error: widgets.demo.convgen.dev%s", path, line, finding)
		}
		got := convgen(t, exitFindings, "", "diff", "-o", "lines", "--crds", path, "--base", widgetCRD).stdout
		testkit.Contains(t, got,
			at("forProvider:", " v1beta1: spec.forProvider.region: removed"),
			at("subnets:", " v1beta1: spec.forProvider.subnets"),
			at("scope:", ": spec.scope: names"))
		if strings.Contains(got, "\n::") {
			t.Errorf("a schema's text starts a line:\n%s", got)
		}
	}
	if got := convgen(t, exitFindings, "", "diff", "-o", "lines", "--crds", gadgetCRD, "--base", widgetCRD).stdout; !strings.HasPrefix(got, "error: widgets.demo.convgen.dev: crd-removed") {
		t.Errorf("got %s", got)
	}
}
