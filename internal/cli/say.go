package cli

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
)

// tell writes progress. Nothing can be done where a terminal has gone.
func (a *app) tell(format string, args ...any) { say(a.ErrOut, format, args...) }

func say(to io.Writer, format string, args ...any) {
	fmt.Fprintln(to, printable(asTyped(fmt.Sprintf(format, args...))))
}

// printable spells out the control characters in a text, which may be a member's and must not command the terminal.
func printable(text string) string {
	var shown strings.Builder
	for _, r := range text {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			shown.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}
