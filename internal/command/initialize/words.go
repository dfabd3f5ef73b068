package initialize

import (
	"regexp"
	"strconv"
	"strings"
)

// word is an argument without its quotes, and its place in the line.
type word struct {
	text       string
	start, end int
}

var (
	directiveWord = regexp.MustCompile(`"(?:\\.|[^"\\])*"|\S+`)
	shellWord     = regexp.MustCompile(`&&|\|\||[;|]|(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s;|&'"\\])+`)
	shellQuotes   = strings.NewReplacer(`'`, "", `"`, "", `\`, "")
)

func splitWords(line string, pattern *regexp.Regexp, unquote func(string) string) (words []word) {
	for _, span := range pattern.FindAllStringIndex(line, -1) {
		words = append(words, word{unquote(line[span[0]:span[1]]), span[0], span[1]})
	}
	return words
}

// directiveWords splits a line as go generate does.
func directiveWords(line string) []word {
	return splitWords(line, directiveWord, func(text string) string {
		if plain, err := strconv.Unquote(text); err == nil && text[0] == '"' {
			return plain
		}
		return text
	})
}

// shellCommands splits a script at ;, && and ||. A pipe stays one command.
func shellCommands(script string) (commands [][]word) {
	var command []word
	for _, w := range splitWords(script, shellWord, shellQuotes.Replace) {
		switch script[w.start:w.end] {
		case ";", "&&", "||":
			commands, command = append(commands, command), nil
		default:
			command = append(command, w)
		}
	}
	return append(commands, command)
}
