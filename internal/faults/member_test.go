package faults

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	"sealift.dev/sealift/internal/workload"
)

// member is a cluster: its API server, Job controller and scheduler. It knows nothing of the hub.
type member struct {
	w     *world
	name  string
	nodes []*node
	// podGroups says that its scheduler binds a gang whole, or not at all.
	podGroups bool
	cut       bool
	// runs are those of which its API server or its nodes still have something.
	runs       []*run
	scheduling bool

	nodeFeed feed[nodeState]
	podFeed  feed[*corev1.Pod]
	jobFeed  feed[*jobState]
}

// run is the Job of one attempt, and the truth about its pods.
type run struct {
	m       *member
	job     *job
	id      string
	attempt int32
	plan    []sealiftv1alpha1.NodeShare
	pods    []*pod
	// ending is the type of the Job's last condition.
	ending  batchv1.JobConditionType
	deleted bool
	// atWork says that all its pods have been running at once, strayed that a node has got more than its share.
	atWork, strayed, syncing bool
}

// jobState is what a member's API server shows of a run.
type jobState struct {
	id      string
	ending  batchv1.JobConditionType
	deleted bool
	pods    []*corev1.Pod
}

func (w *world) addMember(name string) {
	m := &member{w: w, name: name, podGroups: w.chance(0.5)}
	m.nodeFeed, m.podFeed, m.jobFeed = feed[nodeState]{w: w, kind: "node"}, feed[*corev1.Pod]{w: w, kind: "pod"}, feed[*jobState]{w: w, kind: "Job"}
	for i := range pick(w.dice, 1, 1, 2, 2, 3) {
		n := &node{name: name + "-" + strconv.Itoa(i), gpus: pick(w.dice, 4, 8, 8), resident: pick(w.dice, 0, 0, 0, 0, 2), ready: true}
		m.nodes = append(m.nodes, n)
		if m.showNode(n); n.resident > 0 {
			m.podFeed.publish(n.name, newPod(n.name, n.name, n.resident), false)
		}
		w.tell("node %s has %d GPUs, and others use %d; PodGroups: %t", n.name, n.gpus, n.resident, m.podGroups)
	}
	w.members = append(w.members, m)
	_ = w.clusters.create(name, &sealiftv1alpha1.MemberCluster{ObjectMeta: metav1.ObjectMeta{Name: name}}) // Its name is its own.
}

func newPod(name, node string, count int) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name, UID: types.UID(name)},
		Spec: corev1.PodSpec{
			NodeName: node, RestartPolicy: corev1.RestartPolicyNever,
			Containers: []corev1.Container{{Name: "main", Resources: corev1.ResourceRequirements{Requests: gpus(count)}}},
		},
		Status: corev1.PodStatus{Phase: corev1.PodPending},
	}
}

// holder is the run whose Job has a job's name. Every attempt's has the same.
func (m *member) holder(j *job) *run {
	if at := slices.IndexFunc(m.runs, func(r *run) bool { return r.job == j && !r.deleted }); at >= 0 {
		return m.runs[at]
	}
	return nil
}

func (m *member) createJob(o *work) error {
	if m.holder(o.job) != nil {
		return errExists
	}
	r := &run{m: m, job: o.job, id: o.id, attempt: o.attempt, plan: o.plan}
	m.w.tell("%s creates %s", m.name, r)
	m.w.checkStart(r)
	m.runs, o.job.runs = append(m.runs, r), append(o.job.runs, r)
	for i := range o.job.pods {
		api := newPod(fmt.Sprint(r, "-", i), "", o.job.gpus)
		api.Labels = map[string]string{workv1alpha2.WorkPermanentIDLabel: o.id, batchv1.JobCompletionIndexAnnotation: strconv.Itoa(i)}
		r.pods = append(r.pods, &pod{api: api})
	}
	r.show()
	m.scheduleSoon()
	return nil
}

func (r *run) String() string { return r.job.name + "." + strconv.Itoa(int(r.attempt)) }

func (r *run) state() *jobState {
	state := &jobState{id: r.id, ending: r.ending, deleted: r.deleted}
	for _, p := range r.pods {
		if !p.gone {
			state.pods = append(state.pods, p.api)
		}
	}
	return state
}

func (r *run) show() {
	state := r.state()
	r.m.jobFeed.publish(r.id, state, r.deleted && len(state.pods) == 0)
}

// change stores a new version of a pod.
func (r *run) change(p *pod, what string, edit func(*corev1.Pod)) {
	p.api = new(*p.api)
	if edit(p.api); r.m.w.trace != nil {
		r.m.w.tell("pod %s on %q %s", p.api.Name, p.api.Spec.NodeName, what)
	}
	r.m.podFeed.publish(p.api.Name, p.api, p.gone)
	if r.show(); !p.takesRoom() {
		r.m.scheduleSoon()
	}
	r.syncSoon()
}

func (r *run) remove(p *pod) {
	p.gone = true
	r.change(p, "has gone", func(*corev1.Pod) {})
}

func (r *run) deleteJob() {
	r.deleted = true
	r.m.w.tell("%s deletes %s", r.m.name, r)
	r.show()
	r.syncSoon()
}

