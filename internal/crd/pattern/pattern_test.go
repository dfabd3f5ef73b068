package pattern

import (
	"errors"
	"math"
	"math/rand/v2"
	"regexp"
	"testing"
	"unicode/utf8"
)

func TestFind(t *testing.T) {
	const none, tooHard = "none", "too hard"
	for _, c := range []struct {
		matches, fails    string
		shortest, longest int
		want              string
	}{
		{`^[a-z0-9]+$`, `^[a-z]+$`, 0, math.MaxInt, "0"},
		{`^[a-z]+$`, `^[a-z0-9]+$`, 0, math.MaxInt, none},
		{`^\d+(ms|s)$`, `^[0-9]+m?s$`, 0, math.MaxInt, none},
		{`^[a-z]{1,63}$`, `^$`, 64, math.MaxInt, none},
		{`^arn:`, `^.{0,4}$`, 0, 4, none},
		{`^(?i)k$`, `[kK]`, 0, math.MaxInt, "\u212a"},
		{`^a`, `^a.*$`, 0, math.MaxInt, "a\n"},
		{`b`, `\bb`, 3, 3, "aab"},
		{`^[ab]*a[ab]{20}$`, `^[ab]+$`, 0, math.MaxInt, tooHard},
	} {
		got, err := Find(Query{[]string{c.matches}, []string{c.fails}, c.shortest, c.longest})
		if errors.Is(err, ErrNone) {
			got = none
		} else if err != nil {
			got = tooHard
		}
		if got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestFindAgreesWithRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parts := []string{"a", "b", "[ab]", ".", "^", "$", `\b`, "a*", "b+", "(a|-)", "-?", "[^a]", "(?m:$)", "(?i:A)", "|"}
	randomPattern := func() (text string) {
		for range 1 + random.IntN(4) {
			text += parts[random.IntN(len(parts))]
		}
		return text
	}
	texts := []string{""}
	for i := 0; len(texts[i]) < 4; i++ {
		for _, letter := range "abA-\n" {
			texts = append(texts, texts[i]+string(letter))
		}
	}
	for range 1000 {
		q := Query{[]string{randomPattern()}, []string{randomPattern()}, random.IntN(3), 2 + random.IntN(3)}
		matches, fails := regexp.MustCompile(q.Matches[0]), regexp.MustCompile(q.Fails[0])
		fits := func(text string) bool {
			length := utf8.RuneCountInString(text)
			return q.Shortest <= length && length <= q.Longest && matches.MatchString(text) && !fails.MatchString(text)
		}
		found, err := Find(q)
		if err == nil && !fits(found) {
			t.Fatalf("%+v: %q does not fit", q, found)
		}
		for _, text := range texts {
			if fits(text) && (err != nil || len(text) < utf8.RuneCountInString(found)) {
				t.Fatalf("%+v: got %q and %v, but %q fits", q, found, err, text)
			}
		}
	}
}
