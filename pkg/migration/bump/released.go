package bump

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/convgen/convgen/internal/format/lock"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/bounded"
)

// mostTags reaches past the patch releases of older branches.
const mostTags = 100

// unreleased warns of a phase that no Git tag has. It is no error, since a clone may lack tags, and
// it is silent where there are none, since the provider is then released in some other way.
func unreleased(file string, moving []lock.Entry) finding.List {
	git := func(arguments ...string) string {
		command := bounded.Command{Dir: filepath.Dir(file), Time: time.Minute, Output: 64 << 20}
		command.Args = append([]string{"git"}, arguments...)
		output, _, _ := command.Run() // there may be no git, no repository, or no lock at a tag
		return output
	}
	tags := strings.Fields(git("tag", "--no-column", "--sort=-creatordate"))
	if len(tags) == 0 {
		return nil
	}
	missing := slices.Clone(moving)
	for _, tag := range tags[:min(len(tags), mostTags)] {
		locked, err := lock.Parse(file, []byte(git("cat-file", "blob", "refs/tags/"+tag+":./"+filepath.Base(file))))
		if err != nil {
			continue
		}
		history := locked.ByKind()
		missing = slices.DeleteFunc(missing, func(entry lock.Entry) bool {
			return slices.ContainsFunc(history[entry.Kind], func(e lock.Entry) bool {
				return e.To == entry.To && e.Phase == entry.Phase
			})
		})
		if len(missing) == 0 {
			return nil
		}
	}
	first := missing[0]
	place := finding.Place{File: file, Line: first.At.Line, Kind: first.Kind}
	return finding.List{finding.PhaseUnreleased.Atf(place, "no Git tag has the bump of %s to %s in the phase %s, "+
		"so users may skip it; release that phase first, or fetch the tags",
		first.Kind, first.To, first.Phase).AsWarning()}
}
