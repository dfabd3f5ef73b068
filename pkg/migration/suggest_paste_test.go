package migration_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/migration"
)

func TestSuggestionsCanBePasted(t *testing.T) {
	made := map[string]int{}
	for seed := range uint64(*randomKinds / 3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			for _, rule := range pasteSuggestions(t, reshuffledKind(seed)) {
				name, _, _ := strings.Cut(rule, ":")
				made[name]++
			}
		})
	}
	for _, name := range []string{"move", "drop", "duration", "pairs"} {
		if made[name] == 0 {
			t.Errorf("no %s was suggested: %v", name, made)
		}
	}
}

// pasteSuggestions appends what diff offers to a kind's rules until it offers no more, and returns those rules.
// Each round must be accepted, and must end the warnings that it is for.
func pasteSuggestions(t *testing.T, crd string) (pasted []string) {
	t.Helper()
	changes := load(t, crd, "").Changes()
	for round := 0; suggested(changes) != nil; round++ {
		offers := suggested(changes)
		if round%2 == len(crd)%2 { // the order is the user's
			slices.Reverse(offers)
		}
		pasted = append(pasted, offers...)
		config := rules(pasted...)
		left := load(t, crd, config).Changes()
		for _, c := range xslices.Filter(changes, func(c migration.Change) bool { return c.Rule != "" }) {
			if slices.ContainsFunc(left, func(l migration.Change) bool { return isLoss(l) && l.Path == c.Path }) {
				t.Fatalf("%s is still lost with\n%s", c.Path, config)
			}
		}
		changes = left
	}
	return pasted
}

// reshuffler draws two outlines of one block. Its fields stay, go, or change their name, place or type.
type reshuffler struct {
	*rand.Rand
	unused []int
}

func reshuffledKind(seed uint64) string {
	r := &reshuffler{Rand: rand.New(rand.NewPCG(seed, 0))}
	r.unused = r.Perm(len(nouns) * len(nouns))
	old, next := r.block(2)
	if seed%2 == 0 {
		return testkit.CRDFromOutlines("Thing", old, next)
	}
	managed := func(block testkit.Object) testkit.Object {
		return testkit.Object{"for": block, "init": block, "at": block}
	}
	return testkit.CRDFromOutlines("Thing", managed(old), managed(next))
}

var nouns = strings.Fields("Zone Disk Vault Queue Route Token Cache Owner Probe Quota Shard Topic Realm Agent")

func (r *reshuffler) name() string {
	n := r.unused[0]
	r.unused = r.unused[1:]
	return strings.ToLower(nouns[n/len(nouns)]) + nouns[n%len(nouns)]
}

func (r *reshuffler) block(depth int) (old, next testkit.Object) {
	old, next = testkit.Object{}, testkit.Object{}
	added, addedName := testkit.Object{}, r.name()
	for range 2 + r.IntN(3) {
		name, target := r.name(), next
		if r.IntN(3) == 0 {
			target, next[addedName] = added, added
		}
		renamed := name + []string{"", "", "Spec"}[r.IntN(3)]
		switch kind := r.IntN(9); {
		case kind < 3 && depth > 0:
			before, after := r.block(depth - 1)
			old[name], target[renamed] = before, after
			if kind > 0 {
				old[name] = []any{before}
			}
			if kind > 1 {
				target[renamed] = []any{after}
			}
			switch leaving := r.name() + "Timeout"; r.IntN(4) {
			case 0:
				before[leaving], next[leaving] = "str", "str"
			case 1:
				before[leaving], next[leaving+"Seconds"] = "str", "int"
			}
		case kind == 3:
			old[name+"Timeout"], target[name+"TimeoutSeconds"] = "str", "int32"
		case kind == 4:
			old[name], target[renamed] = testkit.Object{"*": "str"}, []any{testkit.Object{"key": "str", "value": "str"}}
		case kind == 5:
			old[name], old[name+"Ref"], old[name+"Selector"] = "str", "ref "+name, "selector "+name
			target[renamed] = "str"
			if r.IntN(3) > 0 {
				target[renamed+"Ref"], target[renamed+"Selector"] = "ref "+renamed, "selector "+renamed
			}
		case kind == 6:
			old[name] = "bool"
		default:
			old[name], target[renamed] = "int32", "int"
		}
	}
	return old, next
}
