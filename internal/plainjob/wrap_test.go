package plainjob

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
)

func TestFollow(t *testing.T) {
	type keys = map[string]string
	type marks struct{ Labels, Annotations keys }
	const retries, user = workloadv1beta2.RetryLimitAnnotation, workloadv1beta2.UserLabel
	noRetries := keys{retries: "0"}
	for reason, c := range map[string]struct{ stored, job, want marks }{
		"a setting that is removed from the Job goes": {
			stored: marks{Annotations: keys{retries: "2", sealiftv1alpha1.MembersAnnotation: "east", workloadv1beta2.SuccessTTLAnnotation: "1h"}},
			want:   marks{Annotations: noRetries},
		},
		"so does a priority": {
			stored: marks{Labels: keys{sealiftv1alpha1.PriorityClassLabel: "high", sealiftv1alpha1.KueuePriorityClassLabel: "low"}},
			want:   marks{Annotations: noRetries},
		},
		"what is changed or added follows": {
			stored: marks{keys{sealiftv1alpha1.PriorityClassLabel: "low"}, noRetries},
			job:    marks{keys{sealiftv1alpha1.PriorityClassLabel: "high"}, keys{retries: "1", sealiftv1alpha1.AfterAnnotation: "prepare"}},
			want:   marks{keys{sealiftv1alpha1.PriorityClassLabel: "high"}, keys{retries: "1", sealiftv1alpha1.AfterAnnotation: "prepare"}},
		},
		"what others have put on the wrapper stays": {
			stored: marks{keys{"team": "vision"}, keys{"example.com/note": "x"}},
			want:   marks{keys{"team": "vision"}, keys{"example.com/note": "x", retries: "0"}},
		},
		"the user stays as it was stored, since admission would refuse a change": {
			stored: marks{keys{user: "hub"}, keys{sealiftv1alpha1.UserAnnotation: "user@example.com"}},
			job:    marks{Labels: keys{user: "user_example.com", workloadv1beta2.UserIDLabel: "42"}},
			want:   marks{keys{user: "hub"}, keys{sealiftv1alpha1.UserAnnotation: "user@example.com", retries: "0"}},
		},
	} {
		t.Run(reason, func(t *testing.T) {
			job := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"suspend": true}}}
			job.SetGroupVersionKind(Job)
			job.SetLabels(c.job.Labels)
			job.SetAnnotations(c.job.Annotations)
			wanted, err := Wrap(job)
			if err != nil {
				t.Fatal(err)
			}
			stored := &workloadv1beta2.AppWrapper{}
			stored.Labels, stored.Annotations = c.stored.Labels, c.stored.Annotations
			next := Follow(stored, wanted)
			if diff := cmp.Diff(c.want, marks{next.Labels, next.Annotations}, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if !next.Spec.Suspend {
				t.Error("the Job is suspended, and its wrapper is not")
			}
		})
	}
}
