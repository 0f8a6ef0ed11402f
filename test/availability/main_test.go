// Package availability tests a hub of two replicas, and a hub that is restored from a backup, on one local fleet.
package availability

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/testfleet"
)

const (
	east, west = "east", "west"
	// memberGPUs is what each has.
	memberGPUs = 16
	fleetFile  = `members:
- {name: east, nodes: [{count: 2, labels: {nvidia.com/gpu.product: H100}, capacity: {cpu: 64, nvidia.com/gpu: 8}}]}
- {name: west, nodes: [{count: 2, capacity: {cpu: 64, nvidia.com/gpu: 8}}]}
runner: {terraform: no-such-terraform}`
)

var members = []string{east, west}

// TestAvailability has steps that each leave the fleet empty and in good order.
func TestAvailability(t *testing.T) {
	f := testfleet.New(t).Up(t, fleetFile)
	service := newService(world{t, f, nil})
	for _, step := range []struct {
		name string
		run  func(world)
	}{
		{"the standby answers as the leader does", standbyAnswers},
		{"a leader is paused in a burst, and resumed", leaderIsPaused},
		{"a leader is killed in a burst", leaderIsKilled},
		{"an older backup is restored", olderBackupIsRestored},
		{"a backup is restored with new UIDs", backupGetsNewUIDs},
		{"a hub without its identity touches nothing", identityIsLost},
	} {
		if !t.Run(step.name, func(t *testing.T) { step.run(world{t, f, service}) }) {
			return
		}
	}
}

// world is a step and its fleet.
type world struct {
	*testing.T

	fleet   *testfleet.Fleet
	service *service
}

func (w world) check(err error) {
	w.Helper()
	testfleet.Check(w, err)
}

func (w world) eventually(check func() error) {
	w.Helper()
	testfleet.Eventually(w, check)
}

func (w world) hub() client.WithWatch { return w.fleet.Client(w, "hub") }

func (w world) sealift(args ...string) string {
	w.Helper()
	return w.fleet.Must(w, args...)
}

func (w world) kubectl(cluster, stdin string, args ...string) string {
	w.Helper()
	return w.fleet.MustKubectl(w, cluster, stdin, args...)
}

// apply tries again, since a webhook's call fails if the service changes replicas under it.
func (w world) apply(manifests string) {
	w.Helper()
	w.eventually(func() error {
		if result := w.fleet.Kubectl(w.Context(), "hub", manifests, "apply", "--server-side", "-f", "-"); result.Code != 0 {
			return fmt.Errorf("kubectl apply: %s", result)
		}
		return nil
	})
}

func (w world) submit(jobs ...*workloadv1beta2.AppWrapper) {
	w.Helper()
	for _, job := range jobs {
		w.eventually(func() error { return client.IgnoreAlreadyExists(w.hub().Create(w.Context(), job)) })
	}
}

func named(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: metav1.NamespaceDefault, Name: name}
}

// long is a job of one simulated pod that outlasts the test. It may use any member, unless it is given one.
func long(name string, gpus int, member string, options ...build.Option) *workloadv1beta2.AppWrapper {
	job := build.Wrapper(name, build.Job(name, 1, append([]build.Option{build.GPUs(gpus), build.RunFor("1h")}, options...)...))
	if member != "" {
		job.Annotations = map[string]string{sealiftv1alpha1.MembersAnnotation: member}
	}
	return job
}

// says waits for a job's view to say some things.
func (w world) says(job string, parts ...string) (view viewsv1alpha1.Gang) {
	w.Helper()
	w.eventually(func() error {
		view = viewsv1alpha1.Gang{}
		if err := w.hub().Get(w.Context(), named(job), &view); err != nil {
			return err
		}
		return testfleet.Lacks(build.JSON(view), parts...)
	})
	return view
}

func (w world) runs(attempt int, jobs ...string) {
	w.Helper()
	for _, job := range jobs {
		w.says(job, fmt.Sprintf("at attempt %d: all pods are ready", attempt))
	}
}

// condition is empty if the member has none of that type.
func (w world) condition(member, sort string) metav1.Condition {
	var cluster sealiftv1alpha1.MemberCluster
	w.check(w.hub().Get(w.Context(), client.ObjectKey{Name: member}, &cluster))
	if found := meta.FindStatusCondition(cluster.Status.Conditions, sort); found != nil {
		return *found
	}
	return metav1.Condition{}
}

// clear deletes all work from the hub, and wants nothing of it left anywhere.
func (w world) clear() {
	w.Helper()
	w.kubectl("hub", "", "delete", "appwrappers,deployments,propagationpolicies,clusterpropagationpolicies", "--all", "--wait=false")
	w.eventually(func() error {
		if left := w.kubectl("hub", "", "get", "appwrappers,resourcebindings,clusterresourcebindings,works", "-A", "-o", "name"); left != "" {
			return fmt.Errorf("the hub still has:\n%s", left)
		}
		for _, member := range members {
			left := w.kubectl(member, "", "get", "pods,jobs,podgroups,deployments,configmaps", "-o", "name")
			if left += w.condition(member, sealiftv1alpha1.MemberWorkRecognised).Message; left != "configmap/kube-root-ca.crt\n" {
				return fmt.Errorf("%s still has:\n%s", member, left)
			}
		}
		return nil
	})
}
