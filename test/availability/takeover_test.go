package availability

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/testfleet"
)

// A burst is gangs of two pods that really run. Their queue's limit is above one member's room, and below the fleet's.
const burstGangs, gangPods, podGPUs, queueLimit = 24, 2, 2, 24

type burst struct {
	world

	witness *witness
	// trace is a file in which each pod notes its start and its end.
	trace string
}

// burst submits the gangs, and returns at a moment when the leader has just been seen to place one.
func (w world) burst() burst {
	b := burst{w, w.witness(), filepath.Join(w.TempDir(), "trace")}
	queue := fmt.Sprintf("{apiVersion: sealift.dev/v1alpha1, kind: Queue, metadata: {name: burst}, spec: {paused: %%t, quotas: [{limit: {nvidia.com/gpu: %d}}]}}", queueLimit)
	w.apply(fmt.Sprintf(queue, true))
	for i := range burstGangs {
		name := fmt.Sprint("gang-", i)
		note := fmt.Sprintf(" %s $JOB_COMPLETION_INDEX $SEALIFT_MEMBER $SEALIFT_ATTEMPT >> %s;", name, b.trace)
		job := build.Wrapper(name, build.Job(name, gangPods, build.GPUs(podGPUs), build.Script("echo start"+note+" sleep 0.3; echo end"+note)))
		// Half are cleared off their members at once, which leaves nothing there to stop a second run.
		job = build.With(job, "successTTLDuration", []string{"0s", "1h"}[i%2])
		job.Labels, job.Annotations[sealiftv1alpha1.FailoverAnnotation] = map[string]string{sealiftv1alpha1.QueueLabel: "burst"}, string(sealiftv1alpha1.FailoverExclusive)
		w.submit(job)
	}
	changes, err := w.hub().Watch(w.Context(), &workv1alpha2.ResourceBindingList{})
	w.check(err)
	defer changes.Stop()
	defer time.AfterFunc(testfleet.Patience, changes.Stop).Stop()
	w.apply(fmt.Sprintf(queue, false))
	placed := map[string]bool{}
	for change := range changes.ResultChan() {
		if stored, ok := change.Object.(*workv1alpha2.ResourceBinding); ok && len(stored.Spec.Clusters) > 0 {
			if placed[stored.Name] = true; len(placed) == burstGangs/3 {
				return b
			}
		}
	}
	w.Fatalf("only %d gangs were placed", len(placed))
	return b
}

// takeover waits for a gang to be placed by another leader than the one that has just been stopped, and logs how long that took.
func (b burst) takeover(by string) {
	stopped := time.Now()
	b.route(by)
	b.eventually(func() error { return testfleet.Lacks(b.leader(), by) })
	leading := time.Since(stopped)
	b.eventually(func() error {
		var bindings workv1alpha2.ResourceBindingList
		b.check(b.hub().List(b.Context(), &bindings))
		for i := range bindings.Items {
			if gang, err := binding.Read(&bindings.Items[i]); err == nil && gang.Grant != nil && gang.Grant.Since.After(stopped) {
				return nil
			}
		}
		return fmt.Errorf("replica %s has placed nothing", by)
	})
	b.Logf("takeover: replica %s had the lease after %.1fs, and had placed a gang after %.1fs", by, leading.Seconds(), time.Since(stopped).Seconds())
}

func (b burst) finish() {
	b.eventually(func() error {
		var jobs workloadv1beta2.AppWrapperList
		b.check(b.hub().List(b.Context(), &jobs, client.HasLabels{sealiftv1alpha1.QueueLabel}))
		for _, job := range jobs.Items {
			if job.Status.Phase != workloadv1beta2.AppWrapperSucceeded {
				return fmt.Errorf("%s is %s: %v", job.Name, job.Status.Phase, job.Status.Conditions)
			}
		}
		return nil
	})
}

