package faults

import (
	"errors"
	"iter"
	"time"
)

var (
	errTimeout = errors.New("timed out")
	errDead    = errors.New("the hub has died")
)

// task is one call of a reconciler. It is a coroutine, so anything else can happen between two of its requests.
type task struct {
	*hub

	body   func(*task)
	resume func()
	yield  func(struct{}) bool
}

// taskPool keeps coroutines, whose stacks are costly to grow.
type taskPool struct {
	idle  []*task
	stops []func()
}

func (p *taskPool) start(h *hub, body func(*task)) {
	if len(p.idle) == 0 {
		t := &task{}
		next, stop := iter.Pull(func(yield func(struct{}) bool) {
			for t.yield = yield; ; {
				t.body(t)
				if p.idle = append(p.idle, t); !yield(struct{}{}) {
					return
				}
			}
		})
		t.resume, p.idle, p.stops = func() { next() }, append(p.idle, t), append(p.stops, stop)
	}
	t := p.idle[len(p.idle)-1]
	p.idle, t.hub, t.body = p.idle[:len(p.idle)-1], h, body
	t.resume()
}

func (p *taskPool) stop() {
	for _, stop := range p.stops {
		stop()
	}
}

// travel is the way of a request to an API server. After it, a read sees the truth.
func (t *task) travel(what string) error {
	if t.closed {
		return errDead
	}
	takes := t.w.moment()
	if t.w.strikes(slowRequest, what) {
		takes = t.w.between(takes, 4*time.Second)
	}
	t.w.after(takes, t.resume)
	switch {
	case !t.yield(struct{}{}) || t.closed:
		return errDead
	case t.w.strikes(lostRequest, what):
		return errTimeout
	}
	return nil
}

// send makes a write, or dies on either side of it, or never hears how it went.
func (t *task) send(what string, apply func() error) error {
	if err := t.travel(what); err != nil {
		return err
	}
	return t.arrive(what, apply)
}

func (t *task) arrive(what string, apply func() error) error {
	if t.w.strikes(crashBeforeWrite, what) {
		t.die()
		return errDead
	}
	switch err := apply(); {
	case t.w.strikes(crashAfterWrite, what):
		t.die()
		return errDead
	case t.w.strikes(lostReply, what):
		return errTimeout
	default:
		return err
	}
}

// sendChange is send for a write that may also land after later ones. None outlasts its hub's lease.
func (t *task) sendChange(what string, apply func() error) error {
	if h := t.hub; !h.closed && h.w.strikes(lateWrite, what) {
		h.after(h.w.between(0, h.w.lateness), func() { _ = apply() }) // Nobody waits for the answer.
		return errTimeout
	}
	return t.send(what, apply)
}

// cache is the hub's client for one kind.
type cache[T object] struct {
	*watch[T]

	table *table[T]
}

// find asks the API server, if it must be sure, before it says that an object is absent.
func (c cache[T]) find(t *task, key string, sure bool) (found T, err error) {
	if cached := c.read(key); cached != found || !sure {
		return cached, nil
	}
	return c.live(t, key)
}

func (c cache[T]) live(t *task, key string) (found T, err error) {
	if err = t.travel(c.table.kind); err == nil {
		found = c.table.get(key)
	}
	return found, err
}

func (c cache[T]) create(t *task, key string, o T) error {
	return c.confirm(key, t.send(c.table.kind, func() error { return c.table.create(key, o) }))
}

// createLate is create for a write that may also land after later ones.
func (c cache[T]) createLate(t *task, key string, o T) error {
	return c.confirm(key, t.sendChange(c.table.kind, func() error { return c.table.create(key, o) }))
}

func (c cache[T]) update(t *task, key, version string, edit func(T)) (next T, err error) {
	var stored T
	if err = t.sendChange(c.table.kind, func() (err error) {
		stored, err = c.table.update(key, version, edit)
		return err
	}); err == nil {
		next = stored
	}
	return next, c.confirm(key, err)
}

// delete takes only the object that was read.
func (c cache[T]) delete(t *task, key string, o T) error {
	if o.GetDeletionTimestamp() != nil {
		return nil
	}
	return ignoreStale(c.confirm(key, t.sendChange(c.table.kind, func() error {
		var none T
		if stored := c.table.get(key); stored != none && stored.GetUID() != o.GetUID() {
			return errConflict
		}
		return c.table.delete(key)
	})))
}

func (c cache[T]) setFinalizers(t *task, key string, o T, finalizers ...string) (T, error) {
	if len(o.GetFinalizers()) == len(finalizers) {
		return o, nil
	}
	return c.update(t, key, o.GetResourceVersion(), func(next T) { next.SetFinalizers(finalizers) })
}

func (c cache[T]) confirm(key string, err error) error {
	if err == nil {
		c.wrote(key)
	}
	return err
}

func ignore(err, expected error) error {
	if errors.Is(err, expected) {
		return nil
	}
	return err
}

func ignoreStale(err error) error { return ignore(ignore(err, errConflict), errNotFound) }
