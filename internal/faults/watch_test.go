package faults

import (
	"slices"
	"time"
)

// longestLag bounds how far a cache is behind, but for one whose member is cut off.
const longestLag = 12 * time.Second

// change is one version of an object. A stored value is never changed.
type change[T any] struct {
	key   string
	value T
	gone  bool
	at    time.Duration
}

// objects are the latest version of each, in the order of their creation.
type objects[T any] []change[T]

func (all objects[T]) get(key string) (value T) {
	for i := range all {
		if all[i].key == key {
			return all[i].value
		}
	}
	return value
}

func (all *objects[T]) apply(c change[T]) {
	switch at := slices.IndexFunc(*all, func(old change[T]) bool { return old.key == c.key }); {
	case at >= 0 && c.gone:
		*all = slices.Delete(*all, at, at+1)
	case at >= 0:
		(*all)[at] = c
	case !c.gone:
		*all = append(*all, c)
	}
}

// feed is one kind of object on one API server.
type feed[T any] struct {
	objects[T]

	w       *world
	kind    string
	log     []change[T]
	watches []*watch[T]
}

func (f *feed[T]) publish(key string, value T, gone bool) {
	c := change[T]{key, value, gone, f.w.elapsed}
	f.apply(c)
	f.log = append(f.log, c)
	f.watches = slices.DeleteFunc(f.watches, func(w *watch[T]) bool { return w.line.closed })
	for _, w := range f.watches {
		w.stir()
	}
}

// line is a connection that watches run over.
type line struct{ cut, closed bool }

// watch is a cache of a feed. It sees every change in order, and in its own time.
type watch[T any] struct {
	objects[T]

	feed    *feed[T]
	line    *line
	see     func(old, next T, gone bool)
	seen    int
	stirred bool
	// written is how much of the log must have been seen for each object to show this process's own writes.
	written map[string]int
}

// follow starts from the objects as they were some time ago.
func (f *feed[T]) follow(l *line, behind time.Duration, see func(old, next T, gone bool)) *watch[T] {
	w := &watch[T]{feed: f, line: l, see: see}
	for ; w.seen < len(f.log) && f.log[w.seen].at <= f.w.elapsed-behind; w.seen++ {
		w.apply(f.log[w.seen])
	}
	var none T
	for _, c := range w.objects {
		see(none, c.value, false)
	}
	f.watches = append(f.watches, w)
	w.stir()
	return w
}

// stir has the changes so far arrive after a while.
func (w *watch[T]) stir() {
	if w.stirred || w.seen == len(w.feed.log) {
		return
	}
	world, upTo := w.feed.w, len(w.feed.log)
	lag := world.moment()
	if world.strikes(stalledWatch, w.feed.kind) {
		lag = world.between(lag, longestLag)
	}
	w.stirred = true
	world.after(lag, func() {
		if w.stirred = false; !w.line.cut && !w.line.closed {
			w.catchUp(upTo)
			w.stir()
		}
	})
}

func (w *watch[T]) catchUp(upTo int) {
	for w.seen < upTo {
		c := w.feed.log[w.seen]
		old := w.get(c.key)
		w.seen++
		w.apply(c)
		w.see(old, c.value, c.gone)
	}
}

// wrote notes a write that the API server has confirmed.
func (w *watch[T]) wrote(key string) {
	if w.written == nil {
		w.written = map[string]int{}
	}
	w.written[key] = len(w.feed.log)
}

// read is get for a client that waits for its cache to show its own writes.
func (w *watch[T]) read(key string) T {
	w.catchUp(w.written[key])
	return w.get(key)
}
