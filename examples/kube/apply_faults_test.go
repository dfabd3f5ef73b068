//go:build e2e

package kube

import (
	"maps"
	"slices"
	"strings"
)

// What can go wrong with a value.
const (
	lost      = "lost"      // a manager wants it, and the object lacks it
	ignored   = "ignored"   // a manager wants it, and the provider sees another
	lingering = "lingering" // its manager has removed it, and its version or the provider's shows it
	inNewest  = "in newest" // it is ignored, or lingers where the provider sees it
)

// judge compares what each version shows with a manager's last write. It returns a path for each kind of fault.
func (w write) judge(shown map[string]settings) map[string]string {
	faults, own := map[string]string{}, shown[w.version]
	for path, value := range w.settings {
		if own[path] == "" {
			faults[lost] = path
		} else if own[path] != value {
			faults[ignored] = path
		}
	}
	for path, value := range w.settings.at(v1beta2) {
		if shown[v1beta2][path] != value && faults[lost] == "" {
			faults[ignored] = path
		}
	}
	for _, path := range slices.Concat(w.leftIn(v1beta2, shown), w.leftIn(w.version, shown)) {
		faults[lingering] = path
	}
	return faults
}

// leftIn returns the manager's paths that a version shows and the write does not have.
func (w write) leftIn(version string, shown map[string]settings) (paths []string) {
	wanted := w.settings.at(version)
	for _, path := range slices.Sorted(maps.Keys(shown[version])) {
		if _, field, _ := strings.Cut(path, "."); owns(w.manager, field) && wanted[path] == "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// causeOf says why a path began to linger with this write, given the same manager's write before.
func (w write) causeOf(path string, before write) string {
	field, inInit := strings.CutPrefix(path, initProvider)
	field = strings.TrimPrefix(field, forProvider)
	rival := w.settings[initProvider+field] != "" ||
		strings.HasPrefix(field, "subnets") && w.settings[initProvider+"subnets.a"]+w.settings[initProvider+"subnets.b"] != ""
	switch {
	case before.settings != nil && before.version != w.version:
		return "cause switch"
	case !inInit && rival && leavesInitProvider(field):
		return "cause winner"
	case !hasPath(v1beta1, path) || !hasPath(v1beta2, path):
		return "cause hidden"
	case strings.HasPrefix(field, "disk.") && w.version == v1beta2:
		return "cause list"
	case strings.HasPrefix(field, "disk."):
		return "cause emptied"
	}
	return "cause other"
}
