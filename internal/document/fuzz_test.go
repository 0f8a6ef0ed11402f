package document

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"sealift.dev/sealift/test/saved"
)

func values(t *testing.T, text string) (all []any, err error) {
	documents, err := Parse("file", []byte(text))
	for _, d := range documents {
		var value any
		if !json.Valid(d.JSON) || Depth(d.JSON) > MaxDepth {
			t.Fatalf("a document is %s", d.JSON)
		}
		_ = json.Unmarshal(d.JSON, &value) // A number that is too large for a float is left out.
		all = append(all, value)
	}
	return all, err
}

// FuzzParse wants what kubectl's own library reads, however the file was saved, or else an error that names the file.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"name: a\ntags: {x.y: no, z: '1'}\nparts:\n- count: 0x10\n",
		"---\n# nothing\n---\na: &a {b: 1}\nc:\n  <<: *a\n  d: ~\n",
		"{\"a\": [1, \"\\u00e9\"]}\n{\"b\": null}",
		"script: |\n  echo one\n\n    echo two\nkept: |+\n  text\n\n",
		"script: >\n  train\n    --fast\n  --twice\n\n  done\n",
		"args:\n- |2\n    indented\n  text\n- >-\n  a\n  b\n",
		"script: |\n\n  after an empty line\n",
		"flow: {empty: , time: 12:30:00, day: 2026-12-01T10:00:00Z} # a comment\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := values(t, text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "file:") {
				t.Fatalf("the error does not name the file: %v", err)
			}
			return
		}
		forms := saved.Forms(text)
		for name, form := range forms {
			if again, err := values(t, form); err != nil || !cmp.Equal(got, again) {
				t.Errorf("with %s: got %v, %v; want %v", name, again, err, got)
			}
		}
		var want any
		_, isJSON := parseJSON("file", []byte(text))
		if kubectls, err := yaml.YAMLToJSON([]byte(text)); err == nil && forms != nil && !isJSON && json.Unmarshal(kubectls, &want) == nil && want != nil {
			if len(got) == 0 || !cmp.Equal(got[0], want) {
				t.Errorf("got %#v, and kubectl reads %#v", got, want)
			}
		}
	})
}
