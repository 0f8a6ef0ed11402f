package sheet

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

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

// fromHeader blanks the lines above the header, since a title need not be CSV. It gives the likeliest separator
// that makes a header; the others may stand in any number of cells.
func (f Format) fromHeader(data []byte) ([]byte, rune) {
	candidates := separators(data)
	for _, separator := range candidates {
		for above, rest := 0, data; above < firstLines && len(rest) > 0; above++ {
			table := rest
			// A column of row numbers is often headed so.
			if after, numbered := bytes.CutPrefix(rest, []byte("#"+string(separator))); numbered {
				table = slices.Concat([]byte(`"#"`+string(separator)), after)
			}
			if record, err := f.reader(table, separator).Read(); err == nil {
				if header, err := f.Header(trim(record, 1)); len(record) > 1 && (header != nil || err != nil) {
					return slices.Concat(bytes.Repeat([]byte("\n"), above), table), separator
				}
			}
			_, rest, _ = bytes.Cut(rest, []byte("\n"))
		}
	}
	return data, candidates[0]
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

// readCSV gives the lines that look like rows and were left out, or the line of an error.
func (f Format) readCSV(data []byte) (leftOut []int, line int, err error) {
	data, separator := f.fromHeader(data)
	reader := f.reader(data, separator)
	var header []string
	var headerLine int
	for {
		record, err := reader.Read()
		if syntax, bad := errors.AsType[*csv.ParseError](err); bad {
			return nil, syntax.Line, syntax.Err
		} else if errors.Is(err, io.EOF) {
			return slices.Sorted(slices.Values(append(leftOut, commentedRows(data, headerLine, len(header))...))), 0, nil
		}
		line, _ = reader.FieldPos(0)
		switch record = trim(record, max(len(header), 1)); {
		case strings.TrimSpace(strings.Join(record, "")) == "" || record[0] == "sep=":
		case header == nil:
			header, err = f.Header(record)
			headerLine = line
		case f.Notes && len(record) == 1 && !strings.Contains(record[0], "\n"):
			if looksLikeRow([]byte(record[0]), len(header)) {
				leftOut = append(leftOut, line)
			}
		case len(record) != len(header):
			err = fmt.Errorf("it has %d fields, and the header %d", len(record), len(header))
		default:
			err = f.take(header, record)
		}
		if err != nil {
			return nil, line, err
		}
	}
}

// commentedRows finds the lines below the header that may be rows whose first value starts with #.
func commentedRows(data []byte, headerLine, fields int) (found []int) {
	number := 0
	for line := range bytes.Lines(data) {
		if number++; number > headerLine && line[0] == '#' && looksLikeRow(line, fields) {
			found = append(found, number)
		}
	}
	return found
}

func looksLikeRow(line []byte, fields int) bool {
	return fields > 1 && slices.ContainsFunc([]byte(",;\t"), func(separator byte) bool { return bytes.Count(line, []byte{separator}) >= fields-1 })
}