func (r *run) syncSoon() {
	if w := r.m.w; !r.syncing {
		r.syncing = true
		w.after(w.between(time.Millisecond, time.Second), func() {
			r.syncing = false
			r.sync()
		})
	}
}

// sync is a look at a run by the Job controller, the garbage collector and the kubelets. The Job fails with its first pod.
func (r *run) sync() {
	succeeded, lost := 0, false
	for _, p := range r.pods {
		if r.tend(p); p.api.Status.Phase == corev1.PodSucceeded {
			succeeded++
		}
		lost = lost || p.api.Status.Phase == corev1.PodFailed
	}
	if r.ending == "" && !r.deleted && (lost || succeeded == len(r.pods)) {
		if r.ending = batchv1.JobComplete; lost {
			r.ending = batchv1.JobFailed
		}
		r.show()
	}
	for _, p := range r.pods {
		switch ended := workload.Ended(p.api); {
		case p.gone || (!r.deleted && (ended || r.ending != batchv1.JobFailed)):
		case ended || p.node == nil:
			r.remove(p)
		case p.api.DeletionTimestamp == nil:
			r.change(p, "is deleted", func(api *corev1.Pod) { api.DeletionTimestamp = new(metav1.NewTime(r.m.w.stamp())) })
		}
	}
	if r.deleted && !slices.ContainsFunc(r.pods, func(p *pod) bool { return !p.gone || p.process == running }) {
		r.m.runs = slices.DeleteFunc(slices.Clone(r.m.runs), func(other *run) bool { return other == r })
	}
}

func (m *member) scheduleSoon() {
	if !m.scheduling {
		m.scheduling = true
		m.w.after(m.w.between(time.Millisecond, pick(m.w.dice, 50*time.Millisecond, 2*time.Second)), func() {
			m.scheduling = false
			for _, at := range m.w.Perm(len(m.runs)) {
				if m.runs[at].schedule() {
					m.scheduleSoon()
					return
				}
			}
		})
	}
}

func (m *member) free(n *node) int {
	free := n.gpus - n.resident - n.intruding
	for _, r := range m.runs {
		free -= r.job.gpus * r.podsOn(n.name)
	}
	return free
}

func (r *run) podsOn(node string) (count int) {
	for _, p := range r.pods {
		if p.takesRoom() && p.node.name == node {
			count++
		}
	}
	return count
}

func share(plan []sealiftv1alpha1.NodeShare, node string) int {
	if at := slices.IndexFunc(plan, func(s sealiftv1alpha1.NodeShare) bool { return s.Node == node }); at >= 0 {
		return int(plan[at].Pods)
	}
	return 0
}

// schedule binds a pod, or a whole PodGroup, and reports whether it did. It obeys the
// steering that workload.Render writes: any planned node will do, and the last is used last.
func (r *run) schedule() bool {
	unbound := slices.DeleteFunc(slices.Clone(r.pods), func(p *pod) bool { return p.node != nil || p.gone || workload.Ended(p.api) })
	if len(unbound) == 0 {
		return false
	}
	var slots []*node
	for i, share := range r.plan {
		if i == len(r.plan)-1 {
			r.m.w.Shuffle(len(slots), func(a, b int) { slots[a], slots[b] = slots[b], slots[a] })
		}
		if n := r.m.node(share.Node); n.ready {
			slots = append(slots, slices.Repeat([]*node{n}, max(r.m.free(n)/r.job.gpus, 0))...)
		}
	}
	if !r.m.podGroups && len(slots) > 0 {
		unbound = unbound[:1]
	}
	if len(slots) < len(unbound) {
		r.refuse(unbound)
		return false
	}
	for i, p := range unbound {
		p.node = slots[i]
		r.change(p, "is bound", func(api *corev1.Pod) { api.Spec.NodeName, api.Status.Conditions = p.node.name, nil })
		if r.podsOn(p.node.name) > share(r.plan, p.node.name) {
			r.strayed = true
			r.m.w.note(strayed, p.api.Name)
			r.m.w.checkStray(r, p.node)
		}
	}
	return true
}

func (r *run) refuse(unbound []*pod) {
	if p := unbound[0]; len(p.api.Status.Conditions) == 0 {
		if len(unbound) < len(r.pods) {
			r.m.w.note(partlyBound, r.job.name)
		}
		r.change(p, "is unschedulable", func(api *corev1.Pod) {
			api.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable}}
		})
	}
}

func (m *member) node(name string) *node {
	return m.nodes[slices.IndexFunc(m.nodes, func(n *node) bool { return n.name == name })]
}

// intrude gives a node's free GPUs to a pod that did not come through the hub.
func (m *member) intrude(n *node, lasts time.Duration) {
	count := m.free(n)
	if count <= 0 || n.intruding > 0 {
		return
	}
	m.w.note(roomTaken, n.name)
	intruder := newPod("intruder-"+n.name, n.name, count)
	n.intruding = count
	m.podFeed.publish(intruder.Name, intruder, false)
	m.w.after(lasts, func() {
		m.w.tell("pod %s has gone", intruder.Name)
		n.intruding = 0
		m.podFeed.publish(intruder.Name, intruder, true)
		m.scheduleSoon()
	})
}
