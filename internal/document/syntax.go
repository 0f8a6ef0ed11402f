package document

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

var syntaxLine = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

// slips are what copying and typing leave in a line. None is easy to see, or to tell from the parser's words.
var slips = []struct {
	sign  *regexp.Regexp
	cause string
}{
	{regexp.MustCompile(`^ *\t`), "it is indented with a tab; use spaces"},
	{regexp.MustCompile(`(^[ -]*|:)\x{a0}`), "it has a no-break space; type a plain one"},
	{regexp.MustCompile("^```"), "it is a Markdown fence; remove it"},
}

// syntaxError blames a slip in the line that the parser names, or in the line before.
func syntaxError(file string, text []byte, err error) error {
	message, place, stopped := err.Error(), file, 1
	if match := syntaxLine.FindStringSubmatch(message); match != nil {
		if message = message[len(match[0]):]; match[1] != "" {
			stopped, _ = strconv.Atoi(match[1])
			place += ":" + match[1]
		}
	}
	if strings.HasPrefix(message, "exceeded max depth") {
		return fmt.Errorf("%s: %w", place, errTooDeep)
	}
	number := 0
	for line := range bytes.Lines(text) {
		if number++; number != stopped-1 && number != stopped {
			continue
		}
		for _, slip := range slips {
			if slip.sign.Match(line) {
				return fmt.Errorf("%s:%d: not valid YAML or JSON: %s", file, number, slip.cause)
			}
		}
	}
	return fmt.Errorf("%s: not valid YAML or JSON: %s", place, message)
}

// checkUTF8 refuses a legacy code page, whose letters JSON's decoder would replace without a word.
func checkUTF8(file string, text []byte) error {
	number := 0
	for line := range bytes.Lines(text) {
		if number++; !utf8.Valid(line) {
			return fmt.Errorf("%s:%d: it is not UTF-8; save the file in that encoding", file, number)
		}
	}
	return nil
}
