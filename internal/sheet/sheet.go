// Package sheet reads rows of named values, as spreadsheets and scripts save them: CSV with any usual
// separator and encoding, JSON lines, or a JSON list. It knows nothing of what the columns mean.
package sheet

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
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

// Read gives an error with the file and the line.
func (f Format) Read(file string, data []byte) error {
	data, err := charset.Decode(file, data)
	if err != nil {
		return err
	}
	if !bytes.Contains(data, []byte("\n")) {
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	read := f.readCSV
	if text := bytes.TrimSpace(data); bytes.HasPrefix(text, []byte("{")) || bytes.HasPrefix(text, []byte("[")) {
		read = f.readJSON
	}
	if line, err := read(data); err != nil {
		return fmt.Errorf("%s:%d: %w", file, line, err)
	}
	return nil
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

// firstLines is how far into a file its separator is looked for.
const firstLines = 20

// separators has first the one that most of the first lines have. Where a comma is a decimal point, spreadsheets save with semicolons.
func separators(data []byte) []rune {
	lines := bytes.SplitN(data, []byte("\n"), firstLines+1)
	counts := map[rune]int{}
	for _, line := range lines[:min(len(lines), firstLines)] {
		if at := slices.IndexFunc([]rune("\t;,"), func(c rune) bool { return bytes.ContainsRune(bytes.TrimSpace(line), c) }); at >= 0 && line[0] != '#' {
			counts[rune("\t;,"[at])]++
		}
	}
	return slices.SortedStableFunc(slices.Values([]rune(",;\t")), func(a, b rune) int { return cmp.Compare(counts[b], counts[a]) })
}

// separator is the likeliest one that gives a header. The others may stand in any number of cells.
func (f Format) separator(data []byte) rune {
	candidates := separators(data)
	return candidates[max(slices.IndexFunc(candidates, func(separator rune) bool {
		reader := f.reader(data, separator)
		for range firstLines {
			if record, err := reader.Read(); err == nil && len(record) > 1 {
				if header, err := f.Header(trim(record, 1)); header != nil || err != nil {
					return true
				}
			}
		}
		return false
	}), 0)]
}

func (f Format) reader(data []byte, separator rune) *csv.Reader {
	reader := csv.NewReader(bytes.NewReader(data))
	reader.Comma, reader.Comment, reader.FieldsPerRecord = separator, '#', -1
	reader.TrimLeadingSpace, reader.LazyQuotes = separator != '\t', f.Notes
	return reader
}

// trim drops the empty columns that a spreadsheet may add at the end.
func trim(record []string, least int) []string {
	for len(record) > least && strings.TrimSpace(record[len(record)-1]) == "" {
		record = record[:len(record)-1]
	}
	return record
}

func (f Format) readCSV(data []byte) (int, error) {
	reader := f.reader(data, f.separator(data))
	var header []string
	for {
		record, err := reader.Read()
		if syntax, bad := errors.AsType[*csv.ParseError](err); bad {
			return syntax.Line, syntax.Err
		} else if errors.Is(err, io.EOF) {
			return 0, nil
		}
		line, _ := reader.FieldPos(0)
		switch record = trim(record, max(len(header), 1)); {
		case strings.TrimSpace(strings.Join(record, "")) == "" || record[0] == "sep=":
		case header == nil:
			header, err = f.Header(record)
		case f.Notes && len(record) == 1 && !strings.Contains(record[0], "\n"):
		case len(record) != len(header):
			err = fmt.Errorf("it has %d fields, and the header %d", len(record), len(header))
		default:
			err = f.take(header, record)
		}
		if err != nil {
			return line, err
		}
	}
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

func (f Format) readJSON(data []byte) (int, error) {
	lineAt := func(offset int) int { return 1 + bytes.Count(data[:min(offset, len(data))], []byte("\n")) }
	for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
		var value json.RawMessage
		start := len(data) - len(bytes.TrimLeft(data[decoder.InputOffset():], " \t\r\n"))
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return 0, nil
		} else if err != nil {
			return lineAt(start), fmt.Errorf("each line must be one JSON object, or the whole a list of them: %w", err)
		}
		for _, item := range f.items(value) {
			if err := f.takeObject(item); err != nil {
				return lineAt(start + max(bytes.Index(value, item), 0)), err
			}
		}
	}
}

// items gives the rows in a value: itself, those of a list, or those of the longest list in an object that is no row.
func (f Format) items(value json.RawMessage) (items []json.RawMessage) {
	var fields map[string]json.RawMessage
	if json.Unmarshal(value, &items) == nil {
		return items
	}
	_ = json.Unmarshal(value, &fields) // What is no object is refused as a row.
	keys := slices.Sorted(maps.Keys(fields))
	if header, err := f.Header(keys); header == nil || err != nil {
		for _, key := range keys {
			var list []json.RawMessage
			if json.Unmarshal(fields[key], &list) == nil && len(list) > len(items) {
				items = list
			}
		}
	}
	if items == nil {
		return []json.RawMessage{value}
	}
	return items
}

func (f Format) takeObject(item json.RawMessage) error {
	var fields map[string]json.RawMessage
	if json.Unmarshal(item, &fields) != nil {
		return errors.New("each row must be a JSON object")
	}
	keys := slices.Sorted(maps.Keys(fields))
	header, err := f.Header(keys)
	if err != nil {
		return err
	}
	record := make([]string, len(keys))
	for i, key := range keys {
		if json.Unmarshal(fields[key], &record[i]) != nil {
			record[i] = string(fields[key])
		}
	}
	return f.take(header, record)
}
