package releases

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/support/plural"
	"github.com/convgen/convgen/internal/support/xslices"
)

// cause is what is wrong with installing one release over another. It is taken for
// granted that every object was migrated to the installed release's storage version.
type cause int

const (
	// These forbid it.
	lacksKind   cause = iota // nothing would reconcile objects that the target still needs
	lacksStored              // the API server refuses the CRD
	prunesStored

	// These are avoided if the provider's releases allow.
	hidesStored   // storage migrate cannot tell what a webhook drops from a version that is not served
	storesUnseen  // the release before cannot be installed again
	removesMiddle // an older version that stays needs its records
)

// obstacle is a cause for one version of one kind.
type obstacle struct {
	cause         cause
	kind, version string
}

func (o obstacle) forbids() bool { return o.cause < hidesStored }

// obstacles lists what is wrong with going straight from one release to another, on the way to the target.
func obstacles(from, to, target *release) (found []obstacle) {
	for name, old := range from.kinds {
		add := func(c cause, version string) { found = append(found, obstacle{c, name, version}) }
		next, stays := to.kinds[name]
		if !stays {
			if _, needed := target.kinds[name]; needed {
				add(lacksKind, "")
			}
			continue
		}
		switch {
		case !next.has(old.storage):
			add(lacksStored, old.storage)
		case slices.Contains(next.pruned, old.storage):
			add(prunesStored, old.storage)
		case !next.serves(old.storage):
			add(hidesStored, old.storage)
		}
		if !old.serves(next.storage) {
			add(storesUnseen, next.storage)
		}
		for i := 1; i < len(old.versions)-1; i++ {
			version := old.versions[i]
			if version != old.storage && !next.has(version) && slices.ContainsFunc(old.versions[:i], next.has) {
				add(removesMiddle, version)
			}
		}
	}
	return found
}

// problem says what the obstacle is, for some kinds. to is the release that is being installed.
func (o obstacle) problem(kinds string, to *release) string {
	return fmt.Sprintf([...]string{
		lacksKind:     "%[1]s lacks %[3]s",
		lacksStored:   "%s lacks %s, the stored version of %s",
		prunesStored:  "%s has no webhook to convert %s, the stored version of %s",
		hidesStored:   "%s does not serve %s, the stored version of %s, which may hold its migration up",
		storesUnseen:  "%s stores %s of %s, which the release before does not serve, so there is no way back",
		removesMiddle: "%s lacks %s of %s, which cannot be retired while it lies between two others",
	}[o.cause], to.reference, o.version, kinds)
}

// remedy says what a stop does about the obstacle, for some kinds. It is "" if that does nothing.
func (o obstacle) remedy(kinds string, stop, next *release) string {
	k, has := stop.kinds[o.kind]
	switch {
	case !has:
		return ""
	case o.cause == storesUnseen && k.serves(o.version) && k.storage != o.version:
		return fmt.Sprintf("it serves %s of %s before %s stores that", o.version, kinds, next.reference)
	case o.cause == removesMiddle && k.versions[0] == o.version:
		return fmt.Sprintf("it has nothing older than %s of %s, so that can be retired before %s removes it",
			o.version, kinds, next.reference)
	case o.cause == storesUnseen || o.cause == removesMiddle || k.storage == o.version:
		return ""
	}
	verb := map[cause]string{lacksStored: "lacks", prunesStored: "cannot convert", hidesStored: "does not serve"}
	return fmt.Sprintf("it stores %s of %s in place of %s, which %s %s",
		k.storage, kinds, o.version, next.reference, verb[o.cause])
}

// describe says once what holds for several kinds. say gets their names, and returns "" to leave an obstacle out.
func describe(found []obstacle, say func(o obstacle, kinds string) string) string {
	alike := xslices.GroupBy(found, func(o obstacle) string { return say(o, "") })
	delete(alike, "")
	return strings.Join(xslices.Map(slices.Sorted(maps.Keys(alike)), func(key string) string {
		kinds := xslices.Map(alike[key], func(o obstacle) string { return o.kind })
		slices.Sort(kinds)
		return say(alike[key][0], plural.Some(kinds, 3, "kind"))
	}), "; ")
}
