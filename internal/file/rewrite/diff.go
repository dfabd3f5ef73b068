package rewrite

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Cut is an offset in a file and the same place in its new content.
type Cut struct{ Before, After int }

// LineEdits compares two contents, piece by piece between any cuts. The library
// gives up on more than a few dozen changes, and takes all between them as one.
func LineEdits(before, after []byte, cuts []Cut) (edits []udiff.Edit) {
	var done Cut
	compare := func(end Cut) {
		for _, edit := range udiff.Lines(string(before[done.Before:end.Before]), string(after[done.After:end.After])) {
			edit.Start, edit.End = done.Before+edit.Start, done.Before+edit.End
			edits = append(edits, edit)
		}
		done = end
	}
	const leastPiece = 2 << 10 // a small file has its best diff as a whole
	searched := 0
	for _, cut := range cuts {
		since := before[min(searched, cut.Before, len(before)):min(cut.Before, len(before))]
		searched = cut.Before
		if bytes.IndexByte(since, '\n') < 0 {
			continue // a List on one line would be searched for its start once for each item
		}
		cut = Cut{lineStart(before, cut.Before), lineStart(after, cut.After)}
		if cut.Before >= done.Before+leastPiece && cut.After >= done.After {
			compare(cut)
		}
	}
	compare(Cut{len(before), len(after)})
	return edits
}

func lineStart(content []byte, at int) int {
	return bytes.LastIndexByte(content[:min(at, len(content))], '\n') + 1
}

// Hunks writes edits of whole lines as those of a unified diff. The library's printer is quadratic in them.
func Hunks(out *strings.Builder, before []byte, edits []udiff.Edit) {
	const context = 3
	line, counted, shift := 1, 0, 0
	for len(edits) > 0 {
		count := 1
		for count < len(edits) && lineCount(before[edits[count-1].End:edits[count].Start]) <= 2*context {
			count++
		}
		start, end := edits[0].Start, edits[count-1].End
		for range context {
			start = lineStart(before, max(start-1, 0))
			rest, _, _ := bytes.Cut(before[end:], []byte("\n"))
			end = min(end+len(rest)+1, len(before))
		}
		line, counted = line+lineCount(before[counted:start]), start
		length, growth := lineCount(before[start:end]), 0
		for _, edit := range edits[:count] {
			growth += lineCount([]byte(edit.New)) - lineCount(before[edit.Start:edit.End])
		}
		fmt.Fprintf(out, "@@ -%s +%s @@\n", lineRange(line, length), lineRange(line+shift, length+growth))
		for _, edit := range edits[:count] {
			writeLines(out, ' ', before[start:edit.Start])
			writeLines(out, '-', before[edit.Start:edit.End])
			writeLines(out, '+', []byte(edit.New))
			start = edit.End
		}
		writeLines(out, ' ', before[start:end])
		edits, shift = edits[count:], shift+growth
	}
}

func lineCount(text []byte) (count int) {
	for range bytes.Lines(text) {
		count++
	}
	return count
}

func lineRange(first, length int) string {
	switch length {
	case 0:
		return fmt.Sprintf("%d,0", first-1)
	case 1:
		return fmt.Sprint(first)
	}
	return fmt.Sprintf("%d,%d", first, length)
}

func writeLines(out *strings.Builder, sign byte, text []byte) {
	for line := range bytes.Lines(text) {
		out.WriteByte(sign)
		out.Write(line)
		if line[len(line)-1] != '\n' {
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
}
