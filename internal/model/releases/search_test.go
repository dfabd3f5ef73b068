package releases

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// outline reads "A=1*,2 B=(1),2*": each kind's versions, the stored one with a star, one that is not served in
// brackets, and one that no webhook converts with an exclamation mark.
func outline(reference, text string) *release {
	r := &release{reference, map[string]kind{}}
	for entry := range strings.FieldsSeq(text) {
		name, versions, _ := strings.Cut(entry, "=")
		var k kind
		for marked := range strings.SplitSeq(versions, ",") {
			version := "v" + strings.Trim(marked, "()*!")
			k.versions = append(k.versions, version)
			if !strings.Contains(marked, "(") {
				k.served = append(k.served, version)
			}
			if strings.Contains(marked, "*") {
				k.storage = version
			}
			if strings.Contains(marked, "!") {
				k.pruned = append(k.pruned, version)
			}
		}
		r.kinds[name] = k
	}
	return r
}

// searched goes from the first release to the last, and counts those between that it had to read.
func searched(history []*release) (s *search, read int) {
	s = newSearch(history[0], history[len(history)-1])
	for i := len(history) - 2; i > 0 && !s.isDone(); i-- {
		s.add(history[i])
		read++
	}
	return s, read
}

func TestStops(t *testing.T) {
	for _, c := range []struct {
		name, history string
		want          []string
		read          int
	}{
		{"a new version that is only served", "A=1* | A=1* | A=1*,2", nil, 0},
		{"the newest release that serves first", "A=1* | A=1*,2 | A=1*,2 | A=1,2* | A=1,2*",
			[]string{"r2: it serves v2 of A before r4 stores that"}, 2},
		{"a whole bump", "A=1* | A=1* | A=1*,2 | A=1,2* | A=1,2* | A=2*", []string{
			"r2: it serves v2 of A before r4 stores that",
			"r4: it stores v2 of A in place of v1, which r5 lacks",
		}, 3},
		{"kinds in different phases share a stop", "A=1*,2 B=1* | A=1,2* B=1* | A=1,2* B=1*,2 | A=2* B=1,2*", []string{
			"r2: it serves v2 of B before r3 stores that; it stores v2 of A in place of v1, which r3 lacks",
		}, 1},
		{"two bumps", "A=1* | A=1*,2 | A=1,2* | A=2* | A=2*,3 | A=2,3* | A=3*", []string{
			"r1: it serves v2 of A before r2 stores that",
			"r2: it stores v2 of A in place of v1, which r4 lacks",
			"r4: it serves v3 of A before r5 stores that",
			"r5: it stores v3 of A in place of v2, which r6 lacks",
		}, 5},
		{"a kind that a stop brings", "A=1*,2 | A=1,2* | A=1,2* B=1* | A=2* B=2*",
			[]string{"r1: it stores v2 of A in place of v1, which r3 lacks"}, 2},
		{"a patch that has lost the webhook, or a kind", "A=1*,2 B=1* | A=1,2* B=1* | A=1!,2* B=1* | A=1,2* | A=2* B=1*",
			[]string{"r1: it stores v2 of A in place of v1, which r4 lacks"}, 3},
		{"the stored version must be served", "A=1*,2 | A=1,2* | A=(1),2* | A=(1),2*",
			[]string{"r1: it stores v2 of A in place of v1, which r3 does not serve"}, 2},
		{"the oldest versions go together", "A=1,2,3* | A=2,3* | A=3*", nil, 0},
		{"a version goes while an older one stays", "A=1,2,3* | A=2,3* | A=1,3*",
			[]string{"r1: it has nothing older than v2 of A, so that can be retired before r2 removes it"}, 1},
		{"no release has served it first", "A=1* | A=1,2* | A=2*", []string{
			"r1: it stores v2 of A in place of v1, which r2 lacks" +
				"r1 stores v2 of A, which the release before does not serve, so there is no way back",
		}, 1},
		{"many kinds", "A=1* B=1* C=1* D=1* | A=1*,2 B=1*,2 C=1*,2 D=1*,2 | A=1,2* B=1,2* C=1,2* D=1,2*",
			[]string{"r1: it serves v2 of A, B, C and 1 other kind before r2 stores that"}, 1},
		{"no way", "A=1* | A=1*,2 | A=2*,3 | A=2,3*", []string{
			"no releases lead to the target from r0: r2 lacks v1, the stored version of A, " +
				"and no older release leads to r3; ask the provider for a release that converts from that version",
		}, 2},
	} {
		var history []*release
		for i, text := range strings.Split(c.history, "|") {
			history = append(history, outline(fmt.Sprint("r", i), text))
		}
		s, read := searched(history)
		stops, err := s.stops()
		var got []string
		for _, stop := range stops {
			got = append(got, stop.Reference+": "+stop.Reason+stop.Warning)
		}
		if errors.Is(err, ErrNoWay) {
			got = append(got, err.Error())
		}
		if !slices.Equal(got, c.want) || read != c.read {
			t.Errorf("%s: read %d releases, want %d; got %q, want %q", c.name, read, c.read, got, c.want)
		}
	}
}

