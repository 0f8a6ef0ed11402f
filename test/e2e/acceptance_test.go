package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	workv1alpha1 "sealift.dev/sealift/api/work/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	"sealift.dev/sealift/internal/local/fleet"
	"sealift.dev/sealift/internal/workload"
	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/testfleet"
)

// census follows every pod that a member ever has.
type census struct {
	mu   sync.Mutex
	pods map[types.UID]*corev1.Pod
	// peak is the most GPUs that live pods asked for at once, whether or not they had a node.
	peak int64
}

func (w world) census(member string, options ...client.ListOption) *census {
	c := &census{pods: map[types.UID]*corev1.Pod{}}
	watcher, err := w.fleet.Client(w, member).Watch(w.Context(), &corev1.PodList{}, options...)
	w.check(err)
	go func() {
		live := map[types.UID]int64{}
		for event := range watcher.ResultChan() {
			pod, ok := event.Object.(*corev1.Pod)
			if !ok {
				continue
			}
			gpus := workload.PodRequest(pod)[workload.GPU]
			if live[pod.UID] = gpus.Value(); event.Type == watch.Deleted || workload.Ended(pod) {
				delete(live, pod.UID)
			}
			var sum int64
			for _, gpus := range live {
				sum += gpus
			}
			c.mu.Lock()
			c.pods[pod.UID], c.peak = pod, max(c.peak, sum)
			c.mu.Unlock()
		}
	}()
	return c
}

func (c *census) result() (pods int, peak int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.pods), c.peak
}

// TestAcceptance has two members of 32 GPUs: east in 4 nodes of 8, and west in 8 nodes of 4.
// The programs are installed from a clone that is then deleted.
func TestAcceptance(t *testing.T) {
	t.Parallel()
	bin := installFromClone(t)
	f := testfleet.New(t)
	f.Bin = bin
	f.Must(t, "up", "--fleet", "testdata/fleet.yaml")
	for _, step := range []struct {
		name string
		run  func(world)
	}{
		{"the gang runs on the one member of the right shape", gangRunsOnEast},
		{"two gangs run one after the other", gangsTakeTurns},
		{"small jobs leave whole nodes free", smallJobsArePacked},
		{"someone else's pod is counted", foreignPodIsCounted},
		{"a killed hub loses and repeats nothing", hubIsKilledInABurst},
		{"a drain while the hub is away costs no retry", drainWhileTheHubIsAway},
		{"a guarantee is won back", guaranteeIsWonBack},
	} {
		t.Run(step.name, func(t *testing.T) {
			w := world{t, f}
			step.run(w)
			w.sealift("delete", "-A", "--all", "--ignore-not-found")
			hubHoldsNothing(w)
		})
	}
}

// installFromClone copies the work tree, so that it tests changes that are not committed yet.
func installFromClone(t *testing.T) string {
	t.Helper()
	prefix := t.TempDir()
	// The same path each time lets Go's build cache serve it.
	const script = `set -e
		clone=${TMPDIR:-/tmp}/sealift-install-test-$(pwd | cksum | cut -d' ' -f1)
		rm -rf "$clone" && mkdir "$clone" && trap 'rm -rf "$clone"' EXIT
		git ls-files -z --cached --others --exclude-standard | tar --null --ignore-failed-read -T - -cf - | tar -xf - -C "$clone"
		make -C "$clone" install PREFIX="$1"`
	command := exec.CommandContext(t.Context(), "sh", "-c", script, "sh", prefix)
	command.Dir = testfleet.Root()
	if result := testfleet.Finish(command); result.Code != 0 {
		t.Fatalf("make install: %s", result)
	}
	return filepath.Join(prefix, "bin")
}

func hubHoldsNothing(w world) {
	w.eventually(func() error {
		var bindings workv1alpha2.ResourceBindingList
		var works workv1alpha1.WorkList
		w.check(w.fleet.Client(w, "hub").List(w.Context(), &bindings))
		w.check(w.fleet.Client(w, "hub").List(w.Context(), &works))
		if len(bindings.Items)+len(works.Items) > 0 {
			return fmt.Errorf("%d bindings and %d Works are left", len(bindings.Items), len(works.Items))
		}
		return nil
	})
}

