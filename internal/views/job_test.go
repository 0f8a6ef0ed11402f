package views

import (
	"testing"

	"sealift.dev/sealift/test/build"
)

func TestRanksCountEveryWave(t *testing.T) {
	waves := build.Job("waves", 2)
	waves.Spec.Completions = new(int32(6))
	settings := build.YAML("{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}")
	for reason, c := range map[string]struct {
		components []any
		want       int64
	}{
		"each pod is a rank":            {[]any{build.Job("a", 2), build.Job("b", 3)}, 5},
		"each completion is a rank":     {[]any{waves, settings}, 6},
		"the Job need not be the first": {[]any{settings, waves}, 6},
		"a job with no pods has none":   {[]any{settings}, 0},
	} {
		if got := (job{AppWrapper: build.Wrapper("train", c.components...)}).ranks(); got != c.want {
			t.Errorf("%s: got %d, want %d", reason, got, c.want)
		}
	}
}
