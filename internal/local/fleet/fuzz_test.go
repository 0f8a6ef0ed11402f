package fleet

import (
	"encoding/json"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"

	"sealift.dev/sealift/test/saved"
)

// FuzzFleet wants a fleet that is taken to have nodes that an API server takes, and to be the same once it is stored or saved another way.
func FuzzFleet(f *testing.F) {
	f.Add(string(defaultFile))
	f.Add(`hub: {keepFinished: 24h, clusterAPI: external, moduleSources: ["file:///"]}
runner: {terraform: tofu, concurrency: 4, checkEvery: 1h}
members:
- {name: a, region: us, labels: {site: b}, podGroups: false, maxTokenLife: 1h, nodes: [
   {count: 0, capacity: {cpu: 500m, memory: 1.5Gi}, taints: ["a=b:NoSchedule", {key: c, effect: NoExecute}]},
   {capacity: {cpu: 1e3}, devices: [{driver: d.io, count: 8}], startDelay: 1s, slowStop: true, hostnameSuffix: .internal}]}
`)
	f.Fuzz(func(t *testing.T, text string) {
		fleet, err := Parse("file", []byte(text))
		if err != nil {
			if !strings.HasPrefix(err.Error(), "file:") {
				t.Fatalf("the error does not name the file: %v", err)
			}
			return
		}
		for _, m := range fleet.Members {
			nodes := m.AllNodes()
			if len(nodes) > mostNodes {
				t.Fatalf("%s has %d nodes", m.Name, len(nodes))
			}
			for _, n := range nodes {
				if node := m.Object(n); len(validation.IsDNS1123Subdomain(node.Name))+len(metav1validation.ValidateLabels(node.Labels, nil)) > 0 {
					t.Fatalf("no API server would take node %s, with %v", node.Name, node.Labels)
				}
			}
		}
		same := func(name, form string) {
			if again, err := Parse("file", []byte(form)); err != nil || !equality.Semantic.DeepEqual(fleet, again) {
				t.Errorf("%s: got %+v, %v; want %+v", name, again, err, fleet)
			}
		}
		stored, err := json.Marshal(fleet)
		if err != nil {
			t.Fatal(err)
		}
		same("as stored", string(stored))
		for name, form := range saved.Forms(text) {
			same(name, form)
		}
	})
}