func gangRunsOnEast(w world) {
	west := w.census("west")
	result := w.fleet.Run("submit", "-f", "testdata/gang.yaml", "--watch")
	equal(w, "the exit code", result.Code, 0)
	w.contains(result.Stderr, "stand-ins", "succeeded on east")
	train := w.job("train")
	for rank := range 4 {
		w.contains(train.do("logs"), fmt.Sprintf("] rank %d on east attempt 1\n", rank))
	}
	w.contains(w.kubectl("east", "logs", train.podsOn("east")[0].Name), "rank 0 on east")
	w.contains(strings.Join(strings.Fields(w.sealift("list")), " "), "train Succeeded east 4 32 0")
	pods, _ := west.result()
	equal(w, "the number of pods that reached west", pods, 0)

	train.do("delete")
	train.leavesNothingOn("east")
}

// gate is a script that runs until the test opens it.
func (w world) gate() (script string, open func()) {
	file := filepath.Join(w.TempDir(), "open")
	return fmt.Sprintf("until [ -e '%s' ]; do sleep 0.2; done", file), func() { w.check(os.WriteFile(file, nil, 0o600)) }
}

func gangsTakeTurns(w world) {
	east := w.census("east")
	script, open := w.gate()
	both := build.JSON(build.Wrapper("first", build.Job("first", 4, build.GPUs(8), build.Script(script)))) +
		build.JSON(build.Wrapper("second", build.Job("second", 4, build.GPUs(8), build.Script(script))))
	equal(w, "the exit code", w.fleet.Pipe(both, "submit", "-f", "-").Code, 0)
	w.job("first").ready(1)

	second := w.job("second")
	second.says("default/second needs 4 pods x 8 nvidia.com/gpu. It waits for room, and is 1st in queue default.",
		"0 of 4   0 of 32 GPUs are free, 32 short of the 32 needed", "no node has 8 GPUs; the largest has 4")
	second.leavesNothingOn("east")
	open()
	w.contains(w.sealift("wait", "first", "second"), "default/second succeeded on east")
	_, peak := east.result()
	equal(w, "the most GPUs asked of east at once", peak, 32)
}

func smallJobsArePacked(w world) {
	// 40 small GPUs and 3 whole nodes fill the fleet exactly, if west takes all that it can and the rest share one node.
	var names []string
	add := func(name string, gpus int) {
		names = append(names, name)
		w.create("hub", build.Wrapper(name, build.Job(name, 1, build.GPUs(gpus), build.RunFor("1h"))))
	}
	for i := range 40 {
		add(fmt.Sprint("small-", i), 1)
	}
	for i := range 3 {
		add(fmt.Sprint("whole-", i), 8)
	}
	for _, name := range names {
		w.job(name).ready(1)
	}
	w.contains(strings.Join(strings.Fields(w.sealift("member", "list")), " "), "east Ready us-east 4/4 0/32", "west Ready us-west 8/8 0/32")
}

func foreignPodIsCounted(w world) {
	squatter := build.Pod("squatter", build.GPUs(6), build.RunFor("1h"))
	squatter.Namespace = "default"
	w.create("east", squatter)
	w.eventually(func() error { return testfleet.Lacks(w.sealift("member", "list"), "26/32") })

	gang := w.submit(build.Wrapper("gang", build.Job("gang", 4, build.GPUs(8), build.RunFor("0s"))))
	gang.says("3 of 4   26 of 32 GPUs are free, 6 short of the 32 needed")
	w.check(w.fleet.Client(w, "east").Delete(w.Context(), squatter))
	gang.reaches(succeeded)
	equal(w, "the number of attempts", len(gang.view().Attempts), 1)
}

