package document

import (
	"fmt"
	"strings"
)

// EscapeForYAML makes JSON safe for a YAML parser, which refuses some characters
// that JSON allows in a string, and takes others for line breaks.
func EscapeForYAML(json string) string {
	var escaped strings.Builder
	for _, c := range json {
		if c >= 0x7f && c <= 0x9f || c == 0x2028 || c == 0x2029 || c == 0xfeff || c == 0xfffe || c == 0xffff {
			fmt.Fprintf(&escaped, `\u%04x`, c)
		} else {
			escaped.WriteRune(c)
		}
	}
	return escaped.String()
}
