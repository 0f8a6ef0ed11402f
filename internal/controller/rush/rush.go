// Package rush lets the writes that start jobs go ahead of those that only report on them. While a namespace's starts
// crowd each other, good news of its jobs is put off, and so several reports of one job become one. No other namespace waits.
package rush

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

const (
	// crowd is how many of a namespace's starts must be under way at once to make a rush.
	crowd = 4
	// lull is how long after the last crowd a rush ends.
	lull = time.Second
	// longest is how long a report can be put off.
	longest = 15 * time.Second
)

// Tracker knows the rushes and the reports that wait for them. Its zero value is ready.
type Tracker struct {
	mu       sync.Mutex
	starting map[string]int
	// rushes hold the timers that end them, by namespace.
	rushes  map[string]*time.Timer
	reports map[types.NamespacedName]*report // by Work
	// roomWanted says that some gang waits.
	roomWanted bool
}

// News is what a Work has to report.
type News struct {
	// Namespace is the job's.
	Namespace string
	FreesRoom bool
	// Wake is called once a report that was put off is Due. It must not block.
	Wake func()
}

type report struct {
	News

	timeout *time.Timer
	due     bool
}

// Starting counts a step towards the start of a job until done is called.
func (t *Tracker) Starting(namespace string) (done func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.starting == nil {
		t.starting, t.rushes, t.reports = map[string]int{}, map[string]*time.Timer{}, map[types.NamespacedName]*report{}
	}
	// Only a new step prolongs a rush, so steps that hang on a member do not.
	switch t.starting[namespace]++; {
	case t.starting[namespace] < crowd:
	case t.rushes[namespace] == nil:
		t.rushes[namespace] = time.AfterFunc(lull, func() { t.end(namespace) })
	default:
		t.rushes[namespace].Reset(lull)
	}
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.starting[namespace]--; t.starting[namespace] == 0 {
			delete(t.starting, namespace)
		}
	}
}

func (t *Tracker) end(namespace string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.rushes, namespace)
	for _, r := range t.reports {
		if r.Namespace == namespace {
			r.fallDue()
		}
	}
}

func (r *report) fallDue() {
	if !r.due {
		r.due = true
		r.Wake()
	}
}

// WantRoom says whether any gang waits. While one does, news that frees room is a step towards a start, and is not put off.
func (t *Tracker) WantRoom(wanted bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if wanted && !t.roomWanted {
		for _, r := range t.reports {
			if r.FreesRoom {
				r.fallDue()
			}
		}
	}
	t.roomWanted = wanted
}

// PutOff reports whether a Work's news is to wait.
func (t *Tracker) PutOff(work types.NamespacedName, news News) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	r := t.reports[work]
	switch {
	case news.FreesRoom && t.roomWanted, r == nil && t.rushes[news.Namespace] == nil:
		return false
	case r == nil:
		r = &report{timeout: time.AfterFunc(longest, func() { t.Hurry(work) })}
		t.reports[work] = r
	}
	r.News = news
	return !r.due
}

// Hurry makes a Work's report due. It reports whether there is one that has been put off and is not stored yet.
func (t *Tracker) Hurry(work types.NamespacedName) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	r := t.reports[work]
	if r != nil {
		r.fallDue()
	}
	return r != nil
}

// Due reports whether a Work has a report that has waited long enough.
func (t *Tracker) Due(work types.NamespacedName) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.reports[work] != nil && t.reports[work].due
}

// Forget is called once a Work's report is stored, or the Work has gone.
func (t *Tracker) Forget(work types.NamespacedName) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if r := t.reports[work]; r != nil {
		r.timeout.Stop()
		delete(t.reports, work)
	}
}
