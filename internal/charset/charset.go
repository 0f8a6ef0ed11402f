// Package charset turns the bytes of a file that someone has saved into text.
package charset

import (
	"bytes"
	"fmt"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode follows a byte order mark, which some editors and shells write, and leaves a file without one as it is.
// Files that were joined have a mark at the start of each, and those go too.
func Decode(file string, data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	if first, _, _ := bytes.Cut(text, []byte("\n")); bytes.Contains(first, []byte{0}) {
		return nil, fmt.Errorf("%s: it is a binary file, such as a workbook or an archive, or UTF-16 with no byte order mark; save it as UTF-8 text", file)
	}
	return bytes.ReplaceAll(text, []byte("\n\ufeff"), []byte("\n")), nil
}