func hubIsKilledInABurst(w world) {
	const jobs = 30
	east, west, runs := w.census("east"), w.census("west"), filepath.Join(w.TempDir(), "runs")
	ctx, stop := context.WithCancel(w.Context())
	var submitters sync.WaitGroup
	submitted := make(chan testfleet.Result)
	defer submitters.Wait()
	defer stop()
	submitters.Go(func() {
		for i := range jobs {
			name := fmt.Sprint("burst-", i)
			script := build.Script(fmt.Sprintf("echo %s-$JOB_COMPLETION_INDEX >> '%s'; sleep 1", name, runs))
			select {
			case submitted <- w.try(build.Wrapper(name, build.Job(name, 2, build.GPUs(4<<(i%2)), script))):
			case <-ctx.Done():
				return
			}
		}
	})
	for i := range jobs {
		if result := <-submitted; result.Code != 0 {
			w.Fatalf("submission %d: %s", i, result)
		}
		if i%8 == 4 {
			w.check(syscall.Kill(w.fleet.PID(w, "hub"), syscall.SIGKILL))
		}
	}
	equal(w, "the jobs that succeeded", strings.Count(w.sealift("wait", "--all"), "succeeded"), jobs)

	text, err := os.ReadFile(runs)
	w.check(err)
	for i := range 2 * jobs {
		equal(w, fmt.Sprintf("the runs of job %d, rank %d", i/2, i%2), strings.Count(string(text), fmt.Sprintf("burst-%d-%d\n", i/2, i%2)), 1)
	}
	eastPods, eastPeak := east.result()
	westPods, westPeak := west.result()
	equal(w, "the pods ever made", eastPods+westPods, 2*jobs)
	if eastPeak > 32 || westPeak > 32 {
		w.Errorf("east was asked for %d GPUs at once and west for %d; each has 32", eastPeak, westPeak)
	}
}

func drainWhileTheHubIsAway(w world) {
	bare := w.submit(build.With(build.Wrapper("bare", build.Pod("bare", build.GPUs(8), build.RunFor("1h"))), "retryLimit", "0"))
	node, hub := bare.ready(1)[0].Node, w.fleet.PID(w, "hub")
	w.check(syscall.Kill(hub, syscall.SIGSTOP))
	drained := w.fleet.Kubectl(w.Context(), "east", "", "drain", node, "--force")
	w.check(syscall.Kill(hub, syscall.SIGKILL))
	equal(w, "the drain's exit code", drained.Code, 0)
	w.kubectl("east", "uncordon", node)
	bare.says("attempt 2")
	bare.withdrawn(1, "PodLost")
}

var taintedGPUs = newPool("tainted", 4, 8, func(p *fleet.Pool) {
	p.Taints = append(p.Taints, fleet.Taint{Key: "nvidia.com/gpu", Value: "present", Effect: corev1.TaintEffectNoSchedule})
})

func TestOnlyGPUJobsUseTaintedGPUNodes(t *testing.T) {
	w := shared(t)
	w.submit(build.Wrapper("on-tainted", build.Job("on-tainted", 4, taintedGPUs.on(beta), build.GPUs(8), build.RunFor("0s")))).reaches(succeeded)

	cpuOnly := w.submit(build.Wrapper("off-tainted", build.Job("off-tainted", 1, taintedGPUs.on(beta), build.Requests("cpu", "1"))))
	cpuOnly.says("It can never fit", "4 nodes have the taint nvidia.com/gpu=present:NoSchedule")
	cpuOnly.leavesNothingOn(beta)
}

func TestKubectlApplyIsSubmit(t *testing.T) {
	w := shared(t)
	w.apply("hub", build.JSON(build.Wrapper("applied", build.Pod("applied", roomy.on(beta), build.RunFor("0s")))))
	applied := w.job("applied")
	applied.reaches(succeeded)
	w.contains(strings.Join(strings.Fields(w.kubectl("hub", "get", "aw", "applied")), " "), "QUOTA RESERVED", "applied Succeeded False True False")
	w.contains(w.kubectl("hub", "get", "rb", "applied-appwrapper", "-o", "wide"), "FULLYAPPLIED", beta)
	w.contains(w.kubectl("hub", "explain", "appwrapper.spec.suspend"), "holds no room")

	w.kubectl("hub", "delete", "aw", "applied")
	applied.leavesNothingOn(beta)
	if err := w.fleet.Client(w, "hub").Get(w.Context(), client.ObjectKey{Namespace: "default", Name: "applied-appwrapper"}, &workv1alpha2.ResourceBinding{}); err == nil {
		t.Error("the binding outlived its wrapper")
	}
}
