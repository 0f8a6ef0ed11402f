package scheduler

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

func bind(s *Scheduler, pod, gang, node string, count int) {
	s.SetPod("east", Pod{UID: types.UID(pod), Node: node, Request: gpus(count), Gang: gang})
}

// spreadOut has a gang of two pods planned for east-1 and east-2. Half of east-1 has come free since, so both may go there.
func spreadOut(t *testing.T, nodes ...int) *Scheduler {
	t.Helper()
	s := join(fresh(), "east", nodes...)
	bind(s, "old", "", "east-1", 4)
	want(t, placed(s, gang("wide", 2, 4)), "wide[[{east-1 1} {east-2 1}]]")
	bind(s, "beside", "", "east-2", 4)
	s.RemovePod("east", "old")
	return s
}

func TestRoomThatAStartingGangMayTakeIsNotGiven(t *testing.T) {
	for second, wanted := range map[string]string{"east-1": "small[[{east-2 1}]]", "east-2": "small[[{east-1 1}]]"} {
		s := spreadOut(t, 8, 8)
		want(t, placed(s, gang("small", 1, 1)), "")
		want(t, reason(s, gang("small", 1, 1)), "has room once the pods that were just sent there are bound")
		// A member without PodGroups binds them one by one.
		bind(s, "wide-0", "wide", "east-1", 4)
		want(t, placed(s), "")
		bind(s, "wide-1", "wide", second, 4)
		want(t, placed(s), wanted)
	}
}

func TestAGangWaitsForPodsThatItCouldDisplaceOnceOthersEnd(t *testing.T) {
	s := join(fresh(), "east", 8, 8)
	bind(s, "old", "", "east-1", 3)
	want(t, placed(s, gang("small", 1, 1), gang("wide", 2, 4)), "small[[{east-1 1}]]")
	bind(s, "small-0", "small", "east-1", 1)
	want(t, placed(s), "wide[[{east-1 1} {east-2 1}]]")
}

func TestARivalThatStallsIsGoneRound(t *testing.T) {
	s := spreadOut(t, 8, 8, 8)
	want(t, placed(s, gang("small", 1, 1)), "")
	want(t, fmt.Sprint(s.Wake().Sub(epoch)), "5s")
	want(t, placedAt(s, 5*time.Second), "small[[{east-3 1}]]")
}

func TestARivalIsNotAwaitedForEver(t *testing.T) {
	s := spreadOut(t, 8, 8)
	want(t, placedAt(s, 5*time.Second, gang("small", 1, 1)), "")
	want(t, fmt.Sprint(s.Wake().Sub(epoch)), "2m0s")
	want(t, placedAt(s, 2*time.Minute), "small[[{east-1 1}]]")
}

func TestAGangThatCannotSpillIsNoRival(t *testing.T) {
	t.Run("its share is all that the node could hold", func(t *testing.T) {
		s := join(fresh(), "east", 8, 8)
		want(t, placed(s, gang("wide", 3, 3)), "wide[[{east-1 2} {east-2 1}]]")
		want(t, placed(s, gang("small", 1, 2)), "small[[{east-1 1}]]")
	})
	t.Run("its pods keep apart", func(t *testing.T) {
		apart := gang("wide", 2, 1)
		apart.Needs.Pods = []corev1.PodTemplateSpec{{Spec: corev1.PodSpec{Containers: []corev1.Container{{Ports: []corev1.ContainerPort{{HostPort: 80}}}}}}}
		s := join(fresh(), "east", 8, 8)
		want(t, placed(s, apart), "wide[[{east-1 1} {east-2 1}]]")
		want(t, placed(s, gang("small", 1, 1)), "small[[{east-1 1}]]")
	})
	t.Run("its pods have all been bound, and one has ended", func(t *testing.T) {
		s := spreadOut(t, 8, 8)
		bind(s, "wide-0", "wide", "east-1", 4)
		bind(s, "wide-1", "wide", "east-2", 4)
		s.RemovePod("east", "wide-1")
		want(t, placed(s, gang("small", 1, 1)), "small[[{east-1 1}]]")
	})
}
