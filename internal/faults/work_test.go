package faults

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha1 "sealift.dev/sealift/api/work/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/lifecycle"
	"sealift.dev/sealift/internal/workload"
)

// gather is how long a report with nothing decisive in it waits for more.
const gather = 700 * time.Millisecond

// work is a Work with its one manifest and its status in plain form.
type work struct {
	*workv1alpha1.Work

	key, id, member string
	job             *job
	attempt         int32
	plan            []sealiftv1alpha1.NodeShare

	report *sealiftv1alpha1.ObjectReport
	// encoded is the report as a binding holds it, and reported is when it was made.
	encoded  *runtime.RawExtension
	reported time.Duration
}

func workKey(b *binding.Gang) string {
	return b.Member() + "/" + b.Spec.Resource.Name + "." + strconv.Itoa(int(b.Attempt))
}

// memo is what a hub remembers of a Work between looks.
type memo struct {
	genuine   types.UID
	asked     bool
	heldUntil time.Time
	// unstored is a report that is put off until due.
	unstored *sealiftv1alpha1.ObjectReport
	due      time.Time
}

func (t *task) reconcileWork(key string) error {
	o := t.works.read(key)
	if o == nil {
		delete(t.memos, key)
		return nil
	}
	m := cmp.Or(t.memos[key], &memo{})
	t.memos[key] = m
	switch genuine, err := t.genuine(o, m); {
	case err != nil:
		return err
	case !genuine:
		if o, err = t.works.setFinalizers(t, key, o); err != nil {
			return ignoreStale(err)
		}
		return t.works.delete(t, key, o)
	}
	if m.unstored != nil && !t.w.now().Before(m.due) {
		return ignoreStale(t.storeReport(o, m, m.unstored))
	}
	if m.unstored != nil {
		t.workQueue.addAt(key, m.due)
	}
	l, step := t.contact(o.member).link, t.follow
	if o.DeletionTimestamp != nil {
		step = t.remove
	}
	if l == nil {
		return nil
	}
	if err := ignoreStale(step(l, o, m)); !l.closed {
		return err
	}
	return nil
}

func (t *task) genuine(o *work, m *memo) (bool, error) {
	if m.genuine == o.UID || binding.Stale(o) {
		return true, nil
	}
	owner, err := t.owner(o)
	if owner != nil {
		m.genuine = o.UID
	}
	return owner != nil, err
}

func (t *task) owner(o *work) (b *binding.Gang, err error) {
	if b = t.bindings.get(o.job.name); b == nil || !binding.MadeFor(o, b) {
		b, err = t.bindings.live(t, o.job.name)
	}
	if b != nil && !binding.MadeFor(o, b) {
		b = nil
	}
	return b, err
}

func (t *task) current(o *work, m *memo) (bool, error) {
	if owner, err := t.owner(o); owner == nil || owner.DeletionTimestamp != nil || owner.HasEnded(o.attempt) {
		return false, err
	}
	first := !m.asked
	if m.asked = true; first && version(o) > t.takeover {
		return true, nil
	}
	live, err := t.works.live(t, o.key)
	return live == o, err
}

// follow creates a Work's Job unless its report shows it as created, and reports on it.
func (t *task) follow(l *link, o *work, m *memo) (err error) {
	report := *cmp.Or(m.unstored, o.report, &sealiftv1alpha1.ObjectReport{Kind: "Job", Name: o.job.name})
	if report.UID == "" {
		if current, err := t.current(o, m); !current || !t.triedAll() || report.State == sealiftv1alpha1.ObjectRejected {
			return err
		}
		err = t.create(l, o, &report)
	}
	if report.UID != "" {
		state, err := t.findJob(l, o)
		if err != nil {
			return err
		}
		report = t.observeJob(l, o, state, report)
	}
	switch now := t.w.now(); {
	case reflect.DeepEqual(&report, cmp.Or(m.unstored, o.report)):
		m.heldUntil = time.Time{}
	case o.report != nil && decisive(o.report) == decisive(&report) && (m.heldUntil.IsZero() || now.Before(m.heldUntil)):
		m.heldUntil = cmp.Or(m.heldUntil, now.Add(gather))
		t.workQueue.addAt(o.key, m.heldUntil)
	case t.w.rushed && o.job.mode != sealiftv1alpha1.FailoverExclusive && goesWell(o.report) && goesWell(&report):
		if m.heldUntil = (time.Time{}); m.unstored == nil {
			t.w.note(reportPutOff, o.key)
			m.due = now.Add(t.w.between(0, 20*time.Second))
		}
		m.unstored = &report
		t.workQueue.addAt(o.key, m.due)
	default:
		m.heldUntil = time.Time{}
		return errors.Join(t.storeReport(o, m, &report), err)
	}
	return err
}

