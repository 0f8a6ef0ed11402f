// Package sheet reads rows of named values, as spreadsheets and scripts save them: CSV with any usual
// separator and encoding, JSON lines, or a JSON list. It knows nothing of what the columns mean.
package sheet

import (
	"bytes"
	"fmt"
	"strings"

	"sealift.dev/sealift/internal/charset"
)

// Format says what a file's columns are, and takes its rows.
type Format struct {
	// Header gives each heading its column's name, or none to leave it out. With no names at all, the line is passed over.
	// It may be asked about a line more than once.
	Header func(headings []string) ([]string, error)
	// Row has the values by those names. A JSON value other than a string is given as JSON.
	Row func(values map[string]string) error
	// Notes passes over a line of one field, such as a footer, and takes a stray quote as it is.
	Notes bool
}

// Read gives an error with the file and the line. The warning, if any, is of lines that look like rows and were left out.
func (f Format) Read(file string, data []byte) (warning string, err error) {
	if data, err = charset.Decode(file, data); err != nil {
		return "", err
	}
	if !bytes.Contains(data, []byte("\n")) {
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	var line int
	var leftOut []int
	if isJSON(data) {
		line, err = f.readJSON(data)
	} else {
		leftOut, line, err = f.readCSV(data)
	}
	if err != nil {
		return "", fmt.Errorf("%s:%d: %w", file, line, err)
	} else if len(leftOut) > 0 {
		warning = fmt.Sprintf("Lines that look like rows, left out for a leading # or another separator: %d, from %s:%d.", len(leftOut), file, leftOut[0])
	}
	return warning, nil
}

// Squeeze leaves a heading only its letters and digits, in lower case.
func Squeeze(heading string) string {
	return strings.Map(func(r rune) rune {
		if ('a' <= r && r <= 'z') || ('0' <= r && r <= '9') {
			return r
		}
		return -1
	}, strings.ToLower(heading))
}

func (f Format) take(header, record []string) error {
	values := map[string]string{}
	for i, name := range header {
		if name != "" {
			values[name] = strings.TrimSpace(record[i])
		}
	}
	return f.Row(values)
}
