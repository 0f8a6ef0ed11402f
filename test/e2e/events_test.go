package e2e

import (
	"fmt"
	"slices"
	"strings"

	gocmp "github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/testfleet"
)

// eventsOf lists an object's, oldest first, as "kubectl describe" finds them.
func (s space) eventsOf(kind, name string) (lines []string) {
	var list corev1.EventList
	s.check(s.fleet.Client(s, "hub").List(s.Context(), &list, client.InNamespace(s.name), client.MatchingFields{"involvedObject.kind": kind, "involvedObject.name": name}))
	slices.SortFunc(list.Items, func(a, b corev1.Event) int { return a.EventTime.Compare(b.EventTime.Time) })
	for _, event := range list.Items {
		lines = append(lines, fmt.Sprintf("%s %s: %s", event.Type, event.Reason, event.Message))
	}
	return lines
}

// isTold waits for an object to have exactly some Events, of which the beginnings are given.
func (s space) isTold(kind, name string, want ...string) {
	s.Helper()
	s.eventually(func() error {
		if got := s.eventsOf(kind, name); !slices.EqualFunc(got, want, strings.HasPrefix) {
			return fmt.Errorf("the Events of %s %s differ:\n%s", kind, name, gocmp.Diff(want, got))
		}
		return nil
	})
}

func jobsHaveEvents(m monitored) {
	s := m.space("told")
	s.queue("closed", "paused: true")
	s.do("run", onHost("--name patient --queue closed --gpus 8 --detach", "true")...)
	s.isTold("AppWrapper", "patient", "Normal Waiting: needs 1 pod")
	s.queue("closed", "paused: false")
	s.isTold("AppWrapper", "patient", "Normal Waiting: needs 1 pod", "Normal Placed: placed on east", "Normal Succeeded: succeeded on east")

	// The same reason twice is two Events, and they are on the Job.
	flaky := queued(build.Job("flaky", 1, build.Script("exit 3")))
	flaky.Annotations = build.With(build.Wrapper(""), "retryLimit", "1", "retryPausePeriodDuration", "0s", "failureGracePeriodDuration", "0s").Annotations
	s.put("hub", flaky)
	s.isTold("Job", "flaky", "Normal Placed: placed on", "Warning Interrupted: ", "Normal Placed: placed on", "Warning Failed: ")
	s.contains(s.kubectl("hub", "describe", "job", "-n", s.name, "flaky"), "exit code 3")

	script, finish := s.gate()
	s.do("run", onHost("--name sweep --array 0-2 --retries 0 --detach", script+"; test $SEALIFT_ARRAY_INDEX != 1")...)
	s.isTold("JobArray", "sweep", "Normal Running: of its 3 indexes")
	finish()
	s.isTold("JobArray", "sweep", "Normal Running: of its 3 indexes", "Warning Failed: of its 3 indexes, 2 have succeeded and 1 have failed")
	s.eventually(func() error {
		return testfleet.Lacks(strings.Join(s.eventsOf("AppWrapper", "sweep-1"), "\n"), "Warning Failed: ")
	})
	s.isTold("AppWrapper", "sweep-0")
}

func cloudHasEvents(m monitored) {
	gang := m.submit(inQueue("burst", "grown", 1, 4, build.RunFor("1h"), func(t *corev1.PodTemplateSpec) { t.Spec.NodeSelector = map[string]string{"pool": "burst"} }))
	gang.ready(1)
	cluster := m.onlyCluster()
	space{m.world, cluster.key.Namespace}.isTold("Cluster", cluster.key.Name, "Normal Creating: ", "Normal Ready: ")
	m.sums(map[string]float64{`clusters{phase="Provisioned"}`: 1, `clusters`: 1, `clusters_hourly_usd`: 10, `clusters_unpriced`: 0, `queue_hourly_usd{queue="burst"}`: 10})

	l := lab{m.space("ws-told"), "told", m.TempDir(), testfleet.NewRepository(m, "test/e2e/testdata/modules")}
	l.plan("")
	l.resource("good", "")
	l.resource("manual", "approval: Manual")
	l.isTold("CloudResource", "good", "Normal Success: its outputs are in Secret good")
	l.isTold("CloudResource", "manual", "Warning ActionRequired: its changes wait for approval")
	m.sums(map[string]float64{`cloud_resources{status="Success"}`: 1, `cloud_resources{status="ActionRequired"}`: 1, `cloud_resources`: 2})
}
