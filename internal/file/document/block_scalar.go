package document

import "strings"

// scalar reads a value without members, inside the mapping or sequence at the column parent.
func (r *blockReader) scalar(parent int) bool {
	switch rest := r.text[r.at:]; {
	case rest[0] == '|':
		return r.literal(parent)
	case rest[0] == '"' || rest[0] == '\'':
		return r.quoted()
	case strings.HasPrefix(rest, "{}") || strings.HasPrefix(rest, "[]"):
		r.out = append(r.out, rest[:2]...)
		return r.endLine(r.at + 2)
	case strings.IndexByte("?:,[]{}#&*!>%@`", rest[0]) >= 0 || r.atDash():
		return false
	}
	return r.plain(parent)
}

// plain reads a scalar without quotes, which goes on over the lines that are indented more than its parent.
func (r *blockReader) plain(parent int) bool {
	start := len(r.out)
	r.out = append(r.out, '"')
	for lines := 1; ; lines++ {
		end := r.lineEnd(r.at)
		line, ok := plainLine(r.text[r.at:end])
		if !ok {
			return false
		}
		last := r.at + len(line)
		r.out = appendEscaped(r.out, line)
		r.nextLine(end + 1)
		if r.column <= parent {
			if lines == 1 && MayNotBeText(line) && !strings.Contains(line, " ") {
				r.out = r.out[:start]
				return r.word(line)
			}
			r.out = append(r.out, '"')
			return true
		}
		gap := r.text[last:r.at]
		if strings.Contains(gap, "#") {
			return false
		}
		r.fold(strings.Count(gap, "\n"))
	}
}

// plainLine drops a line's comment and its last spaces. It declines a line that has a key or a tab.
func plainLine(line string) (text string, ok bool) {
	if strings.IndexByte(line, '#') >= 0 {
		line, _, _ = strings.Cut(line, " #")
	}
	line = strings.TrimRight(line, " ")
	hasKey := strings.IndexByte(line, ':') >= 0 && (strings.HasSuffix(line, ":") || strings.Contains(line, ": "))
	return line, !hasKey && strings.IndexByte(line, '\t') < 0
}

// fold writes what line breaks in a plain or quoted scalar stand for.
func (r *blockReader) fold(breaks int) {
	if breaks == 1 {
		r.out = append(r.out, ' ')
	}
	r.lineFeeds(breaks - 1)
}

func (r *blockReader) lineFeeds(count int) {
	for range count {
		r.out = append(r.out, '\\', 'n')
	}
}

// MayNotBeText reports whether YAML 1.1 may take a word for a number, a boolean or null.
func MayNotBeText(word string) bool {
	switch word {
	case "y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON",
		"n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF", "~", "null", "Null", "NULL":
		return true
	}
	c := word[0]
	return c >= '0' && c <= '9' || c == '-' || c == '+' || c == '.' && (len(word) <= len(".inf") || word[1] <= '9')
}

func (r *blockReader) word(word string) bool {
	const safeDigits = 18
	isSmallInteger := len(word) <= safeDigits && word[0] != '0' && strings.Trim(word, "0123456789") == ""
	if isSmallInteger || word == "0" || word == "true" || word == "false" || word == "null" {
		r.out = append(r.out, word...)
		return true
	}
	return r.askLibrary(word)
}

// askLibrary converts one scalar whose extent is known.
func (r *blockReader) askLibrary(scalar string) bool {
	list, err := fromYAML([]byte("- " + scalar))
	if err == nil {
		r.out = append(r.out, list[1:len(list)-1]...)
	}
	return err == nil
}

func (r *blockReader) quoted() bool {
	end := ClosingQuote(r.text, r.at)
	if end < 0 {
		return false
	}
	body, single := r.text[r.at+1:end], r.text[r.at] == '\''
	if strings.Contains(body, "\t") || !single && strings.Contains(body, `\`) {
		return r.askLibrary(r.text[r.at:end+1]) && r.endLine(end+1)
	}
	if single {
		body = strings.ReplaceAll(body, "''", "'")
	}
	r.out = append(r.out, '"')
	for {
		line, _, more := strings.Cut(body, "\n")
		if !more {
			r.out = append(appendEscaped(r.out, line), '"')
			return r.endLine(end + 1)
		}
		r.out = appendEscaped(r.out, strings.TrimRight(line, " "))
		rest := strings.TrimLeft(body[len(line):], " \n")
		gap := body[len(line) : len(body)-len(rest)]
		if strings.HasSuffix(gap, "\n") {
			return false // a document's marker may follow
		}
		r.fold(strings.Count(gap, "\n"))
		body = rest
	}
}

// ClosingQuote returns the place of the quote that ends the scalar whose own quote is at start, or -1.
func ClosingQuote(text string, start int) int {
	quote := text[start]
	for at := start + 1; at < len(text); at++ {
		switch c := text[at]; {
		case c == '\\' && quote == '"', c == '\'' && quote == c && strings.HasPrefix(text[at:], "''"):
			at++
		case c == quote:
			return at
		}
	}
	return -1
}

// literal reads a scalar that starts with |, |- or |+, perhaps with a digit for its indentation.
func (r *blockReader) literal(parent int) bool {
	at, indent := r.at+1, 0
	if c := r.peek(at); c >= '1' && c <= '9' {
		at, indent = at+1, parent+int(c-'0')
	}
	chomping := r.peek(at)
	if chomping == '-' || chomping == '+' {
		at++
	}
	if r.peek(at) != '\n' {
		return false
	}
	at++
	if indent == 0 {
		first := r.skipSpaces(at)
		indent = first - at
		if indent <= parent || r.peek(first) == '\n' || r.peek(first) == '\t' {
			return false
		}
	}
	r.out = append(r.out, '"')
	start, breaks := len(r.out), 0
	for at < len(r.text) {
		content := min(r.skipSpaces(at), at+indent)
		end := r.lineEnd(content)
		if end > content {
			if content < at+indent {
				break
			}
			r.lineFeeds(breaks)
			r.out, breaks = appendEscaped(r.out, r.text[content:end]), 0
		}
		at = end + 1
		if end < len(r.text) {
			breaks++
		}
	}
	if chomping == '+' {
		r.lineFeeds(breaks)
	} else if chomping != '-' && len(r.out) > start {
		r.lineFeeds(min(breaks, 1))
	}
	r.out = append(r.out, '"')
	r.nextLine(at)
	return true
}

// appendEscaped writes one line of ordinary text as encoding/json does.
func appendEscaped(out []byte, line string) []byte {
	written := 0
	for at := 0; at < len(line); at++ {
		for at+8 < len(line) && !mayNeedEscape(wordAt(line, at)) {
			at += 8
		}
		switch c := line[at]; c {
		case '\t':
			out, written = append(append(out, line[written:at]...), '\\', 't'), at+1
		case '"', '\\':
			out, written = append(append(out, line[written:at]...), '\\', c), at+1
		}
	}
	return append(out, line[written:]...)
}

// mayNeedEscape looks for a quote, a backslash or a tab in eight bytes at once.
func mayNeedEscape(word uint64) bool {
	return (((word^eachByte*'"')-eachByte)|((word^eachByte*'\\')-eachByte)|(word-eachByte*' '))&^word&
		(eachByte*0x80) != 0
}
