package jsontree

import (
	"encoding/json"
	"strconv"
)

// numberEnd reads a JSON number and returns the offset where it stopped.
func numberEnd(text string, start int) (end int, ok bool) {
	if start < len(text) && text[start] == '-' {
		start++
	}
	end, ok = digitsEnd(text, start)
	if ok && text[start] == '0' {
		end = start + 1
	}
	if ok && end < len(text) && text[end] == '.' {
		end, ok = digitsEnd(text, end+1)
	}
	if !ok || end == len(text) || text[end]|0x20 != 'e' {
		return end, ok
	}
	end++
	if end < len(text) && (text[end] == '+' || text[end] == '-') {
		end++
	}
	return digitsEnd(text, end)
}

func digitsEnd(text string, start int) (end int, ok bool) {
	end = start
	for end < len(text) && text[end]-'0' <= 9 {
		end++
	}
	return end, end > start
}

// NewNumber returns a number with exactly these digits, or nil if they are no JSON number.
func NewNumber(digits string) *Node {
	if end, ok := numberEnd(digits, 0); !ok || end != len(digits) {
		return nil
	}
	return &Node{kind: Number, raw: digits}
}

// NewInt returns a whole number.
func NewInt(value int) *Node {
	return &Node{kind: Number, raw: strconv.Itoa(value)}
}

// Stored spells a number as the API server does after it has read it: as an
// int64 where it is one, else as a float64. It fails where the server would.
func (n *Node) Stored() (digits string, ok bool) {
	if n.Kind() != Number {
		return "", false
	}
	if _, err := strconv.ParseInt(n.raw, 10, 64); err == nil && n.raw != "-0" {
		return n.raw, true
	}
	value, err := strconv.ParseFloat(n.raw, 64)
	if err != nil {
		return n.raw, false
	}
	if value == 0 {
		return "0", true
	}
	text, err := json.Marshal(value)
	return string(text), err == nil
}

// Int returns a number's value if it is whole and fits in that many bits.
func (n *Node) Int(bits int) (value int64, ok bool) {
	digits, _ := n.Stored()
	value, err := strconv.ParseInt(digits, 10, bits)
	return value, err == nil
}
