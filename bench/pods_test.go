package bench

import (
	"context"
	"sync"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"

	"sealift.dev/sealift/internal/informer"
	"sealift.dev/sealift/test/testfleet"
)

// passage is when one job's pods were seen to pass each point, on their member.
type passage struct {
	pods, gpus            int
	submitted             time.Time
	bound, started, ended point
}

// point holds the times of the first and the last pod to pass it.
type point struct {
	first, last time.Time
	passed      sets.Set[types.UID]
}

// pass reports whether the pod is new here.
func (p *point) pass(pod *corev1.Pod) bool {
	if p.passed.Has(pod.UID) {
		return false
	}
	if p.last = time.Now(); p.passed == nil {
		p.first, p.passed = p.last, sets.New[types.UID]()
	}
	p.passed.Insert(pod.UID)
	return true
}

// podWatch follows a scenario's pods on the members, and reads nothing of Sealift's.
type podWatch struct {
	stop context.CancelFunc
	done chan struct{}

	mu   sync.Mutex
	jobs map[string]*passage
	// left counts the jobs that have pods yet to succeed.
	left int
}

func watchPods(b *testing.B, f *testfleet.Fleet, jobs []*batchv1.Job) *podWatch {
	ctx, stop := context.WithCancel(b.Context())
	w := &podWatch{stop: stop, done: make(chan struct{}), jobs: map[string]*passage{}, left: len(jobs)}
	for _, job := range jobs {
		each := job.Spec.Template.Spec.Containers[0].Resources.Limits["nvidia.com/gpu"]
		w.jobs[job.Name] = &passage{pods: int(*job.Spec.Parallelism), gpus: int(*job.Spec.Parallelism) * int(each.Value())}
	}
	for _, member := range members {
		source := informers.NewSharedInformerFactory(kubernetes.NewForConfigOrDie(f.Config(b, member)), 0).Core().V1().Pods().Informer()
		go source.RunWithContext(ctx)
		testfleet.Check(b, informer.Follow(ctx, source, w.see))
	}
	return w
}

func (w *podWatch) submitting(job string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.jobs[job].submitted = time.Now()
}

func (w *podWatch) see(pod *corev1.Pod, _ bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	job := w.jobs[pod.Labels[batchv1.JobNameLabel]]
	if job == nil || pod.Spec.NodeName == "" {
		return
	}
	if job.bound.pass(pod); pod.Status.Phase != corev1.PodPending {
		job.started.pass(pod)
	}
	if pod.Status.Phase == corev1.PodSucceeded && job.ended.pass(pod) && len(job.ended.passed) == job.pods {
		if w.left--; w.left == 0 {
			close(w.done)
		}
	}
}

// await returns once every pod has succeeded. A job that needed a second attempt spoils the run.
func (w *podWatch) await(b *testing.B) map[string]*passage {
	defer w.stop()
	select {
	case <-w.done:
	case <-time.After(testfleet.Patience):
		b.Fatal("gave up waiting for the pods")
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for name, job := range w.jobs {
		if len(job.bound.passed) != job.pods {
			b.Fatalf("%s has had %d pods bound, and needs %d", name, len(job.bound.passed), job.pods)
		}
	}
	jobs := w.jobs
	w.jobs = nil
	return jobs
}
