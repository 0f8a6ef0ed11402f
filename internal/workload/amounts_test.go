package workload

import (
	"fmt"
	"strings"
	"testing"

	"sealift.dev/sealift/test/build"
)

func TestAnEndlessQuantityIsRefusedAtOnce(t *testing.T) {
	for container, refused := range map[string]bool{
		`resources: {limits: {cpu: "1", memory: "1e999999999"}}`: true,
		`resources: {Requests: {cpu: " 1.5E-999999999 "}}`:       true,
		`resources: {limits: {memory: "129e6"}}`:                 false,
		`env: [{name: COMMIT, value: "1e34567"}]`:                false,
	} {
		_, errs := Parse(build.Wrapper("train", manifest("v1", "Pod", "containers: [{name: main, image: train, "+container+"}]")))
		if strings.Contains(fmt.Sprint(errs), "exponent") != refused || (len(errs) > 0) != refused {
			t.Errorf("%s: got %v", container, errs)
		}
	}
	for text, refused := range map[string]bool{"1e-999999999": true, "1e30": true, "-1": true, "lots": true, "1P": false, "0": false, "500m": false} {
		if _, err := ParseAmount(text); (err != nil) != refused {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
