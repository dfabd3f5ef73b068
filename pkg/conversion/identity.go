package conversion

import (
	"crypto/sha256"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// A value saved in a list must find its item after the list was edited. So the
// record also has a digest of each item: of its keys, or else of its content.

func (p *pass) identifyItems(list *jsontree.Node, keys []string) {
	identity, names := jsontree.NewObject(), jsontree.NewStrings(keys)
	if len(keys) > 0 {
		identity.Set("keys", names)
	}
	identity.Set("ids", jsontree.NewString(strings.Join(digests(list, names), " ")))
	p.save(record.Items, identity)
}

func digests(list, keys *jsontree.Node) []string {
	ids := make([]string, list.Len())
	for i, item := range list.Items() {
		var content strings.Builder
		for _, key := range keys.Items() {
			content.WriteString(item.Get(key.Text()).Content() + ",")
		}
		if keys.Len() == 0 {
			content.WriteString(item.Content())
		}
		ids[i] = digest(content.String())
	}
	return ids
}

func digest(content string) string {
	sum := sha256.Sum256([]byte(content))
	return base64.RawURLEncoding.EncodeToString(sum[:6])
}

var followedMarks = []record.Mark{
	record.Saved, record.Was, record.Gave, record.Surplus, record.Keyed, record.Unset, record.Failed,
}

// followItems rewrites the incoming paths to where their items are now, and
// drops those whose items are gone. Moves go by index, so theirs stay.
func (p *pass) followItems(root *jsontree.Node) {
	if !p.incoming.Has(record.Items) {
		return
	}
	entries := p.incoming.Remaining()
	lists := itemFinder{record: &p.incoming, positions: map[string][]int{}}
	kept := entries[:0]
	for _, entry := range entries {
		switch {
		case entry.Via != p.incoming.Via:
		case slices.Contains(followedMarks, entry.Mark):
			entry.Path = lists.follow(root, entry.Path)
		case entry.Mark == record.Items:
			entry.Path = ""
		}
		if entry.Path != "" {
			kept = append(kept, entry)
		}
	}
	p.incoming.Reset(kept)
}

type itemFinder struct {
	record    *record.Record
	positions map[string][]int // by a list's recorded path: where each item is now, or -1
}

// follow returns "" if an item on the path is gone.
func (f *itemFinder) follow(value *jsontree.Node, text string) string {
	path, _ := fieldpath.Parse(text)
	var recorded []byte
	for i, segment := range path {
		if segment.Kind == fieldpath.Index {
			positions := f.positionsIn(value, recorded)
			if segment.Index >= len(positions) || positions[segment.Index] < 0 {
				return ""
			}
			path[i].Index = positions[segment.Index]
		}
		value, recorded = descend(value, path[i]), segment.Append(recorded)
	}
	return path.String()
}

// descend takes one step along a recorded path, which has no index for a list of one.
func descend(value *jsontree.Node, segment fieldpath.Segment) *jsontree.Node {
	if segment.Kind == fieldpath.Index {
		return value.Item(segment.Index)
	}
	return soleItem(value).Get(segment.Name)
}

func soleItem(value *jsontree.Node) *jsontree.Node {
	if value.Kind() == jsontree.Array {
		return value.Item(0)
	}
	return value
}

func (f *itemFinder) positionsIn(list *jsontree.Node, path []byte) []int {
	positions, known := f.positions[string(path)]
	if !known {
		positions = positionsOf(f.record.Peek(record.Items, path), list)
		f.positions[string(path)] = positions
	}
	return positions
}

func positionsOf(identity, list *jsontree.Node) []int {
	keys := identity.Get("keys")
	if keys.Len() > mostKeys {
		return nil
	}
	return matchItems(strings.Fields(identity.Get("ids").Text()), digests(list, keys), keys.Len() == 0)
}

// mostKeys bounds the work that a forged record can ask for.
const mostKeys = 32

// matchItems pairs equal digests in order. Without keys, an item that was
// edited in place keeps its position, provided that the length is unchanged.
func matchItems(before, now []string, byContent bool) []int {
	gained := make(map[string]int, len(now))
	for i := 0; byContent && len(before) == len(now) && i < len(now); i++ {
		gained[now[i]]++
		gained[before[i]]--
	}
	// Where one of several equal items was edited, the others have not moved.
	stays := func(i int) bool { return len(gained) > 0 && before[i] == now[i] && gained[now[i]] != 0 }
	waiting := make(map[string][]int, len(now))
	for i, id := range now {
		if !stays(i) {
			waiting[id] = append(waiting[id], i)
		}
	}
	positions, taken := make([]int, len(before)), make([]bool, len(now))
	for i, id := range before {
		switch candidates := waiting[id]; {
		case stays(i):
			positions[i], taken[i] = i, true
		case len(candidates) > 0:
			positions[i], taken[candidates[0]], waiting[id] = candidates[0], true, candidates[1:]
		default:
			positions[i] = -1
		}
	}
	if byContent && len(before) == len(now) {
		for i := range positions {
			if positions[i] < 0 && !taken[i] {
				positions[i] = i
			}
		}
	}
	return positions
}
