// Package rush lets the writes that start jobs go ahead of those that only report on them. While a namespace's starts
// crowd each other, good news of its jobs is put off, and so several reports of one job become one. No other namespace waits.
package rush

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

const (
	// crowd is how many of a namespace's starts must be under way at once to make a rush.
	crowd = 4
	// largeFrom is how many reports a rush must have put off before the first phases of its jobs wait too.
	largeFrom = 20
	// lull is how long a rush lasts after its last crowd, or the last start of a crowd's pods.
	lull = time.Second
	// perReport adds to it for each report that waits, since the members take a while to start what they were sent.
	perReport = 10 * time.Millisecond
	// longestLull bounds their sum.
	longestLull = 5 * time.Second
	// headStart is how long the news that a gang has been sent waits with no rush, so that its pods start first.
	headStart = 200 * time.Millisecond
	// longest is how long a report can be put off.
	longest = time.Minute
)

// Tracker knows the rushes and the reports that wait for them.
type Tracker struct {
	mu       sync.Mutex
	starting map[string]int
	rushes   map[string]*rush                 // by namespace
	reports  map[types.NamespacedName]*report // by Work, or by wrapper
	// roomWanted says that some gang waits.
	roomWanted bool
}

// New returns a tracker that knows of no rush.
func New() *Tracker {
	return &Tracker{starting: map[string]int{}, rushes: map[string]*rush{}, reports: map[types.NamespacedName]*report{}}
}

type rush struct {
	end  *time.Timer
	over chan struct{}
	// reports counts those that it has put off, and crowded those from before its last crowd.
	reports, crowded int
}

func (r *rush) large() bool { return r != nil && r.reports >= largeFrom }

// prolong does nothing to one that is ending already.
func (r *rush) prolong() {
	if r.end.Stop() {
		r.end.Reset(min(lull+time.Duration(r.reports)*perReport, longestLull))
	}
}

// News is what a Work or a wrapper has to report.
type News struct {
	// Namespace is the job's.
	Namespace string
	FreesRoom bool
	// JustSent says that the objects have been created, and their pods are not ready yet.
	JustSent bool
	// FirstPhase says that it is a wrapper's, which waits only in a large rush.
	FirstPhase bool
	// Wake is called once a report that was put off is Due. It must not block.
	Wake func()
}

type report struct {
	News

	timeout *time.Timer
	due     bool
	// inRush is false while it waits only for a head start.
	inRush bool
	// place is its number in the rush.
	place int
}

// Starting counts a step towards the start of a job until done is called.
func (t *Tracker) Starting(namespace string) (done func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	// Only a new step prolongs a rush, so steps that hang on a member do not.
	t.starting[namespace]++
	switch r := t.rushes[namespace]; {
	case t.starting[namespace] < crowd:
	case r == nil:
		t.rushes[namespace] = &rush{end: time.AfterFunc(lull, func() { t.end(namespace) }), over: make(chan struct{})}
	default:
		r.crowded = r.reports
		r.prolong()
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
	close(t.rushes[namespace].over)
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

// Large reports whether a namespace is in a large rush while no gang waits, so that a new job there is likely to be sent at once.
func (t *Tracker) Large(namespace string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.rushes[namespace].large() && !t.roomWanted
}

// Await returns once good news of a namespace's jobs need wait no longer, and reports whether it has waited.
func (t *Tracker) Await(ctx context.Context, namespace string) bool {
	t.mu.Lock()
	r := t.rushes[namespace]
	t.mu.Unlock()
	if r != nil {
		select {
		case <-r.over:
		case <-time.After(longest):
		case <-ctx.Done():
		}
	}
	return r != nil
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

// PutOff reports whether an object's news is to wait.
func (t *Tracker) PutOff(work types.NamespacedName, news News) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	r, rush := t.reports[work], t.rushes[news.Namespace]
	if (news.FreesRoom && t.roomWanted) || (rush == nil && !news.JustSent && (r == nil || !r.inRush)) {
		return false
	}
	if r == nil && news.FirstPhase && !rush.large() {
		return false
	}
	if r == nil {
		r = &report{timeout: time.AfterFunc(headStart, func() { t.Hurry(work) })}
		t.reports[work] = r
	}
	if rush != nil && !r.inRush {
		r.inRush = true
		r.timeout.Reset(longest)
		rush.reports++
		r.place = rush.reports
	}
	// A member that is still starting the crowd's pods is part of the rush. Later jobs are not, or a trickle could keep it up for ever.
	if rush != nil && r.JustSent && !news.JustSent && r.place <= rush.crowded {
		rush.prolong()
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
