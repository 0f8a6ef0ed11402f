package faults

import (
	"time"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/binding"
)

// hub is one process, from its election to its death. All that it knows dies with it.
type hub struct {
	line

	w       *world
	leading time.Time
	// takeover is the store's version at the election.
	takeover int

	wrappers cache[*workloadv1beta2.AppWrapper]
	bindings cache[*binding.Gang]
	works    cache[*work]
	clusters cache[*sealiftv1alpha1.MemberCluster]

	wrapperQueue, bindingQueue, workQueue, clusterQueue *workQueue

	contacts []*contact
	placer   *placer
	memos    map[string]*memo
	// phasesDue has the wrappers whose first phase is put off.
	phasesDue map[string]time.Time
	// unanswered has the writes that have timed out, and until when each may land.
	unanswered map[string]time.Time
}

func (w *world) startHub() {
	w.tell("a hub takes the lead")
	h := &hub{w: w, leading: w.now(), takeover: w.version, memos: map[string]*memo{}, phasesDue: map[string]time.Time{}, unanswered: map[string]time.Time{}}
	w.hub = h
	h.wrapperQueue, h.bindingQueue = h.newQueue((*task).reconcileWrapper), h.newQueue((*task).reconcileBinding)
	h.workQueue, h.clusterQueue = h.newQueue((*task).reconcileWork), h.newQueue((*task).reconcileCluster)
	for _, m := range w.members {
		c := &contact{member: m}
		h.contacts = append(h.contacts, c)
		h.dial(c)
	}
	h.wrappers = watchTable(h, w.wrappers, func(_, o *workloadv1beta2.AppWrapper, _ bool) { h.wrapperQueue.add(o.Name) })
	h.bindings = watchTable(h, w.bindings, func(_, b *binding.Gang, _ bool) {
		h.wrapperQueue.add(b.Spec.Resource.Name)
		h.bindingQueue.add(b.Spec.Resource.Name)
	})
	h.works = watchTable(h, w.works, func(old, o *work, gone bool) {
		if old == nil || gone || !old.DeletionTimestamp.Equal(o.DeletionTimestamp) || binding.Stale(old) != binding.Stale(o) {
			h.wrapperQueue.add(o.job.name)
		}
		h.bindingQueue.add(o.job.name)
		h.workQueue.add(o.key)
	})
	h.clusters = watchTable(h, w.clusters, func(_, o *sealiftv1alpha1.MemberCluster, _ bool) { h.healthChanged(o.Name) })
	h.startPlacer()
}

// watchTable may start behind, as a standby's cache does.
func watchTable[T object](h *hub, t *table[T], see func(old, next T, gone bool)) cache[T] {
	var behind time.Duration
	if h.w.strikes(staleTakeover, t.kind) {
		behind = min(h.w.between(0, longestLag), h.w.elapsed)
	}
	return cache[T]{t.follow(&h.line, behind, see), t}
}

func (h *hub) die() {
	h.closed = true
	for _, c := range h.contacts {
		if c.link != nil {
			c.link.closed = true
		}
	}
	h.w.after(h.w.between(100*time.Millisecond, pick(h.w.dice, 2*time.Second, 20*time.Second)), h.w.startHub)
}

// after is a timer of this process.
func (h *hub) after(wait time.Duration, take func()) {
	h.w.after(wait, func() {
		if !h.closed {
			take()
		}
	})
}

// workQueue reconciles each key once at a time, and again after an error.
type workQueue struct {
	h         *hub
	reconcile func(t *task, key string) error
	keys      map[string]*queued
}

type queued struct {
	waiting, busy bool
	failures      int
	// alarm is the earliest time at which it is to be added; zero for none.
	alarm time.Time
}

func (h *hub) newQueue(reconcile func(*task, string) error) *workQueue {
	return &workQueue{h: h, reconcile: reconcile, keys: map[string]*queued{}}
}

func (q *workQueue) entry(key string) *queued {
	if q.keys[key] == nil {
		q.keys[key] = &queued{}
	}
	return q.keys[key]
}

func (q *workQueue) add(key string) {
	if e := q.entry(key); !e.waiting {
		if e.waiting = true; !e.busy {
			q.work(key, e)
		}
	}
}

func (q *workQueue) work(key string, e *queued) {
	q.h.after(q.h.w.moment(), func() {
		e.waiting, e.busy = false, true
		q.h.w.tasks.start(q.h, func(t *task) {
			if err := q.reconcile(t, key); err == nil {
				e.failures = 0
			} else {
				e.failures++
				q.addAt(key, t.w.now().Add(10*time.Millisecond<<min(e.failures, 10)))
			}
			if e.busy = false; e.waiting {
				q.work(key, e)
			}
		})
	})
}

// addAt takes a zero time for never.
func (q *workQueue) addAt(key string, when time.Time) {
	e := q.entry(key)
	if when.IsZero() || (!e.alarm.IsZero() && !when.Before(e.alarm)) {
		return
	}
	e.alarm = when
	q.h.after(when.Sub(q.h.w.now()), func() {
		if e.alarm.Equal(when) {
			e.alarm = time.Time{}
			q.add(key)
		}
	})
}
