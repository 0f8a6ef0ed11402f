package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/testfleet"
)

// The phases, as tests wait for them.
const (
	suspended = workloadv1beta2.AppWrapperSuspended
	running   = workloadv1beta2.AppWrapperRunning
	succeeded = workloadv1beta2.AppWrapperSucceeded
	failed    = workloadv1beta2.AppWrapperFailed
)

// world is a test and its fleet.
type world struct {
	*testing.T

	fleet *testfleet.Fleet
}

func (w world) check(err error) {
	w.Helper()
	testfleet.Check(w, err)
}

func (w world) eventually(check func() error) {
	w.Helper()
	testfleet.Eventually(w, check)
}

func (w world) sealift(args ...string) string {
	w.Helper()
	return w.fleet.Must(w, args...)
}

func (w world) kubectl(cluster string, args ...string) string {
	w.Helper()
	return w.fleet.MustKubectl(w, cluster, "", args...)
}

func (w world) apply(cluster, manifests string) {
	w.Helper()
	w.fleet.MustKubectl(w, cluster, manifests, "apply", "--server-side", "-f", "-")
}

func (w world) create(cluster string, object client.Object) {
	w.Helper()
	w.check(w.fleet.Client(w, cluster).Create(w.Context(), object))
}

// contains wants every part in a text.
func (w world) contains(text string, parts ...string) {
	w.Helper()
	w.check(testfleet.Lacks(text, parts...))
}

// refused wants a command to have failed, and said some things on stderr.
func (w world) refused(result testfleet.Result, parts ...string) {
	w.Helper()
	if result.Code == 0 {
		w.Fatalf("want a failure, got %s", result)
	}
	w.contains(result.Stderr, parts...)
}

func (w world) pods(member string, options ...client.ListOption) []corev1.Pod {
	w.Helper()
	var pods corev1.PodList
	w.check(w.fleet.Client(w, member).List(w.Context(), &pods, options...))
	return pods.Items
}

// job is a submitted wrapper.
type job struct {
	world

	key client.ObjectKey
}

func (w world) job(name string) job {
	return job{w, client.ObjectKey{Namespace: metav1.NamespaceDefault, Name: name}}
}

func (w world) try(wrapper *workloadv1beta2.AppWrapper, flags ...string) testfleet.Result {
	return w.fleet.Pipe(build.JSON(wrapper), append([]string{"submit", "-f", "-"}, flags...)...)
}

// submit goes through the command line. The job is deleted when the test ends.
func (w world) submit(wrapper *workloadv1beta2.AppWrapper, flags ...string) job {
	w.Helper()
	if result := w.try(wrapper, flags...); result.Code != 0 {
		w.Fatalf("submitting %s: %s", wrapper.Name, result)
	}
	j := job{w, client.ObjectKeyFromObject(wrapper)}
	w.Cleanup(func() {
		if w.Failed() {
			w.Log(w.fleet.Run("describe", "-n", j.key.Namespace, j.key.Name))
		}
		j.do("delete", "--ignore-not-found")
	})
	return j
}

// do runs a command on the job.
func (j job) do(command string, flags ...string) string {
	j.Helper()
	return j.sealift(append([]string{command, "-n", j.key.Namespace, j.key.Name}, flags...)...)
}

func (j job) get() *workloadv1beta2.AppWrapper {
	j.Helper()
	wrapper := &workloadv1beta2.AppWrapper{}
	j.check(j.fleet.Client(j, "hub").Get(j.Context(), j.key, wrapper))
	return wrapper
}

func (j job) view() *viewsv1alpha1.Gang {
	j.Helper()
	view := &viewsv1alpha1.Gang{}
	j.check(json.Unmarshal([]byte(j.do("describe", "-o", "json")), view))
	return view
}