// randomHistory takes kinds through their phases at their own pace. Now and then a release skips a phase, goes
// back one, stops serving a version, lacks the webhook or lacks a kind.
func randomHistory(random *rand.Rand) (history []*release) {
	type span struct{ oldest, stored, newest int }
	spans := make([]span, 1+random.IntN(3))
	for i := range 2 + random.IntN(8) {
		var text string
		for name := range spans {
			s := &spans[name]
			for range []int{0, 1, 1, 1, 1, 1, 1, 2}[random.IntN(8)] {
				switch odd := random.IntN(12); {
				case odd == 0:
					s.stored = max(s.oldest, s.stored-1)
				case odd > 2 && s.stored < s.newest:
					s.stored++
				case odd > 2 && s.oldest < s.stored:
					s.oldest += 1 + random.IntN(s.stored-s.oldest)
				default:
					s.newest++
				}
			}
			var versions []string
			for v := s.oldest; v <= s.newest; v++ {
				mark := map[int]string{0: "(", 1: "!"}[random.IntN(30)]
				if v == s.stored {
					mark = "*"
				}
				versions = append(versions, fmt.Sprint(mark, v))
			}
			if random.IntN(25) > 0 {
				text += fmt.Sprint(" K", name, "=", strings.Join(versions, ","))
			}
		}
		history = append(history, outline(fmt.Sprint(i), text))
	}
	return history
}

// play installs releases in turn. It states the rules anew, so that it does not share a mistake with the search.
func play(installs []*release) (risks int, works bool) {
	for i, to := range installs[1:] {
		for name, old := range installs[i].kinds {
			next, stays := to.kinds[name]
			if _, needed := installs[len(installs)-1].kinds[name]; !stays && !needed {
				continue
			}
			if !slices.Contains(next.versions, old.storage) || slices.Contains(next.pruned, old.storage) {
				return 0, false
			}
			risky := []bool{!slices.Contains(next.served, old.storage), !slices.Contains(old.served, next.storage)}
			olderStays := false
			for _, version := range old.versions[:len(old.versions)-1] {
				stays := slices.Contains(next.versions, version)
				risky, olderStays = append(risky, olderStays && !stays), olderStays || stays
			}
			risks += len(slices.DeleteFunc(risky, func(is bool) bool { return !is }))
		}
	}
	return risks, true
}

// bruteForce tries every choice of stops. The rank has the risks, the count, and each stop with the newest lowest.
func bruteForce(history []*release) (best []string, risks int, works bool) {
	var lowest []int
	last := len(history) - 1
	for choice := range 1 << (last - 1) {
		installs, rank, stops := []*release{history[0]}, []int{0, 0}, []string(nil)
		for i := 1; i < last; i++ {
			if choice>>(i-1)&1 == 1 {
				installs, rank, stops = append(installs, history[i]), append(rank, -i), append(stops, fmt.Sprint(i))
			}
		}
		count, ok := play(append(installs, history[last]))
		if rank[0], rank[1] = count, len(stops); ok && (!works || slices.Compare(rank, lowest) < 0) {
			best, risks, works, lowest = stops, count, true, rank
		}
	}
	return best, risks, works
}

func TestTheSearchAgreesWithBruteForce(t *testing.T) {
	seen := map[string]int{}
	for seed := range uint64(3000) {
		history := randomHistory(rand.New(rand.NewPCG(seed, 0)))
		want, risks, works := bruteForce(history)
		s, read := searched(history)
		stops, err := s.stops()
		var got []string
		for _, stop := range stops {
			got = append(got, stop.Reference)
			if !strings.Contains(stop.Reason, " K") {
				t.Errorf("seed %d: the reason for %s names no kind: %q", seed, stop.Reference, stop.Reason)
			}
		}
		if works != (err == nil) || !slices.Equal(got, want) {
			t.Fatalf("seed %d: got %v, %v; want %v, %v", seed, got, err, want, works)
		}
		for name, is := range map[string]bool{
			"no way": !works, "a risk": risks > 0, "three stops": len(want) > 2,
			"an early end": len(want) > 0 && read < len(history)-2,
		} {
			if is {
				seen[name]++
			}
		}
	}
	if t.Log(seen); len(seen) < 4 {
		t.Errorf("the histories have only %v", seen)
	}
}
