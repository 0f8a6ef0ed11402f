// Package document reads the YAML and JSON files that users write, and says
// where in them something is wrong: the file, the line and the field.
package document

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"

	"sealift.dev/sealift/internal/charset"
)

// Document is one YAML or JSON value, or a part of one.
type Document struct {
	File string
	// JSON is the value as kubectl would read it.
	JSON []byte

	// path leads from the whole document to this part. node is nil where lines are not known.
	path string
	node *yamlv3.Node
	// above is how many of the file's lines the node does not count.
	above int
}

// Parse splits a file into its documents, and leaves out the empty ones.
func Parse(file string, data []byte) ([]Document, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("%s: %w", file, errTooLarge)
	}
	text, err := charset.Decode(file, data)
	if err := cmp.Or(err, checkUTF8(file, text)); err != nil {
		return nil, err
	}
	documents, isJSON := parseJSON(file, text)
	if !isJSON {
		if documents, err = parseYAML(file, text); err != nil {
			return nil, err
		}
	}
	return checked(documents)
}

// lineBreak matches all that YAML counts as one.
var lineBreak = regexp.MustCompile(`\r\n|[\r\n\x{85}\x{2028}\x{2029}]`)

// parseYAML takes the lines from one library, and the values from the one that kubectl uses.
func parseYAML(file string, text []byte) ([]Document, error) {
	var documents []Document
	left, rest, line := allowance(MaxBytes), text, 1
	for decoder := yamlv3.NewDecoder(bytes.NewReader(text)); ; {
		var root yamlv3.Node
		if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, syntaxError(file, text, err)
		}
		for ; line < root.Line; line++ {
			if at := lineBreak.FindIndex(rest); at != nil {
				rest = rest[at[1]:]
			}
		}
		d := Document{File: file, node: root.Content[0]}
		err := left.spend(d.node, 1)
		if err == nil {
			d.JSON, err = yaml.YAMLToJSON(rest) // It stops at the end of the first document.
		}
		if err != nil {
			return nil, d.Errorf("", "%s", strings.TrimPrefix(err.Error(), "yaml: "))
		}
		if string(d.JSON) != "null" {
			documents = append(documents, d)
		}
	}
}

// parseJSON takes one object or several in a row. YAML would refuse some of JSON's escapes.
func parseJSON(file string, text []byte) ([]Document, bool) {
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return nil, false
	}
	var documents []Document
	above, counted := 0, 0
	for decoder := json.NewDecoder(bytes.NewReader(text)); ; {
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return documents, errors.Is(err, io.EOF)
		}
		start := int(decoder.InputOffset()) - len(value)
		above, counted = above+bytes.Count(text[counted:start], []byte("\n")), start
		d := Document{File: file, JSON: value, above: above}
		var root yamlv3.Node
		if yamlv3.Unmarshal(value, &root) == nil {
			d.node = root.Content[0]
		}
		documents = append(documents, d)
	}
}

// checked refuses what is too deep, and a key that is given twice, since one of its values would be lost.
func checked(documents []Document) ([]Document, error) {
	for _, d := range documents {
		if Depth(d.JSON) > MaxDepth {
			return nil, d.Errorf("", "%w", errTooDeep)
		}
		if key := repeatedKey(d.node); key != nil {
			return nil, fmt.Errorf("%s:%d: %s is given twice", d.File, d.above+key.Line, key.Value)
		}
	}
	return documents, nil
}

func repeatedKey(node *yamlv3.Node) *yamlv3.Node {
	if node == nil {
		return nil
	}
	seen := map[string]bool{}
	for i, child := range node.Content {
		if node.Kind == yamlv3.MappingNode && i%2 == 0 && child.Value != "<<" {
			if seen[child.Value] {
				return child
			}
			seen[child.Value] = true
		}
		if key := repeatedKey(child); key != nil {
			return key
		}
	}
	return nil
}

// Part is the value at a path such as spec.components[0].template, whose JSON the caller has.
func (d Document) Part(path string, value []byte) Document {
	return Document{File: d.File, JSON: value, path: join(d.path, path), node: d.node, above: d.above}
}

// Errorf says what is wrong with the field at a path, or with the whole document if the path is empty.
func (d Document) Errorf(path, format string, args ...any) error {
	place, path := d.File, join(d.path, path)
	if d.node != nil {
		place += ":" + strconv.Itoa(d.above+lineOf(d.node, d.node.Line, path))
	}
	if path != "" {
		place += ": " + path
	}
	return fmt.Errorf("%s: %w", place, fmt.Errorf(format, args...))
}

func join(parent, child string) string {
	if parent == "" || child == "" || child[0] == '[' {
		return parent + child
	}
	return parent + "." + child
}

// lineOf follows a path as far as the document has it. A key may hold dots, so the longest that matches wins.
func lineOf(node *yamlv3.Node, line int, path string) int {
	if node.Kind == yamlv3.AliasNode {
		node = node.Alias
	}
	path = strings.TrimPrefix(path, ".")
	var next *yamlv3.Node
	var taken int
	for i, child := range node.Content {
		steps, value := []string{"[" + strconv.Itoa(i) + "]"}, child
		if node.Kind == yamlv3.MappingNode {
			if i%2 == 1 {
				continue
			}
			steps, value = []string{child.Value, "[" + child.Value + "]"}, node.Content[i+1]
		}
		for _, step := range steps {
			if rest, found := strings.CutPrefix(path, step); found && len(step) > taken && (rest == "" || rest[0] == '.' || rest[0] == '[') {
				next, taken, line = value, len(step), child.Line
			}
		}
	}
	if next == nil {
		return line
	}
	return lineOf(next, line, path[taken:])
}