// reaches waits for a phase, and gives up at once on another final one.
func (j job) reaches(phase workloadv1beta2.AppWrapperPhase) *workloadv1beta2.AppWrapper {
	j.Helper()
	var wrapper *workloadv1beta2.AppWrapper
	j.eventually(func() error {
		wrapper = j.get()
		switch now := wrapper.Status.Phase; {
		case now == phase:
			return nil
		case now.Final():
			j.Fatalf("%s is %s, and will never be %s: %v", j.key, now, phase, wrapper.Status.Conditions)
		}
		return fmt.Errorf("%s is %s, not %s", j.key, wrapper.Status.Phase, phase)
	})
	return wrapper
}

// shows waits for a condition to have a status and a reason, and returns its message.
func (j job) shows(condition workloadv1beta2.AppWrapperCondition, status metav1.ConditionStatus, reason string) string {
	j.Helper()
	var found *metav1.Condition
	j.eventually(func() error {
		if found = meta.FindStatusCondition(j.get().Status.Conditions, string(condition)); found == nil || found.Status != status || found.Reason != reason {
			return fmt.Errorf("%s has %v, not %s=%s (%s)", j.key, found, condition, status, reason)
		}
		return nil
	})
	return found.Message
}

// ready waits until all pods of an attempt are, and returns them by rank.
func (j job) ready(attempt int32) []viewsv1alpha1.Pod {
	j.Helper()
	var view viewsv1alpha1.Gang
	j.eventually(func() error {
		view = viewsv1alpha1.Gang{}
		j.check(j.fleet.Client(j, "hub").Get(j.Context(), j.key, &view))
		return testfleet.Lacks(view.Summary, fmt.Sprintf("at attempt %d: all pods are ready", attempt))
	})
	return view.Pods
}

// ends waits for an attempt's record.
func (j job) ends(number int32) sealiftv1alpha1.Attempt {
	j.Helper()
	var record sealiftv1alpha1.Attempt
	j.eventually(func() error {
		var view viewsv1alpha1.Gang
		j.check(j.fleet.Client(j, "hub").Get(j.Context(), j.key, &view))
		at := slices.IndexFunc(view.Attempts, func(a sealiftv1alpha1.Attempt) bool { return a.Number == number && a.Ending != "" })
		if at < 0 {
			return fmt.Errorf("attempt %d has not ended: %s %v", number, view.Summary, view.Troubles)
		}
		record = view.Attempts[at]
		return nil
	})
	return record
}

// withdrawn wants an attempt to end for a reason, and to use no retry.
func (j job) withdrawn(number int32, reason string) sealiftv1alpha1.Attempt {
	j.Helper()
	record := j.ends(number)
	if record.Ending != sealiftv1alpha1.EndingWithdrawn || record.Reason != reason || record.Retries != 0 {
		j.Fatalf("attempt %d ended as %+v; want it withdrawn for %s with no retry used", number, record, reason)
	}
	return record
}

// says waits for "sealift why" to say some things.
func (j job) says(parts ...string) {
	j.Helper()
	j.eventually(func() error { return testfleet.Lacks(j.do("why"), parts...) })
}

func (j job) podsOn(member string) []corev1.Pod {
	j.Helper()
	return j.pods(member, client.InNamespace(j.key.Namespace), client.MatchingLabels{workloadv1beta2.AppWrapperLabel: j.key.Name})
}

// leftOn lists what a member has of the job.
func (j job) leftOn(member string) string {
	j.Helper()
	kinds := "pods,jobs,deployments,replicasets,statefulsets,configmaps,secrets,services"
	if member != plain {
		kinds += ",podgroups"
	}
	return j.kubectl(member, "get", kinds, "-n", j.key.Namespace, "-l", workloadv1beta2.AppWrapperLabel+"="+j.key.Name, "-o", "name")
}

func (j job) leavesNothingOn(member string) {
	j.Helper()
	if left := j.leftOn(member); left != "" {
		j.Fatalf("%s still has:\n%s", member, left)
	}
}

func equal[T comparable](w world, what string, got, want T) {
	w.Helper()
	if got != want {
		w.Errorf("%s is %v, want %v", what, got, want)
	}
}

// asInstalled leaves the hub only the rights that the chart gives by default.
func (w world) asInstalled() {
	w.Helper()
	w.kubectl("hub", "delete", "clusterrolebinding", "sealift-hub-all-kinds")
}
