package document

import "strings"

// Part is the text between two of a file's document markers.
type Part struct {
	Start, End int
	Line       int
}

// Split cuts UTF-8 text at its --- and ... markers. YAML allows those at the
// start of a line nowhere else, not even in a block scalar.
func Split(text string) []Part {
	var parts []Part
	current := Part{Line: 1}
	offset, number, hasContent := 0, 1, false
	for line := range strings.Lines(text) {
		skip := 0
		switch {
		case hasContent && line[0] != '-' && line[0] != '.': // nearly every line
		case isMarker(line, "---") || isMarker(line, "..."):
			skip = len("---")
		case line[0] == '%' && !hasContent: // a directive
			skip = len(line) - 1
		case strings.HasPrefix(line, "\ufeff") && !hasContent: // from files that were joined
			skip = len("\ufeff")
		case !hasContent:
			content := strings.TrimSpace(line)
			hasContent = len(content) > 0 && content[0] != '#'
		}
		if skip > 0 {
			current.End = offset
			parts = append(parts, current)
			current, hasContent = Part{Start: offset + skip, Line: number}, false
		}
		offset, number = offset+len(line), number+1
	}
	current.End = len(text)
	return append(parts, current)
}

func isMarker(line, marker string) bool {
	rest, ok := strings.CutPrefix(line, marker)
	return ok && (len(rest) == 0 || strings.ContainsAny(rest[:1], " \t\r\n"))
}
