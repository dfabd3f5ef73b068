package main

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/convgen/convgen/internal/testkit"
)

func pages(t *testing.T) []string {
	t.Helper()
	names, err := fs.Glob(os.DirFS(testkit.Path()), "docs/*.md")
	testkit.Must(t, err)
	return append(names, "README.md")
}

func eachCommand(cmd *cobra.Command, visit func(*cobra.Command)) {
	for _, inner := range cmd.Commands() {
		visit(inner)
		eachCommand(inner, visit)
	}
}

// The examples module runs the guides' commands on a provider and a cluster. This holds all pages to the flags that exist.
func TestTheManualShowsRealCommands(t *testing.T) {
	count := 0
	for _, page := range pages(t) {
		for _, args := range testkit.Shown(t, page, "") {
			convgen(t, exitClean, "", append(args, "--help")...)
			count++
		}
	}
	if count < 20 {
		t.Errorf("found only %d commands", count)
	}
}

func TestTheReadmesCommandsWork(t *testing.T) {
	t.Chdir(t.TempDir())
	commands := testkit.Shown(t, "README.md", "For any CRD")
	testkit.Contains(t, convgen(t, exitFailure, "", commands[0]...).stderr, "package/crds: no such file", "with --crds")
	testkit.Write(t, "package/crds", "widget.yaml", testkit.Read(t, widgetCRD))
	testkit.Write(t, "examples", "widget.yaml", oldWidget)
	var printed string
	for _, args := range commands {
		printed += convgen(t, exitClean, "", args...).stdout
	}
	testkit.Contains(t, printed, "0 breaking", "1 kind with several versions", "-  initProvider:")
}

// These need a provider or a cluster, where the examples module runs them from the guides.
func TestTheReadmeStartsAsTheGuidesDo(t *testing.T) {
	for section, want := range map[string][][]string{
		"For maintainers": testkit.Shown(t, "docs/bumping.md", "In three commands"),
		"For operators":   testkit.Shown(t, "docs/upgrading.md", "Three commands"),
	} {
		if got := testkit.Shown(t, "README.md", section); len(got) == 0 || !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("%s: the README has %q, and the guide %q", section, got, want)
		}
	}
}

func TestEachCommandHasAnExampleAndEachFlagADescription(t *testing.T) {
	var manual string
	for _, page := range pages(t) {
		manual += testkit.Read(t, testkit.Path(page))
	}
	eachCommand(rootCommand(), func(cmd *cobra.Command) {
		if !cmd.HasSubCommands() && !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if !strings.Contains(manual, "`--"+flag.Name) && (flag.Shorthand == "" || !strings.Contains(manual, "`-"+flag.Shorthand+" ")) {
				t.Errorf("the manual lacks %s --%s", cmd.CommandPath(), flag.Name)
			}
		})
	})
}

var (
	link    = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)`)
	notSlug = regexp.MustCompile(`[^a-z0-9 -]`)
)

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	for _, page := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(testkit.Read(t, testkit.Path(page)), -1) {
			target := page
			if match[1] != "" {
				target = path.Join(path.Dir(page), match[1])
			}
			if _, err := os.Stat(testkit.Path(target)); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if match[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(testkit.Read(t, testkit.Path(target)), -1), func(h []string) bool {
				return strings.ReplaceAll(notSlug.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == match[2]
			}) {
				t.Errorf("%s: %s has no heading %s", page, target, match[2])
			}
		}
	}
}

func TestPromisedCommands(t *testing.T) {
	var facts []string
	eachCommand(rootCommand(), func(cmd *cobra.Command) {
		facts = append(facts, cmd.CommandPath())
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			name := cmd.CommandPath() + " --" + flag.Name
			if flag.Shorthand != "" {
				facts = append(facts, name+" is -"+flag.Shorthand)
			}
			for value := range strings.SplitSeq(flag.Value.Type(), "|") {
				facts = append(facts, fmt.Sprintf("%s takes %s, by default %q", name, value, flag.DefValue))
			}
		})
	})
	testkit.Promised(t, "commands.txt", facts)
}