// gist is the part of a report that is stored at once.
type gist struct {
	uid                    types.UID
	state                  sealiftv1alpha1.ObjectState
	ready, failure, struck bool
	lingering              bool
}

func decisive(r *sealiftv1alpha1.ObjectReport) gist {
	return gist{r.UID, r.State, r.Stage == sealiftv1alpha1.StageReady, r.Failure != nil, r.Disruption != nil, r.Live && r.State != sealiftv1alpha1.ObjectActive}
}

func goesWell(r *sealiftv1alpha1.ObjectReport) bool {
	return r == nil || ((r.State == sealiftv1alpha1.ObjectActive || r.State == sealiftv1alpha1.ObjectSucceeded) && !r.FailedPods && cmp.Or(r.Failure, r.Disruption, r.Refusal) == nil)
}

// hurry has a report that was put off stored now, and reports whether there is one.
func (h *hub) hurry(key string) bool {
	m := h.memos[key]
	if m == nil || m.unstored == nil {
		return false
	}
	m.due = h.w.now()
	h.workQueue.add(key)
	return true
}

func (t *task) storeReport(o *work, m *memo, report *sealiftv1alpha1.ObjectReport) error {
	w, made := t.w, t.w.elapsed
	encoded := binding.Raw(sealiftv1alpha1.Report{Attempt: o.attempt, Objects: []sealiftv1alpha1.ObjectReport{*report}})
	_, err := t.works.update(t, o.key, anyVersion, func(next *work) {
		if next.reported > made && !reflect.DeepEqual(next.report, report) {
			w.note(reorderedWrite, o.key)
		}
		next.report, next.encoded, next.reported = report, encoded, made
	})
	if err == nil {
		m.unstored = nil
	}
	w.provoke(o.job, o.member)
	return err
}

// create makes the Job, or adopts the one that an earlier, unrecorded call made.
func (t *task) create(l *link, o *work, report *sealiftv1alpha1.ObjectReport) error {
	err := t.sendTo(l, func() error { return l.member.createJob(o) })
	if errors.Is(err, errExists) {
		switch err = t.reach(l); {
		case err != nil:
		case l.member.holder(o.job) == nil:
			err = errNotFound
		case l.member.holder(o.job).id != o.id:
			report.State, report.Message = sealiftv1alpha1.ObjectRejected, "another attempt has a Job of that name"
			return nil
		default:
			t.w.note(adopted, o.key)
		}
	}
	if err != nil {
		report.State, report.Message = sealiftv1alpha1.ObjectPending, err.Error()
		return errTimeout
	}
	report.UID, report.State, report.Message = types.UID(o.id), sealiftv1alpha1.ObjectActive, ""
	return nil
}

// findJob asks the member before it says that a Job has gone. The pods are always the cache's.
func (t *task) findJob(l *link, o *work) (jobState, error) {
	state := *cmp.Or(l.jobs.get(o.id), &jobState{deleted: true})
	if !state.deleted {
		return state, nil
	}
	err := t.reach(l)
	if live := l.member.jobFeed.get(o.id); live != nil {
		state.deleted = live.deleted
	}
	return state, err
}

