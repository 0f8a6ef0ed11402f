// Package fairqueue is a work queue in which tenants take turns, so that one's flood does not hold up another's job.
package fairqueue

import "k8s.io/client-go/util/workqueue"

// New returns a queue that gives out each tenant's keys in the order of their coming. tenantOf is called under the queue's lock.
func New[Key comparable](name string, limiter workqueue.TypedRateLimiter[Key], tenantOf func(Key) string) workqueue.TypedRateLimitingInterface[Key] {
	queue := workqueue.NewTypedWithConfig(workqueue.TypedQueueConfig[Key]{Name: name, Queue: &turns[Key]{tenantOf: tenantOf, lines: map[string][]Key{}}})
	return workqueue.NewTypedRateLimitingQueueWithConfig(limiter, workqueue.TypedRateLimitingQueueConfig[Key]{
		DelayingQueue: workqueue.NewTypedDelayingQueueWithConfig(workqueue.TypedDelayingQueueConfig[Key]{Name: name, Queue: queue}),
	})
}

type turns[Key comparable] struct {
	tenantOf func(Key) string
	// order has each tenant that has a line, the next to be served first.
	order []string
	lines map[string][]Key
	count int
}

func (*turns[Key]) Touch(Key) {}

func (t *turns[Key]) Len() int { return t.count }

func (t *turns[Key]) Push(key Key) {
	tenant := t.tenantOf(key)
	if len(t.lines[tenant]) == 0 {
		t.order = append(t.order, tenant)
	}
	t.lines[tenant] = append(t.lines[tenant], key)
	t.count++
}

func (t *turns[Key]) Pop() Key {
	tenant := t.order[0]
	line := t.lines[tenant]
	if t.order = t.order[1:]; len(line) == 1 {
		delete(t.lines, tenant)
	} else {
		t.lines[tenant], t.order = line[1:], append(t.order, tenant)
	}
	t.count--
	return line[0]
}
