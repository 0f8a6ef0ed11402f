package e2e

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/test/build"
)

var crowded = newPool("crowded", 2, 8)

// Starts that crowd each other make the hub put good news off. All of it must still come, and the room be given to the jobs that wait.
func TestABurstLosesNoNews(t *testing.T) {
	w := shared(t)
	const namespace, count, lasting, failing = "burst", 30, 0, 1
	w.kubectl("hub", "create", "namespace", namespace)
	w.Cleanup(func() { w.kubectl("hub", "delete", "appwrappers", "-n", namespace, "--all") })

	var jobs []job
	var sending errgroup.Group
	for i := range count {
		name, work := fmt.Sprint("job-", i), build.RunFor("100ms")
		switch i {
		case lasting:
			work = build.RunFor("1h")
		case failing:
			work = build.Script("exit 3")
		}
		wrapper := build.With(build.Wrapper(name, build.Job(name, 1, crowded.on(beta), build.GPUs(1), work)), "retryLimit", "0")
		wrapper.Namespace = namespace
		jobs = append(jobs, job{w, client.ObjectKeyFromObject(wrapper)})
		hub := w.fleet.Client(w, "hub")
		sending.Go(func() error { return hub.Create(w.Context(), wrapper) })
	}
	w.check(sending.Wait())

	jobs[lasting].shows("PodsReady", "True", "SufficientPodsReady")
	equal(w, "the exit code of the job that fails", jobs[failing].ends(1).Fault.ExitCode, 3)
	for _, j := range jobs[2:] {
		j.reaches(succeeded)
		equal(w, "the end of "+j.key.Name+"'s first attempt", j.ends(1).Ending, sealiftv1alpha1.EndingSucceeded)
	}
	w.eventually(func() error {
		if told := strings.Count(w.kubectl("hub", "get", "events", "-n", namespace, "--field-selector", "reason=Succeeded", "-o", "name"), "\n"); told != count-2 {
			return fmt.Errorf("%d successes have an Event", told)
		}
		return nil
	})
}
