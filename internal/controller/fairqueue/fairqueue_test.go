package fairqueue

import (
	"strings"
	"testing"

	"k8s.io/client-go/util/workqueue"
)

func TestTenantsTakeTurns(t *testing.T) {
	queue := New("", workqueue.DefaultTypedControllerRateLimiter[string](), func(key string) string { return key[:1] })
	defer queue.ShutDown()
	add := func(keys string) {
		for key := range strings.FieldsSeq(keys) {
			queue.Add(key)
		}
	}
	var served []string
	serve := func(count int) {
		for range count {
			key, _ := queue.Get()
			served = append(served, key)
			queue.Done(key)
		}
	}
	add("a1 a2 a3 a2 a4 a5 b1")
	serve(3)
	add("c1 b2 c2")
	serve(queue.Len())
	if got, want := strings.Join(served, " "), "a1 b1 a2 a3 c1 b2 a4 c2 a5"; got != want {
		t.Errorf("served %s, want %s", got, want)
	}
}
