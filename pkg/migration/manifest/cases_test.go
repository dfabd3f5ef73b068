package manifest

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/tools/txtar"

	"github.com/convgen/convgen/internal/testkit"
)

var update = flag.Bool("update", false, "write the cases' results")

// A case is a folder of files, and in "want" all that migrating it prints. Its comment has the options.
func TestCases(t *testing.T) {
	catalog, rules := demoCatalog(t), rulesCatalog(t)
	names, _ := filepath.Glob(testkit.Path("pkg", "migration", "manifest", "testdata", "*.txtar"))
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			testkit.Must(t, err)
			catalog := catalog
			if strings.HasPrefix(filepath.Base(name), "rules") {
				catalog = rules
			} else if strings.HasPrefix(filepath.Base(name), "chain") {
				catalog = chainCatalog(t)
			}
			if strings.Contains(string(archive.Comment), "It needs helm.") {
				needHelm(t)
			} else {
				t.Setenv("PATH", "")
			}
			var options Options
			if strings.Contains(string(archive.Comment), "--namespaced team") {
				catalog, options.Namespace = scopesCatalog(t), "team"
			}
			t.Chdir(t.TempDir())
			options.AllowLoss = strings.Contains(string(archive.Comment), "--allow-loss")
			if _, rest, found := strings.Cut(string(archive.Comment), "--to "); found {
				options.To = strings.Fields(rest)[0]
			}
			for _, rest := range strings.Split(string(archive.Comment), "--exclude ")[1:] {
				options.Exclude = append(options.Exclude, strings.Fields(rest)[0])
			}
			want := &archive.Files[len(archive.Files)-1]
			for _, file := range archive.Files[:len(archive.Files)-1] {
				if testkit.Write(t, ".", file.Name, string(file.Data)); file.Name == ".live.yaml" {
					options.Objects = []string{file.Name}
				}
			}
			result, err := Migrate(catalog, []string{"."}, options)
			testkit.Must(t, err)
			if got := printed(result); *update {
				want.Data = []byte(got)
				testkit.Must(t, os.WriteFile(name, txtar.Format(archive), 0o644))
			} else if diff := cmp.Diff(string(want.Data), got); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}

			testkit.Must(t, result.Write())
			again, err := Migrate(catalog, []string{"."}, options)
			testkit.Must(t, err)
			for i, file := range again.Files {
				if file.Changes() {
					t.Errorf("a second run changes:\n%s", file.Diff())
				}
				// What was wrong before the migration is a warning once, and then a finding.
				found := slices.DeleteFunc(file.Findings, func(n Note) bool {
					return !slices.Contains(result.Files[i].Findings, n) && slices.ContainsFunc(result.Files[i].Warnings,
						func(w Note) bool { return w.Object == n.Object && w.Path == n.Path })
				})
				if diff := cmp.Diff(result.Files[i].Findings, found, cmpopts.EquateEmpty()); diff != "" {
					t.Errorf("the findings after writing differ from a second run's:\n%s", diff)
				}
			}
		})
	}
}

func printed(result *Result) string {
	var out strings.Builder
	for _, file := range result.Files {
		out.WriteString(file.Diff())
		for _, warning := range file.Warnings {
			fmt.Fprintln(&out, "warning:", warning)
		}
		for _, finding := range file.Findings {
			fmt.Fprintln(&out, finding)
		}
	}
	for _, err := range result.Faults {
		fmt.Fprintln(&out, "fault:", err)
	}
	return out.String() + result.Summary()
}
