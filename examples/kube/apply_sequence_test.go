//go:build e2e

package kube

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// settings are the values in a Widget's spec by their paths, which are the same in both versions:
// the block disk has no index, startup is called boot, and an item of subnets ends in its value.
type settings map[string]string

const forProvider, initProvider = "forProvider.", "initProvider."

// The fields of each applier.
var (
	// plainFields are a leaf, a map's keys, a list's items, a singleton block, and a field that only one version has.
	plainFields = map[string][]string{
		"gitops": {"zone", "labels.a", "labels.b", "subnets.a", "subnets.b", "disk.type", "disk.sizeGb", "legacyMode", "tier"},
		"peer":   {"networkId", "labels.c"},
	}
	// blockFields put what only one version has in a singleton block, a shared one, and boot, which is renamed.
	blockFields = map[string][]string{
		"gitops": {"zone", "disk.type", "disk.legacyMode", "disk.tier", "net.id", "boot.image", "boot.legacyMode", "boot.tier"},
		"peer":   {"networkId", "net.legacyMode", "net.tier"},
	}
)

func owns(manager, field string) bool {
	return slices.Contains(plainFields[manager], field) || slices.Contains(blockFields[manager], field)
}

func leavesInitProvider(field string) bool {
	return field != "disk.sizeGb" && !strings.HasSuffix(field, "legacyMode") && !strings.HasSuffix(field, "tier")
}

func hasPath(version, path string) bool {
	field, inInit := strings.CutPrefix(path, initProvider)
	switch {
	case inInit && strings.HasPrefix(field, "boot."):
		return false
	case version == v1beta1:
		return !strings.HasSuffix(path, "tier")
	}
	return !strings.HasSuffix(path, "legacyMode") && (!inInit || !leavesInitProvider(field))
}

// at rewrites the settings for a version, as a user does: forProvider wins, and its list wins whole.
func (s settings) at(version string) settings {
	next := settings{}
	for path, value := range s {
		field, inInit := strings.CutPrefix(path, initProvider)
		loses := s[forProvider+field] != "" ||
			strings.HasPrefix(field, "subnets") && s[forProvider+"subnets.a"]+s[forProvider+"subnets.b"] != ""
		if hasPath(version, path) {
			next[path] = value
		} else if inInit && leavesInitProvider(field) && !loses {
			next[forProvider+field] = value
		}
	}
	return next
}

// write is an apply of all that a manager wants, or the controller's update.
type write struct {
	manager, version string
	settings         settings
}

func (w write) String() string { return fmt.Sprint(w.manager, " ", w.version, " ", w.settings) }

// sequence is the history of one object.
type sequence struct {
	// labelled makes the appliers own a label, so that the API server prunes the metadata too.
	labelled bool
	writes   []write
}

// recipe says what sequences are made of.
type recipe struct {
	fields map[string][]string
	// moves lets them use initProvider.
	moves bool
	// usual keeps the appliers at the older version, and the controller at the newer.
	usual bool
}

// sequence sets, changes and removes values and switches version, with a controller at either version or none.
func (r recipe) sequence(seed uint64) sequence {
	random, versions := rand.New(rand.NewPCG(seed, 0)), []string{v1beta1, v1beta2}
	s := sequence{labelled: seed%2 == 1}
	controller := []string{v1beta2, v1beta1, v1beta2, ""}[seed/2%4]
	if r.usual {
		controller, versions[1] = v1beta2, v1beta1
	}
	last := map[string]write{}
	for step := range 5 {
		manager := "gitops"
		if step > 0 && random.IntN(5) == 0 {
			manager = "peer"
		}
		w, edits := last[manager], 1+random.IntN(2)
		if w.settings == nil {
			w, edits = write{manager, versions[random.IntN(3)/2], settings{}}, 8
		} else if random.IntN(4) == 0 {
			w.version, edits = versions[1-slices.Index(versions, w.version)], random.IntN(2)
		}
		w.settings = w.settings.at(w.version)
		for range edits {
			r.edit(w, random, step, edits == 8)
		}
		last[manager], s.writes = w, append(s.writes, w)
		if controller != "" && step%3 == 0 {
			s.writes = append(s.writes, write{"controller", controller, settings{forProvider + "replicas": fmt.Sprint(step + 1)}})
		}
	}
	return s
}

func (r recipe) edit(w write, random *rand.Rand, step int, first bool) {
	if present := slices.Sorted(maps.Keys(w.settings)); !first && len(present) > 0 && random.IntN(2) == 0 {
		delete(w.settings, present[random.IntN(len(present))])
		return
	}
	fields := r.fields[w.manager]
	field := fields[random.IntN(len(fields))]
	path, value := []string{forProvider, initProvider}[random.IntN(2)]+field, fmt.Sprint(10*step+1+random.IntN(9))
	if !r.moves || !hasPath(w.version, path) {
		path = forProvider + field
	}
	if item, isItem := strings.CutPrefix(field, "subnets."); isItem {
		value = item
	}
	if hasPath(w.version, path) {
		w.settings[path] = value
	}
}

// spec spells the settings as a version does, in YAML.
func (s settings) spec(version string) string {
	var blocks []string
	for _, block := range []string{forProvider, initProvider} {
		members := map[string][]string{}
		if block == forProvider {
			members["region"] = []string{"eu"}
		}
		for _, path := range slices.Sorted(maps.Keys(s)) {
			field, inBlock := strings.CutPrefix(path, block)
			name, key, isNested := strings.Cut(field, ".")
			value := s[path]
			if key != "sizeGb" {
				value = "'" + value + "'"
			}
			if isNested && name != "subnets" {
				value = key + ": " + value
			}
			if inBlock {
				members[name] = append(members[name], value)
			}
		}
		forms := map[string]string{"labels": "{%s}", "subnets": "[%s]", "disk": "{%s}", "net": "{%s}", "boot": "{%s}"}
		if version == v1beta1 {
			forms["disk"] = "[{%s}]"
		}
		var fields []string
		for name, values := range members {
			text := strings.Join(values, ", ")
			if form := forms[name]; form != "" {
				text = fmt.Sprintf(form, text)
			}
			fields = append(fields, spelled(version, name)+": "+text)
		}
		if fields != nil {
			blocks = append(blocks, strings.TrimSuffix(block, ".")+": {"+strings.Join(fields, ", ")+"}")
		}
	}
	return "{" + strings.Join(blocks, ", ") + "}"
}

func spelled(version, name string) string {
	if name == "boot" && version == v1beta2 {
		return "startup"
	}
	return name
}

// read adds the values under a path of a spec.
func (s settings) read(path string, value any) settings {
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			s.read(strings.TrimPrefix(path+"."+strings.Replace(name, "startup", "boot", 1), "."), member)
		}
	case []any:
		for _, item := range value {
			if text, isText := item.(string); isText {
				s[path+"."+text] = text
			} else {
				s.read(path, item)
			}
		}
	case nil:
	default:
		s[path] = fmt.Sprint(value)
	}
	return s
}
