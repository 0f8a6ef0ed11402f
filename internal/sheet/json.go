package sheet

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
)

var opensObject = regexp.MustCompile(`^\s*(\[\s*)?\{`)

// isJSON tells a list from a title such as "[May] jobs".
func isJSON(data []byte) bool {
	return opensObject.Match(data) || (bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")) && json.Valid(data))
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
