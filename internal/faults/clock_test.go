package faults

import (
	"container/heap"
	"math/rand/v2"
	"time"
)

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// clock is simulated time, and the steps that lie ahead in it.
type clock struct {
	elapsed time.Duration
	agenda  agenda
	planned int
}

type step struct {
	at    time.Duration
	order int
	take  func()
}

func (c *clock) now() time.Time { return epoch.Add(c.elapsed) }

// stamp is the time as an API server stores it.
func (c *clock) stamp() time.Time { return epoch.Add(c.elapsed.Truncate(time.Second)) }

func (c *clock) after(wait time.Duration, take func()) {
	c.planned++
	heap.Push(&c.agenda, &step{c.elapsed + max(wait, 0), c.planned, take})
}

// tick takes the next step, and reports whether there was one.
func (c *clock) tick() bool {
	if len(c.agenda) == 0 {
		return false
	}
	next := c.agenda[0]
	heap.Pop(&c.agenda)
	c.elapsed = next.at
	next.take()
	return true
}

type agenda []*step

func (a agenda) Len() int      { return len(a) }
func (a agenda) Swap(i, j int) { a[i], a[j] = a[j], a[i] }

func (a agenda) Less(i, j int) bool {
	return a[i].at < a[j].at || (a[i].at == a[j].at && a[i].order < a[j].order)
}

func (a *agenda) Push(value any) {
	if s, ok := value.(*step); ok {
		*a = append(*a, s)
	}
}

func (a *agenda) Pop() any {
	*a = (*a)[:len(*a)-1]
	return nil
}

// dice make every choice of a run.
type dice struct{ *rand.Rand }

func (d dice) chance(odds float64) bool { return d.Float64() < odds }

func (d dice) between(least, most time.Duration) time.Duration {
	return least + time.Duration(d.Int64N(int64(most-least)))
}

// moment is how long anything takes when all is well.
func (d dice) moment() time.Duration { return d.between(time.Millisecond, 20*time.Millisecond) }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }
