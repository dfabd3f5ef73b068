package goapi

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// GroupVersion names an API package.
type GroupVersion struct{ Group, Version string }

var (
	groupMarker   = regexp.MustCompile(`(?m)^//\s*\+groupName="?([^\s"]+)`)
	versionMarker = regexp.MustCompile(`(?m)^//\s*\+versionName="?([^\s"]+)`)
	packageClause = regexp.MustCompile(`(?m)^package\s+(\w+)`)
)

// Find returns the folders of the API packages under root, by the markers that
// controller-gen goes by. A group and version can have several.
func Find(root string) (map[GroupVersion][]string, error) {
	folders := map[GroupVersion][]string{}
	err := WalkPackages(root, func(path string) error {
		found, err := readMarkers(path)
		if found.Group != "" {
			folders[found] = append(folders[found], path)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot read the API packages: %w; pass their folder as --apis", err)
	}
	return folders, nil
}

// WalkPackages visits a folder and those under it that the go command would.
func WalkPackages(root string, visit func(folder string) error) error {
	return filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		path = filepath.Clean(path)
		name := entry.Name()
		ignored := name[0] == '.' || name[0] == '_' || name == "testdata" || name == "vendor"
		if ignored && path != filepath.Clean(root) {
			return filepath.SkipDir
		}
		return visit(path)
	})
}

// GoFiles lists a folder's Go files, without its tests.
func GoFiles(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	var files []string
	for _, entry := range entries {
		name := entry.Name()
		if !entry.IsDir() && strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			files = append(files, filepath.Join(folder, name))
		}
	}
	return files, err
}

func readMarkers(folder string) (found GroupVersion, err error) {
	files, err := GoFiles(folder)
	packageName := ""
	for _, path := range files {
		head, err := readHead(path)
		if err != nil {
			return found, err
		}
		if match := groupMarker.FindSubmatch(head); match != nil {
			found.Group = string(match[1])
			if clause := packageClause.FindSubmatch(head); clause != nil {
				packageName = string(clause[1])
			}
		}
		if match := versionMarker.FindSubmatch(head); match != nil {
			found.Version = string(match[1])
		}
	}
	found.Version = cmp.Or(found.Version, packageName)
	return found, err
}

// readHead returns enough of a Go file to hold its header and package clause.
func readHead(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, 16<<10))
}
