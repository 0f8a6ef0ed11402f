// Package saved gives a text as other editors and systems would have saved it.
package saved

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// Forms has each by its name. There are none of a text that is not plain UTF-8 with Unix line ends.
func Forms(text string) map[string]string {
	if !utf8.ValidString(text) || strings.ContainsAny(text, "\r\ufeff") {
		return nil
	}
	windows := strings.ReplaceAll(text, "\n", "\r\n")
	// UTF-16 can hold any valid text.
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String("\ufeff" + windows)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().String("\ufeff" + text)
	return map[string]string{"a byte order mark": "\ufeff" + text, "CRLF": windows, "UTF-16 with CRLF": little, "big-endian UTF-16": big}
}
