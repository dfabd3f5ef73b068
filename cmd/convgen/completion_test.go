package main

import (
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

func TestCompletion(t *testing.T) {
	// The last line is cobra's directive: 0 offers files, 4 nothing more, and 16 folders.
	for words, want := range map[string]string{
		"convert --crds CRD --to":             "v1beta1\nv1beta2\n:4\n",
		"convert --crds missing --to":         ":4\n",
		"convert -o":                          "yaml\njson\nfindings\n:4\n",
		"convert":                             ":0\n",
		"check --crds CRD --kind":             "Widget.demo.convgen.dev\n:4\n",
		"check --runs":                        ":4\n",
		"generate --out":                      ":16\n",
		"generate --config":                   ":0\n",
		"generate":                            ":4\n",
		"storage check --crds CRD --group":    "demo.convgen.dev\n:4\n",
		"storage migrate --crds CRD --retire": "v1beta1\nv1beta2\n:4\n",
	} {
		args := strings.Fields("__complete " + words)
		for i, word := range args {
			args[i] = strings.Replace(word, "CRD", widgetCRD, 1)
		}
		if got := convgen(t, exitClean, "", append(args, "")...).stdout; got != want {
			t.Errorf("%s: got %q, want %q", words, got, want)
		}
	}
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		testkit.Contains(t, convgen(t, exitClean, "", "completion", shell).stdout, "__complete")
	}
}
