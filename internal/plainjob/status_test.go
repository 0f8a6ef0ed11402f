package plainjob

import (
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
)

func TestASuccessThatTheCopyHasNotCountedYet(t *testing.T) {
	for spec, want := range map[string]string{
		`"completions": 1, "completionMode": "Indexed"`:                      "0",
		`"completions": 2, "completionMode": "Indexed"`:                      "0,1",
		`"completions": 8, "completionMode": "Indexed"`:                      "0-7",
		`"completions": 8, "completionMode": "Indexed", "successPolicy": {}`: "",
		`"completions": 8`: "",
	} {
		var job unstructured.Unstructured
		if err := job.UnmarshalJSON([]byte(`{"apiVersion": "batch/v1", "kind": "Job", "spec": {` + spec + `}}`)); err != nil {
			t.Fatal(err)
		}
		wrapper := &workloadv1beta2.AppWrapper{Status: workloadv1beta2.AppWrapperStatus{Phase: workloadv1beta2.AppWrapperSucceeded}}
		if got := (Run{Now: time.Now(), Wrapper: wrapper, Copy: job.DeepCopy()}).jobStatus(&job).CompletedIndexes; got != want {
			t.Errorf("%s: the completed indexes are %q, want %q", spec, got, want)
		}
	}
}
