package faults

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sealift.dev/sealift/internal/workload"
)

// nodeGrace is how long a member takes to see that a node is silent.
const nodeGrace = 10 * time.Second

type node struct {
	name string
	gpus int
	// resident GPUs are someone else's throughout, and intruding ones for a while.
	resident, intruding int
	// silent says that its kubelet is cut off from the member, while its processes go on. ready is what the member thinks.
	silent, ready bool
}

// nodeState is what a member's API server shows of a node.
type nodeState struct {
	name  string
	gpus  int
	ready bool
	since time.Time
}

type process int

const (
	unstarted process = iota
	running
	completed
	crashed
	killed
)

type pod struct {
	// api is its latest version, and gone says that the API server no longer has it.
	api  *corev1.Pod
	gone bool
	node *node
	// process is the truth, which api follows while the node is heard from.
	process  process
	stopping bool
}

func (p *pod) takesRoom() bool { return p.node != nil && !p.gone && !workload.Ended(p.api) }

func (r *run) running() bool {
	return slices.ContainsFunc(r.pods, func(p *pod) bool { return p.process == running })
}

func (r *run) all(state process) bool {
	return !slices.ContainsFunc(r.pods, func(p *pod) bool { return p.process != state })
}

// tend is a kubelet's look at a pod.
func (r *run) tend(p *pod) {
	w := r.m.w
	switch leaving := p.gone || p.api.DeletionTimestamp != nil; {
	case p.node == nil || p.node.silent:
	case leaving && p.process == running:
		r.stop(p)
	case p.gone:
	case leaving:
		r.remove(p)
	case p.process == unstarted:
		p.process = running
		r.change(p, "runs", func(api *corev1.Pod) {
			api.Status.Phase, api.Status.Conditions = corev1.PodRunning, []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		})
		if r.all(running) {
			r.atWork = true
			w.after(r.job.runFor, r.complete)
		}
	case p.process != running && !workload.Ended(p.api):
		r.showExit(p)
	}
}

// stop ends a process after its grace.
func (r *run) stop(p *pod) {
	if w := r.m.w; !p.stopping {
		p.stopping = true
		w.after(w.between(time.Millisecond, pick(w.dice, time.Second, 15*time.Second)), func() {
			if p.process == running {
				p.process = killed
			}
			r.sync()
		})
	}
}

func (r *run) showExit(p *pod) {
	phase, code := corev1.PodFailed, int32(1)
	if p.process == completed {
		phase, code = corev1.PodSucceeded, 0
	}
	r.change(p, "has "+string(phase), func(api *corev1.Pod) {
		end := &corev1.ContainerStateTerminated{ExitCode: code, Reason: "Exited", FinishedAt: metav1.NewTime(r.m.w.stamp())}
		api.Status.Phase, api.Status.ContainerStatuses = phase, []corev1.ContainerStatus{{Name: "main", State: corev1.ContainerState{Terminated: end}}}
	})
}

// complete ends the ranks together, if all have lasted.
func (r *run) complete() {
	if r.all(running) {
		for _, p := range r.pods {
			p.process = completed
		}
		r.sync()
	}
}

// strike crashes or evicts one pod.
func (r *run) strike(fault event) {
	p := pick(r.m.w.dice, r.pods...)
	if p.process != running || p.stopping || p.gone {
		return
	}
	if r.m.w.note(fault, p.api.Name); fault == podCrashed {
		p.process = crashed
		r.sync()
	} else {
		r.disrupt(p)
		r.stop(p)
	}
}

// disrupt marks a pod that the member takes away. One that has no node fails at once.
func (r *run) disrupt(p *pod) {
	if p.gone || p.process >= completed {
		return
	}
	r.change(p, "is disrupted", func(api *corev1.Pod) {
		api.Status.Conditions = []corev1.PodCondition{{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: corev1.PodReasonTerminationByKubelet}}
		if p.node == nil {
			api.Status.Phase = corev1.PodFailed
		}
	})
}

func (m *member) showNode(n *node) {
	m.nodeFeed.publish(n.name, nodeState{n.name, n.gpus, n.ready, m.w.stamp()}, false)
}

func (m *member) silence(n *node, lasts time.Duration) {
	if n.silent {
		return
	}
	m.w.note(nodeSilenced, n.name)
	if n.silent = true; lasts > nodeGrace {
		m.w.after(nodeGrace, func() {
			m.w.tell("node %s is not ready", n.name)
			n.ready = false
			m.showNode(n)
		})
	}
	m.w.after(lasts, func() {
		m.w.tell("node %s is heard from again", n.name)
		if n.silent = false; !n.ready {
			n.ready = true
			m.showNode(n)
		}
		for _, r := range m.runs {
			r.syncSoon()
		}
		m.scheduleSoon()
	})
}
