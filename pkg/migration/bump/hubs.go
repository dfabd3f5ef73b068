package bump

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/file/goapi"
)

const hubsFile = "zz_generated.conversion_hubs.go"

var hubMethod = regexp.MustCompile(`\*(\w+)\) Hub\(\)`)

// removeHubs deletes upjet's file of hubs from each version that the bump leaves none in. The generator would too,
// but go generate ./apis/... lists every file before it starts, and then fails at one that is gone.
func (d *Decision) removeHubs(apis string) error {
	folders, err := goapi.Find(apis)
	bumped := map[string][]string{}
	for _, kind := range d.Kinds {
		name, group, _ := strings.Cut(kind.Name, ".")
		for _, folder := range folders[goapi.GroupVersion{Group: group, Version: kind.From}] {
			file := filepath.Join(folder, hubsFile)
			bumped[file] = append(bumped[file], name)
		}
	}
	for file, kinds := range bumped {
		text, _ := os.ReadFile(file) // only upjet writes one
		hubs := hubMethod.FindAllStringSubmatch(string(text), -1)
		stays := func(hub []string) bool { return !slices.Contains(kinds, hub[1]) }
		if hubs != nil && !slices.ContainsFunc(hubs, stays) {
			d.files[file] = nil
		}
	}
	return err
}