func (t *task) observeJob(l *link, o *work, state jobState, prior sealiftv1alpha1.ObjectReport) sealiftv1alpha1.ObjectReport {
	object := &unstructured.Unstructured{Object: map[string]any{}}
	if object.SetUID(prior.UID); state.ending != "" {
		object.Object["status"] = map[string]any{"conditions": []any{map[string]any{"type": string(state.ending), "status": "True"}}}
	}
	report := workload.Observe(o.job.manifest, object, state.pods)
	if prior.State != sealiftv1alpha1.ObjectActive {
		report.State, report.Message = prior.State, prior.Message
	} else if state.deleted && report.State == sealiftv1alpha1.ObjectActive {
		report.State = sealiftv1alpha1.ObjectMissing
	}
	for _, p := range state.pods {
		failure, _ := workload.FailureOf(p)
		report.Failure, report.Disruption = cmp.Or(report.Failure, failure), cmp.Or(report.Disruption, workload.DisruptionOf(p))
		if report.Disruption == nil && !workload.Ended(p) && l.lost(p) {
			report.Disruption = &sealiftv1alpha1.Fault{Reason: workloadv1beta2.ReasonNodeLost, Pod: p.Name, Node: p.Spec.NodeName}
		}
	}
	for _, fault := range []*sealiftv1alpha1.Fault{report.Failure, report.Disruption, report.Refusal} {
		if fault != nil {
			fault.Seen = metav1.NewTime(t.w.stamp())
		}
	}
	if report.Refusal != nil && prior.Refusal != nil {
		report.Refusal.Seen = prior.Refusal.Seen
	}
	report.Failure, report.Disruption = cmp.Or(prior.Failure, report.Failure), cmp.Or(prior.Disruption, report.Disruption)
	return report
}

func (l *link) lost(p *corev1.Pod) bool {
	return p.Spec.NodeName != "" && !l.nodes.get(p.Spec.NodeName).ready
}

// remove deletes a Work's Job, and lets the Work go once the member itself says that its pods have.
func (t *task) remove(l *link, o *work, _ *memo) error {
	state, err := t.findJob(l, o)
	if err == nil && !state.deleted {
		t.workQueue.addAt(o.key, t.w.now().Add(max(t.w.now().Sub(o.DeletionTimestamp.Time)/10, time.Second)))
		err = t.sendTo(l, func() error {
			if r := l.member.holder(o.job); r != nil && r.id == o.id {
				r.deleteJob()
			}
			return nil
		})
	}
	if err = cmp.Or(err, t.sweep(l, o, state.pods)); err != nil || !state.deleted || len(state.pods) > 0 {
		return err
	}
	if err := t.reach(l); err != nil {
		return err
	}
	if l.member.jobFeed.get(o.id) != nil {
		t.workQueue.addAt(o.key, t.w.now().Add(time.Second))
		return nil
	}
	_, err = t.works.setFinalizers(t, o.key, o)
	return err
}

// sweep deletes by force the pods that are overdue or on a lost node; those of an Exclusive job, only after a fence.
func (t *task) sweep(l *link, o *work, pods []*corev1.Pod) error {
	deadline := o.DeletionTimestamp.Add(lifecycle.ReadSettings(o.job.wrapper.Annotations).ForceAfter)
	for _, api := range pods {
		force := l.lost(api)
		if fence := t.clusters.get(o.member).Spec.FencedAt; o.job.mode == sealiftv1alpha1.FailoverExclusive {
			force = force && fence != nil && !fence.Time.Before(l.nodes.get(api.Spec.NodeName).since)
		} else if force = force || !t.w.now().Before(deadline); !force {
			t.workQueue.addAt(o.key, deadline)
		}
		if force {
			if err := t.sendTo(l, func() error { l.member.force(o.id, api.UID); return nil }); err != nil {
				return err
			}
		}
	}
	return nil
}

// force takes a pod out of the API server, whether or not it still runs.
func (m *member) force(id string, uid types.UID) {
	for _, r := range m.runs {
		if at := slices.IndexFunc(r.pods, func(p *pod) bool { return p.api.UID == uid && !p.gone }); r.id == id && at >= 0 {
			m.w.note(forcedOut, string(uid))
			r.remove(r.pods[at])
		}
	}
}
