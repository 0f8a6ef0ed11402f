package e2e

import (
	"fmt"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha1 "sealift.dev/sealift/api/work/v1alpha1"
	"sealift.dev/sealift/test/build"
)

// A binding that is being deleted looks for its Work once, and then gives its room back. The test stores the Work after that look.
func TestAWorkThatMissesItsBindingStartsNothing(t *testing.T) {
	w := shared(t)
	j := w.submit(build.Wrapper("tardy", build.Job("tardy", 1, roomy.on(plain), build.RunFor("1h"))))
	j.ready(1)
	hub, ofJob := w.fleet.Client(w, "hub"), client.MatchingLabels{sealiftv1alpha1.JobIDLabel: string(j.get().UID)}
	var sent workv1alpha1.WorkList
	w.check(hub.List(w.Context(), &sent, ofJob))
	noWork := func() error {
		var works workv1alpha1.WorkList
		if err := hub.List(w.Context(), &works, ofJob); err != nil || len(works.Items) == 0 {
			return err
		}
		return fmt.Errorf("Work %s is still there", works.Items[0].Name)
	}

	w.kubectl("hub", "patch", "rb", "tardy-appwrapper", "--type=json", "-p", `[{"op": "add", "path": "/metadata/finalizers/-", "value": "example.com/hold"}]`)
	defer w.kubectl("hub", "patch", "rb", "tardy-appwrapper", "--type=merge", "-p", `{"metadata": {"finalizers": null}}`)
	w.kubectl("hub", "delete", "appwrapper", "tardy", "--wait=false")
	w.eventually(noWork)

	jobs, err := w.fleet.Client(w, plain).Watch(w.Context(), &batchv1.JobList{}, ofJob)
	w.check(err)
	defer jobs.Stop()
	// Delivery races with the Work's deletion, so one try would prove little.
	for range 20 {
		late := sent.Items[0].DeepCopy()
		late.ObjectMeta = metav1.ObjectMeta{Namespace: late.Namespace, Name: late.Name, Labels: late.Labels, Annotations: late.Annotations, Finalizers: late.Finalizers}
		w.create("hub", late)
		w.eventually(noWork)
	}
	select {
	case news := <-jobs.ResultChan():
		t.Errorf("the member's Job was %s", news.Type)
	default:
	}
}
