package workload

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
)

func TestEachBoundIsExact(t *testing.T) {
	type components = []workloadv1beta2.AppWrapperComponent
	one := func(text string) components { return components{{Template: runtime.RawExtension{Raw: []byte(text)}}} }
	for want, c := range map[string]struct {
		limit int
		make  func(int) components
	}{
		"257 components; the limit is 256":  {MaxComponents, func(n int) components { return slices.Repeat(one("{}"), n) }},
		"101 levels deep; the limit is 100": {MaxDepth, func(n int) components { return one(strings.Repeat("[", n) + `"[\"["` + strings.Repeat("]", n)) }},
		"65 pod sets; the limit is 64": {MaxPodSets, func(n int) components {
			return components{{DeclaredPodSets: make([]workloadv1beta2.AppWrapperPodSet, n)}}
		}},
		"1281 KiB as JSON; the limit is 1280 KiB": {MaxBytes, func(n int) components { return append(one("{\n  }"), one(`"`+strings.Repeat("x", n-4)+`"`)...) }},
	} {
		if errs := CheckBounds(c.make(c.limit)); len(errs) > 0 {
			t.Errorf("at the limit of %d: %v", c.limit, errs)
		}
		if got := fmt.Sprint(CheckBounds(c.make(c.limit + 1))); !strings.Contains(got, want) {
			t.Errorf("past the limit: got %s, want %s", got, want)
		}
	}
}
