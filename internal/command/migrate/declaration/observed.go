package declaration

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// Composed is a resource that a Composition's steps can read as they observe it.
type Composed struct {
	// Name is "" if it is computed.
	Name string
	// Upgrade is nil if its type is not known.
	Upgrade *Upgrade
	// InObject says that the types are those of an Object's manifest, and the paths the Object's.
	InObject bool
}

// Observed are all of a Composition's.
type Observed []Composed

// IsBehind reports whether any gets another version.
func (o Observed) IsBehind() bool {
	return slices.ContainsFunc(o, func(c Composed) bool { return c.Upgrade.IsBehind() })
}

// Named returns those that a name may mean, which is "" if it is computed.
func (o Observed) Named(name string) Observed {
	if meant := xslices.Filter(o, func(c Composed) bool { return c.Name == name && name != "" }); meant != nil {
		return meant
	}
	return xslices.Filter(o, func(c Composed) bool { return c.Name == "" || name == "" })
}

// Read is what becomes of a field that a step reads, apart from what becomes of the blocks around it.
type Read struct {
	// Unwraps says that a list becomes its item, and Wraps the reverse. NewName is set if the field gets another.
	Unwraps, Wraps bool
	NewName        string
	// Inside says that something in the value changes, so that it matters where that goes.
	Inside bool
	// Problem says why no other spelling of the field gives what it gave.
	Problem string
}

// Read takes a path in the old version of the resource with a name, which is "" if it is computed.
// An index that is computed is [fieldpath.EveryItem].
func (o Observed) Read(name string, path fieldpath.Path) Read {
	var reads []Read
	inside := false
	for _, c := range o.Named(name) {
		if u := c.Upgrade; u != nil && (u.Old.Exactly(path) != nil || len(path) > 0 && path[0].Name == "metadata") {
			read := u.read(path)
			inside, read.Inside = inside || read.Inside, false
			reads = append(reads, read)
		}
	}
	reads = xslices.Unique(reads)
	if len(reads) > 1 {
		problem := fmt.Sprintf("%s changes in only some of the resources that this may read", path)
		return Read{Problem: problem}
	}
	read := cmp.Or(reads...)
	read.Inside = inside
	return read
}

func (u *Upgrade) read(path fieldpath.Path) (read Read) {
	if !u.IsBehind() || len(path) == 0 {
		return Read{Inside: u.IsBehind()}
	}
	old, trip, last := u.Old.Exactly(path), u.Trip(path), len(path)-1
	to, wraps := u.place(path)
	read = Read{Unwraps: u.unwraps(path), Wraps: wraps}
	inner := path
	if read.Unwraps {
		inner = path.Item(0)
	}
	isLeaf := old.IsScalar() && old != nil || old == nil && path[0].Name == "metadata" && len(path) > 2
	switch {
	case trip.Surplus:
		read.Problem = fmt.Sprintf("%s holds only the first item of %s", u.To.Version, path[:last])
	case trip.Computed:
		read.Problem = fmt.Sprintf("a rule computes %s from %s", trip.To, path)
	case old != nil && u.New.Exactly(to) == nil:
		read.Problem = fmt.Sprintf("%s has no %s", u.To.Version, path)
	case path[last].IsItem():
	case !slices.Equal(to[:len(to)-1], u.Trip(path[:last]).To):
		read.Problem = fmt.Sprintf("%s moves to %s", path, to)
	case to[len(to)-1] != path[last]:
		read.NewName = to[len(to)-1].Name
	}
	if isLeaf && !u.keeps(path) && !trip.IsInput() {
		read.Problem = cmp.Or(read.Problem, fmt.Sprintf("%s has another type or spelling in %s", path, u.To.Version))
	}
	read.Inside = !isLeaf && !u.keeps(inner)
	return read
}
