package document

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

type sample struct {
	Name  string            `json:"name"`
	Tags  map[string]string `json:"tags"`
	Parts []struct {
		Count int `json:"count"`
	} `json:"parts"`
}

func read(text string) ([]sample, error) {
	documents, err := Parse("file", []byte(text))
	samples := make([]sample, len(documents))
	for i, d := range documents {
		err = errors.Join(err, d.Decode(&samples[i]))
	}
	return samples, err
}

func TestEveryWayToSaveAFileReadsTheSame(t *testing.T) {
	const plain = "name: a/é\ntags: {x.y: z}\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"plain":             plain,
		"a byte order mark": "\ufeff" + plain,
		"UTF-16":            utf16,
		"Windows line ends": "name: a/é\r\ntags:\r\n  x.y: z\r\n",
		"empty documents":   "---\n# nothing\n---\n" + plain + "---\n",
		"two files, joined": "\ufeff# nothing\n---\n\ufeff" + plain,
		"a merged key":      "<<: {name: other}\n" + plain,
		"JSON with tabs":    "{\n\t\"name\": \"a\\/\\u00e9\",\n\t\"tags\": {\"x.y\": \"z\"}\n}",
	} {
		got, err := read(text)
		if want := []sample{{Name: "a/é", Tags: map[string]string{"x.y": "z"}}}; err != nil || !cmp.Equal(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestAScriptKeepsItsLines(t *testing.T) {
	got, err := read("name: first\n...\n%YAML 1.1\n--- # the second\nname: >\n  train \\\n    --fast\n--- {name: third}\n")
	if want := []sample{{Name: "first"}, {Name: "train \\\n  --fast\n"}, {Name: "third"}}; err != nil || !cmp.Equal(got, want) {
		t.Errorf("got %#v, %v", got, err)
	}
}

func TestErrorsNameTheLineAndTheField(t *testing.T) {
	for text, want := range map[string]string{
		"name: a\n---\nparts:\n- count: 1\n- cont: 2\n": "file:5: parts[1].cont: unknown field; the nearest is count",
		"Name: a\n":                                 "file:1: Name: unknown field; the nearest is name",
		"parts:\n- count: 1\n- count: 1.5\n":        "file:3: parts[1].count: must be a whole number",
		"parts: {count: 1}\n":                       "file:1: parts: must be a list",
		"tags:\n  a: b\n  x.y: no\n":                "file:3: tags.x.y: must be text; put it in quotes",
		"name: a\nname: b\n":                        "file:2: name is given twice",
		"- name: a\n":                               `file:1: must be a map of fields, such as "name: value"`,
		"name: a\n\ttags: {}\n":                     "file:2: not valid YAML or JSON: it is indented with a tab; use spaces",
		"tags:\n- a:\u00a0b\n  c: d\n":              "file:2: not valid YAML or JSON: it has a no-break space; type a plain one",
		"```yaml\nname: a\n```\n":                   "file:1: not valid YAML or JSON: it is a Markdown fence; remove it",
		"{\n\"name\": \"caf\xe9\"}":                 "file:2: it is not UTF-8; save the file in that encoding",
		"n\x00a\x00m\x00e\x00":                      "file: it is a binary file, such as a workbook or an archive, or UTF-16 with no byte order mark; save it as UTF-8 text",
		"{}\n\n{\"name\": \"a\",\n\"name\": \"b\"}": "file:4: name is given twice",
		"{\"name\": \"a\"}\n{\n  \"nam\": \"b\"\n}": "file:3: nam: unknown field; the nearest is name",
	} {
		if _, err := read(text); err == nil || err.Error() != want {
			t.Errorf("%q:\n got %v\nwant %s", text, err, want)
		}
	}
}
