package workload

import (
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/test/build"
)

// The statuses of bound pods.
const (
	isReady     = "{phase: Running, conditions: [{type: Ready, status: 'True'}]}"
	isDone      = "{phase: Succeeded}"
	isPulling   = "{phase: Pending, containerStatuses: [{state: {waiting: {reason: ContainerCreating}}}]}"
	isLooping   = "{phase: Running, containerStatuses: [{restartCount: 2, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 1}}}]}"
	isFinishing = "{phase: Running, containerStatuses: [{state: {terminated: {exitCode: 0}}}]}"
)

func podIn(t *testing.T, status string) *corev1.Pod {
	t.Helper()
	pod := &corev1.Pod{Spec: corev1.PodSpec{NodeName: "east-1"}}
	if err := yaml.UnmarshalStrict([]byte(status), &pod.Status); err != nil {
		t.Fatal(err)
	}
	return pod
}

func TestObserve(t *testing.T) {
	const active, succeeded, failed = sealiftv1alpha1.ObjectActive, sealiftv1alpha1.ObjectSucceeded, sealiftv1alpha1.ObjectFailed
	job, rayJob := build.Job("x", 2), manifest("ray.io/v1", "RayJob", "submissionMode: HTTPMode, rayClusterSpec: {headGroupSpec: {template: T}}")
	for name, test := range map[string]struct {
		component any
		status    string
		pods      []string
		state     sealiftv1alpha1.ObjectState
		stage     sealiftv1alpha1.Stage
	}{
		"a Job says when it has succeeded":      {job, "{conditions: [{type: Complete, status: 'True'}]}", []string{isDone, isDone}, succeeded, "Ready"},
		"a Job fails before its pods stop":      {job, "{conditions: [{type: FailureTarget, status: 'True'}]}", []string{isReady}, failed, "Creating"},
		"a crash loop is not ready":             {job, "{}", []string{isReady, isLooping}, active, "Unready"},
		"a pod that is finishing is":            {job, "{}", []string{isReady, isFinishing}, active, "Ready"},
		"a pull is told apart":                  {job, "{}", []string{isReady, isPulling}, active, "Pulling"},
		"an ordered start is not short of pods": {build.StatefulSet("x", 3), "{}", []string{isReady}, active, "Partial"},
		"a Pod ends with itself":                {build.Pod("x"), "{}", []string{isDone}, succeeded, "Ready"},
		"a RayJob ends while its head runs":     {rayJob, "{jobDeploymentStatus: Complete, jobStatus: SUCCEEDED}", []string{isReady}, succeeded, "Ready"},
		"a RayJob may retry by itself":          {rayJob, "{jobDeploymentStatus: Retrying, jobStatus: FAILED}", []string{isReady}, active, "Ready"},
	} {
		t.Run(name, func(t *testing.T) {
			delivered := render(t, parse(t, build.Wrapper("x", test.component)))[1]
			object := delivered.DeepCopy()
			var status any
			if err := yaml.Unmarshal([]byte(test.status), &status); err != nil {
				t.Fatal(err)
			}
			object.Object["status"] = status
			var pods []*corev1.Pod
			for _, status := range test.pods {
				pods = append(pods, podIn(t, status))
			}
			if got := Observe(delivered, object, pods); got.State != test.state || got.Stage != test.stage {
				t.Errorf("got %s at %s, want %s at %s", got.State, got.Stage, test.state, test.stage)
			}
		})
	}
}

func TestAJobSucceedsWithItsLastNeededPod(t *testing.T) {
	type facts struct {
		job    *batchv1.JobSpec
		pods   []*corev1.Pod
		status map[string]any
	}
	for name, test := range map[string]struct {
		change func(facts)
		early  bool
	}{
		"each index has succeeded":         {func(facts) {}, true},
		"enough pods with no index have":   {func(f facts) { f.job.CompletionMode, f.pods[1].Labels = nil, f.pods[0].Labels }, true},
		"all workers of a queue have":      {func(f facts) { f.job.CompletionMode, f.job.Completions = nil, nil }, true},
		"another wave is to come":          {func(f facts) { f.job.Completions = new(int32(4)) }, false},
		"one index ran twice":              {func(f facts) { f.pods[1].Labels = f.pods[0].Labels }, false},
		"a pod still runs":                 {func(f facts) { f.pods[1].Status.Phase = corev1.PodRunning }, false},
		"a pod exited 0 as it was deleted": {func(f facts) { f.pods[1].DeletionTimestamp = new(metav1.Now()) }, false},
		"restarts may pass its limit":      {func(f facts) { f.pods[1].Status.ContainerStatuses = []corev1.ContainerStatus{{RestartCount: 1}} }, false},
		"failures may pass its limit":      {func(f facts) { f.status["failed"] = int64(1) }, false},
		"its deadline may pass":            {func(f facts) { f.job.ActiveDeadlineSeconds = new(int64(60)) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			job := build.Job("x", 2)
			f := facts{&job.Spec, []*corev1.Pod{podIn(t, isDone), podIn(t, isDone)}, map[string]any{}}
			for i, index := range []string{"0", "1"} {
				f.pods[i].UID, f.pods[i].Labels = types.UID(index), map[string]string{batchv1.JobCompletionIndexAnnotation: index}
			}
			test.change(f)
			delivered := render(t, parse(t, build.Wrapper("x", job)))[1]
			object := delivered.DeepCopy()
			object.Object["status"] = f.status
			if got := Observe(delivered, object, f.pods).State; (got == sealiftv1alpha1.ObjectSucceeded) != test.early {
				t.Errorf("it is %s before its controller has spoken", got)
			}
		})
	}
}

func TestWhoseFaultAnEndIs(t *testing.T) {
	const target = "conditions: [{type: DisruptionTarget, status: 'True', reason: TerminationByKubelet}]"
	for status, want := range map[string]string{
		isReady:   "",
		isLooping: "the job's",
		"{phase: Failed, containerStatuses: [{state: {terminated: {exitCode: 137, reason: OOMKilled}}}]}": "the job's",
		"{phase: Failed, reason: Evicted, " + target + "}":                                                "the job's",
		"{phase: Failed, reason: Terminated, " + target + "}":                                             "the member's",
		"{phase: Failed, reason: OutOfcpu}":                                                               "the member's",
	} {
		var got string
		if fault, _ := FailureOf(podIn(t, status)); fault != nil {
			got += "the job's"
		}
		if DisruptionOf(podIn(t, status)) != nil {
			got += "the member's"
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", status, got, want)
		}
	}
}

func TestOnlyKueuesGateIsAHold(t *testing.T) {
	delivered := render(t, parse(t, build.Wrapper("x", build.Pod("x"))))[1]
	for label, reason := range map[string]string{kueueManagedLabel: sealiftv1alpha1.ReasonHeldByMember, "other": corev1.PodReasonSchedulingGated} {
		pod := podIn(t, "{phase: Pending, conditions: [{type: PodScheduled, status: 'False', reason: SchedulingGated}]}")
		pod.Spec.NodeName, pod.Labels = "", map[string]string{label: "true"}
		if got := Observe(delivered, delivered, []*corev1.Pod{pod}).Trouble; got == nil || got.Reason != reason {
			t.Errorf("with the label %s: got %v, want %s", label, got, reason)
		}
	}
}
