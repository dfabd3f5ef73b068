package document

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// agreesWithLibrary reports whether the block reader took the text.
func agreesWithLibrary(t *testing.T, text string) bool {
	t.Helper()
	got, taken := fromBlockYAML(text)
	if !taken {
		return false
	}
	if want, err := fromYAML([]byte(text)); err != nil || got != want {
		t.Fatalf("for %.2000q\nthe reader gives  %.2000s\nthe library gives %.2000s (%v)", text, got, want, err)
	}
	return true
}

// AgreesWithLibrary is for the tests that need testkit, which imports this package.
var AgreesWithLibrary = agreesWithLibrary

var takenBlocks = []string{
	"a: b",
	"b: 1\na:\n  d: true\n  c: null\n",
	"a:\r\n- b\r\n-   c: |\r\n      d\r\n    e: {}\r\n- - []\r\n-\r\n",
	"a:\n    - b # c\n\n# d\n    - e#f\ng:\n",
	"a: one\n  - two\n\n\n  three http://x\nb:\n  below\n",
	"a: 'it''s: \n  so\n\n  # \"far\" '\n\"on\": \"x\"\n",
	"a: \"b\\n\\u00e9\\\n  \\ c\\\"\"\n",
	"a: |-\n  b\t\\\n\n    c é\n   \n\nd: |+\n e\n\nf: |2\n\n   g\n",
	"a:\n- yes\n- 010\n- 1e3\n- -1.50\n- 0x1F\n- 1_000\n- 2001-01-01\n- .5\n" +
		"- .spec.x\n- ~\n- <<\n- ---\n- 12345678901234567890123\n",
}

var declinedBlocks = []string{
	"", "- a", "a", "a: &b c\nd: *b", "a: !!str 1", "a: [b]", "a: >\n b", "a: 1\na: 2",
	"yes: a", "1: a", "<<: {}", "? a\n: b",
	"a: b: c", "a: b\n c: d", "a:\n\tb: c", "a: 'b", "a: 'b' c", "a: 'b\n--- '", "a: b # c\n d",
	" a: b\nc: d", "a: - b", "a: .inf",
	"a: b\rc", "a: b\u2028c", "a: b\u0085c", "a: bcdefghijk\x7flmnopqrs", "a: \xff",
	"a: |\n\tb", strings.Repeat("k", 2000) + ": a",
	"a:\n" + strings.Repeat("- ", 20000) + "b",
}

func TestBlockReaderTakesWhatToolsWrite(t *testing.T) {
	for _, text := range takenBlocks {
		if !agreesWithLibrary(t, text) {
			t.Errorf("declined %q", text)
		}
	}
	for _, text := range declinedBlocks {
		if agreesWithLibrary(t, text) {
			t.Errorf("took %.100q", text)
		}
	}
}

// Bytes that a fuzzer changes seldom stay YAML, so this joins whole pieces.
func TestBlockReaderAgreesOnRandomLines(t *testing.T) {
	starts := []string{"", "", "a: ", "b: ", "c:", "d:", "e: ", "'f': ", "- ", "- ", "-", "- a: ", "-  b:"}
	pieces := []string{"", "", "", "x", "some more words", " ", "|", "|-", "|+", "|1", "|2-",
		"'", "''", `"`, `\`, `\"`, "#", " #", ":", "-", "\t", "\r",
		"é", "1", "0", ".", "e", "_", "no", "null", "{}", "[]", "---", "...", "<<",
		"?", ",", "%", "&", "2001-01-01", " 10:00:00", ".inf"}
	random, taken := rand.New(rand.NewPCG(1, 2)), 0
	const runs = 200_000
	for range runs {
		text := "k:" + []string{"", "", " |", " x", " 'x", ` "x`}[random.IntN(6)]
		for range 1 + random.IntN(4) {
			text += "\n" + strings.Repeat(" ", random.IntN(4)) + starts[random.IntN(len(starts))]
			for range random.IntN(3) {
				text += pieces[random.IntN(len(pieces))]
			}
		}
		if agreesWithLibrary(t, text+"\n"[:random.IntN(2)]) {
			taken++
		}
	}
	if taken < runs/20 {
		t.Errorf("the reader took only %d texts, so the test shows little", taken)
	}
}

func FuzzBlockReaderAgreesWithLibrary(f *testing.F) {
	for _, text := range takenBlocks {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { agreesWithLibrary(t, text) })
}