// keptPromises goes by the pods' own notes and the members' own watches, and not by what the hub says.
func (b burst) keptPromises() {
	text, err := os.ReadFile(b.trace)
	b.check(err)
	starts, running, most := map[string][]string{}, 0, 0
	for line := range strings.Lines(string(text)) {
		if fields := strings.Fields(line); fields[0] == "start" {
			starts[fields[1]], running = append(starts[fields[1]], strings.Join(fields[2:], " ")), running+podGPUs
			most = max(most, running)
		} else {
			running -= podGPUs
		}
	}
	for i := range burstGangs {
		ran := starts[fmt.Sprint("gang-", i)]
		slices.Sort(ran)
		if !slices.ContainsFunc(members, func(member string) bool {
			return slices.Equal(ran, []string{"0 " + member + " 1", "1 " + member + " 1"})
		}) {
			b.Errorf("gang-%d started %q, as rank, member and attempt; want each rank once, on one member", i, ran)
		}
	}
	if most > queueLimit || running != 0 {
		b.Errorf("the queue ran %d GPUs at once, with a limit of %d, and %d were cut short", most, queueLimit, running)
	}
	if pods := slices.DeleteFunc(b.witness.pods(), func(pod string) bool { return !strings.Contains(pod, "/gang-") }); len(pods) != burstGangs*gangPods {
		b.Errorf("the members have had %d pods, want %d: %v", len(pods), burstGangs*gangPods, pods)
	}
	b.witness.mu.Lock()
	defer b.witness.mu.Unlock()
	for member, gpus := range b.witness.most {
		if gpus > memberGPUs {
			b.Errorf("%s had pods for %d GPUs at once, and has %d", member, gpus, memberGPUs)
		}
	}
}

// writes counts, refused ones too, the requests to change the kinds that only the hub changes once a job has come to rest.
// A request that a pause has cut in half is counted only when its connection closes, as the server's error, so those are left out.
func (w world) writes() testfleet.Writes {
	all := testfleet.Writes{}
	for _, cluster := range []string{"hub", east, west} {
		for request, count := range w.fleet.WritesOn(w, cluster, "500", "504") {
			_, resource, _ := strings.Cut(request, " ")
			if slices.Contains([]string{"appwrappers/", "appwrappers/status", "resourcebindings/", "resourcebindings/status", "works/", "works/status", "memberclusters/", "jobs/", "podgroups/"}, resource) {
				all[cluster+" "+request] = count
			}
		}
	}
	return all
}

func leaderIsPaused(w world) {
	w.route(second)
	w.wantLeader(first)
	leader := w.process("hub")
	b := w.burst()
	leader.pause()
	b.takeover(second)
	b.finish()

	// The sleeper has all that news to act on. The fleet is at rest, with work running and waiting, so any write is the sleeper's.
	w.submit(long("full-1", 8, east), long("full-2", 8, east), long("waits", 8, east))
	w.runs(1, "full-1", "full-2")
	before := w.writes()
	w.eventually(func() error {
		earlier := before
		time.Sleep(time.Second) // Longer than the hub gathers a report for.
		if before = w.writes(); !maps.Equal(earlier, before) {
			return fmt.Errorf("the fleet is not at rest: %v", before.Since(earlier))
		}
		return nil
	})
	still := w.stillness()
	leader.endsAfter(syscall.SIGCONT)
	w.route(first)
	if writes := w.writes().Since(before); len(writes) > 0 {
		w.Errorf("the leader that woke, or the standby that it became, sent %v", writes)
	}
	still()
	w.wantLeader(second)
	log, err := os.ReadFile(filepath.Join(w.fleet.Home, "logs", "hub.log"))
	w.check(err)
	w.check(testfleet.Lacks(string(log), "another replica has taken the lease"))
	b.keptPromises()
	w.clear()
}

func leaderIsKilled(w world) {
	w.route(first)
	w.wantLeader(second)
	b := w.burst()
	w.check(w.service.second.Process.Kill())
	b.takeover(first)
	b.finish()
	b.keptPromises()
	w.clear()
}
