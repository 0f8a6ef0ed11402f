package chart

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/yaml"
)

var (
	// nextAssignment finds a comma that has a path after it, and passes over a list in braces.
	nextAssignment = regexp.MustCompile(`=\{[^}]*\}|,([a-z]+)\.[^=,]+=`)
	// pathKey is one step of a path. A dot within it is written \.
	pathKey = regexp.MustCompile(`(\\\.|[^.])+`)
)

// Set returns these values with some changed. As for Helm, they are given as PATH=VALUE with commas between,
// and a list as {A,B}. A list may also be A,B.
func (v Values) Set(assignments string) (Values, error) {
	schema, err := readSchema()
	if err != nil {
		return nil, err
	}
	for _, assignment := range split(assignments, schema) {
		patch, err := patchOf(assignment, schema)
		if err == nil {
			v, err = v.under(patch)
		}
		if err != nil {
			return nil, err
		}
	}
	return v, nil
}

// split leaves a comma in its value unless one of the chart's own sections follows.
func split(text string, schema *spec.Schema) (assignments []string) {
	from := 0
	for at := 0; ; {
		found := nextAssignment.FindStringSubmatchIndex(text[at:])
		if found == nil {
			return append(assignments, text[from:])
		}
		if found[2] < 0 {
			at += found[1]
			continue
		}
		if _, isSection := schema.Properties[text[at+found[2]:at+found[3]]]; isSection {
			assignments, from = append(assignments, text[from:at+found[0]]), at+found[2]
		}
		at += found[2]
	}
}

// patchOf reads a value as the type that the schema gives its path, so that the tag 1.10 stays a text.
func patchOf(assignment string, schema *spec.Schema) ([]byte, error) {
	name, text, found := strings.Cut(assignment, "=")
	path := pathKey.FindAllString(name, -1)
	switch {
	case !found || len(path) == 0:
		return nil, fmt.Errorf("%q is not PATH=VALUE, as hub.replicas=3 is", assignment)
	case strings.Contains(name, "["):
		return nil, fmt.Errorf("%s: give a list whole, as PATH={A,B}, or in a file with -f", name)
	}
	for i := range path {
		path[i] = strings.ReplaceAll(path[i], `\.`, ".")
		schema = fieldOf(schema, path[i])
	}
	var value any
	switch {
	case text == "null":
	case schema.Type.Contains("string"):
		value = text
	case schema.Type.Contains("array"):
		value = append([]string{}, strings.FieldsFunc(strings.Trim(text, "{}[]"), func(r rune) bool { return r == ',' })...)
	default:
		if err := yaml.Unmarshal([]byte(text), &value); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	for _, key := range slices.Backward(path) {
		value = map[string]any{key: value}
	}
	return json.Marshal(value)
}

// fieldOf is empty for a field that the schema says nothing of.
func fieldOf(schema *spec.Schema, key string) *spec.Schema {
	if field, known := schema.Properties[key]; known {
		return &field
	}
	if others := schema.AdditionalProperties; others != nil && others.Schema != nil {
		return others.Schema
	}
	return &spec.Schema{}
}
