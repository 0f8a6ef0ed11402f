package cloudresource

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
)

func bindingThatNames(secret, sort, name string) workv1alpha2.ResourceBinding {
	b := workv1alpha2.ResourceBinding{
		ObjectMeta: metav1.ObjectMeta{Namespace: "team", Annotations: map[string]string{sealiftv1alpha1.DependenciesAnnotation: `[{"kind": "Secret", "name": "` + secret + `"}]`}},
		Spec:       workv1alpha2.ResourceBindingSpec{Resource: workv1alpha2.ObjectReference{Kind: sort, Name: name}},
	}
	if sort == workloadv1beta2.AppWrapperKind {
		b.Labels, b.Annotations[sealiftv1alpha1.PlanAnnotation] = map[string]string{workv1alpha2.BindingManagedByLabel: sort}, "[]"
	}
	return b
}

func TestAJobIsFoundAmongMoreUsersThanAStatusNames(t *testing.T) {
	bindings := []workv1alpha2.ResourceBinding{bindingThatNames("database", workloadv1beta2.AppWrapperKind, "train"), bindingThatNames("bucket", workloadv1beta2.AppWrapperKind, "unrelated")}
	for _, name := range []string{"a", "b", "c", "d", "e", "f"} {
		bindings = append(bindings, bindingThatNames("database", "Deployment", name))
	}
	found := usersAmong(nil, bindings, nil, &sealiftv1alpha1.CloudResource{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "database"}}, false)
	if diff := cmp.Diff([]string{"job train"}, found.jobs); diff != "" {
		t.Errorf("the jobs that an approved replacement waits for (-want +got):\n%s", diff)
	}
	if got, want := inBrief(slices.Concat(found.jobs, found.lasting)), "Deployment a, Deployment b, Deployment c, Deployment d, Deployment e, and 2 more"; got != want {
		t.Errorf("a status names %q, want %q", got, want)
	}
}
