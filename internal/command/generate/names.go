package generate

import (
	"go/token"
	"regexp"
	"strconv"
	"strings"
)

var lettersAndDigits = regexp.MustCompile(`[A-Za-z0-9]+`)

// pascal joins the letters and digits of a name as an exported identifier.
func pascal(name string) string {
	var joined strings.Builder
	for _, word := range lettersAndDigits.FindAllString(name, -1) {
		joined.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return joined.String()
}

// packageName makes an importable package's name from a folder's.
func packageName(folder string) string {
	if name := strings.ToLower(pascal(folder)); token.IsIdentifier(name) && name != "main" && name != "init" {
		return name
	}
	return "conversions" + strings.ToLower(pascal(folder))
}

// names hands out identifiers that are unique in one scope.
type names map[string]bool

func (n names) claim(wanted string) string {
	name := wanted
	for i := 2; n[name]; i++ {
		name = wanted + strconv.Itoa(i)
	}
	n[name] = true
	return name
}
