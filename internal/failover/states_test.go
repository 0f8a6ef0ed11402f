package failover

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
)

func TestAMemberInWords(t *testing.T) {
	const (
		ready   = "{type: Ready, status: 'True', reason: ClusterReady}"
		lost    = "{type: Ready, status: 'False', reason: ClusterNotReachable, message: no route}"
		strange = "{type: WorkRecognised, status: 'False', message: job a}"
	)
	for record, want := range map[string]string{
		"{}": "Connecting: ",
		"{spec: {unschedulable: true, taints: [{key: sealift.dev/drain}]}, status: {conditions: [" + ready + "]}}": "Ready,Cordoned,Draining: ",
		"{status: {conditions: [" + ready + "," + strange + "]}}":                                                  "Ready,UnrecognisedWork: job a",
		"{status: {conditions: [" + lost + "," + strange + "]}}":                                                   "ClusterNotReachable,UnrecognisedWork: no route",
	} {
		var cluster sealiftv1alpha1.MemberCluster
		if err := yaml.UnmarshalStrict([]byte(record), &cluster); err != nil {
			t.Fatal(err)
		}
		if states, message := Describe(&cluster); strings.Join(states, ",")+": "+message != want {
			t.Errorf("%s is %v: %s; want %s", record, states, message, want)
		}
	}
}
