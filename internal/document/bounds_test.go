package document

import (
	"fmt"
	"strings"
	"testing"
)

func nested(levels int) string { return strings.Repeat("[", levels) + strings.Repeat("]", levels) }

func TestWhatIsPastALimitIsRefused(t *testing.T) {
	const tooDeep, tooLarge = "it is nested deeper than the limit of 200 levels", "it is larger than the limit of 16 MiB"
	doubling := "a0: &a0 [x]\n"
	for i := range 60 {
		doubling += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for name, c := range map[string]struct{ text, want string }{
		"YAML at the depth":       {"a: " + nested(MaxDepth-1), ""},
		"JSON at the depth":       {`{"a": ` + nested(MaxDepth-1) + "}", ""},
		"deeper YAML":             {"a: " + nested(MaxDepth), tooDeep},
		"deeper JSON":             {`{"a": ` + nested(MaxDepth) + "}", tooDeep},
		"deeper than the parsers": {`{"a": ` + nested(1_000_000) + "}", tooDeep},
		"an anchor within itself": {"a: &a [*a]", tooDeep},
		"a large file":            {strings.Repeat("#", MaxBytes+1), tooLarge},
		"aliases of aliases":      {doubling, "with its aliases written out, " + tooLarge},
		"aliases of a long text":  {"a: &a " + strings.Repeat("x", 1<<16) + "\nb: [" + strings.Repeat("*a,", 1<<16) + "]", tooLarge},
	} {
		if _, err := Parse("file", []byte(c.text)); (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}
