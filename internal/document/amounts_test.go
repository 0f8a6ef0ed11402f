package document

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestAnEndlessQuantityIsFoundWhereverItsTypeHasOne(t *testing.T) {
	const exponent = ": a quantity's exponent"
	for spec, want := range map[string]string{
		`"overhead": {"cpu": "1e999999999"}`:                                   "spec.overhead.cpu" + exponent,
		`"Overhead": {"cpu": 1.5E-999999999}`:                                  "spec.Overhead.cpu" + exponent,
		`"volumes": [{}, {"name": "a", "emptyDir": {"sizeLimit": "0e+1000"}}]`: "spec.volumes[1].emptyDir.sizeLimit" + exponent,
		`"overhead": {"memory": "129e6"}, "nodeName": "1e34567"`:               "<nil>",
		`"volumes": {"a": "1e34567"}`:                                          "spec.volumes",
	} {
		text := []byte(`{"spec": {` + spec + `}}`)
		d := Document{File: "file", JSON: text}
		for name, decode := range map[string]func(any) error{"Decode": d.Decode, "DecodeKnown": d.DecodeKnown, "Unmarshal": func(into any) error { return Unmarshal(text, into) }} {
			if got := fmt.Sprint(decode(&corev1.Pod{})); !strings.Contains(got, want) {
				t.Errorf("%s of %s: got %s, want %s", name, spec, got, want)
			}
		}
	}
}
