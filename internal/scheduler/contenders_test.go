package scheduler

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

const settlingReason = "has room once the pods that were just sent there are bound"

func bind(s *Scheduler, pod, gang, node string, count int) {
	s.SetPod("east", Pod{UID: types.UID(pod), Node: node, Request: gpus(count), Gang: gang})
}

func apart(g Gang) Gang {
	g.Needs.Pods = []corev1.PodTemplateSpec{{Spec: corev1.PodSpec{Containers: []corev1.Container{{Ports: []corev1.ContainerPort{{HostPort: 80}}}}}}}
	return g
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
		want(t, reason(s, gang("small", 1, 1)), settlingReason)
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

func TestAGangThatWaitsForBindsIsNotOvertaken(t *testing.T) {
	// The first would only make it wait again, and the second would take its room.
	for _, junior := range []Gang{gang("young", 1, 1), gang("young", 1, 8)} {
		s := join(fresh(), "east", 8, 8)
		bind(s, "old", "", "east-1", 1)
		placed(s, gang("small", 1, 1))
		want(t, placed(s, gang("wide", 2, 4), junior), "")
		bind(s, "small-0", "small", "east-1", 1)
		want(t, placed(s), "wide[[{east-1 1} {east-2 1}]]")
	}
}

// heldUp has a gang that waits for the one pod of another to be bound. Its plan has both nodes.
func heldUp(t *testing.T) *Scheduler {
	t.Helper()
	s := join(fresh(), "east", 8, 8)
	bind(s, "old", "", "east-1", 1)
	placed(s, gang("small", 1, 1))
	want(t, placed(s, gang("wide", 3, 4)), "")
	return s
}

func TestSlowBindsLetNoJuniorIn(t *testing.T) {
	s := heldUp(t)
	want(t, placedAt(s, 30*time.Second, gang("young", 1, 0)), "")
	bind(s, "small-0", "small", "east-1", 1)
	want(t, placedAt(s, 31*time.Second), "wide[[{east-1 1} {east-2 2}]]young[[{east-2 1}]]")
}

func TestNodesAreKeptOnlyFromJuniorsAndOnlyWhileTheGangWaits(t *testing.T) {
	want(t, placed(heldUp(t), with(gang("urgent", 1, 8), "priorityClass: high")), "urgent[[{east-2 1}]]")

	s := heldUp(t)
	want(t, placed(s, gang("young", 1, 8)), "")
	s.Remove("wide")
	want(t, placed(s), "young[[{east-2 1}]]")
}

func TestRoomIsHeldForAGangThatLostItWhileItWaitedForBinds(t *testing.T) {
	s := heldUp(t)
	want(t, placed(s, with(gang("urgent", 1, 8), "priorityClass: high")), "urgent[[{east-2 1}]]")
	bind(s, "small-0", "small", "east-1", 1)
	want(t, placed(s, gang("young", 1, 4)), "")
	s.Remove("urgent")
	want(t, placed(s), "wide[[{east-1 1} {east-2 2}]]")
}

func TestAGangThatWaitsForBindsEvictsNobody(t *testing.T) {
	s := join(join(fresh(), "east", 8, 8), "west", 8)
	bind(s, "old", "", "east-1", 3)
	s.SetPod("west", Pod{UID: "brief", Node: "west-1"})
	placed(s, with(gang("bystander", 1, 8), "members: [west], priorityClass: low"), with(gang("small", 1, 1), "members: [east]"))
	s.SetPod("west", Pod{UID: "bystander", Node: "west-1", Request: gpus(8), Gang: "bystander"})
	want(t, placed(s, gang("wide", 2, 4)), "")
	s.RemovePod("west", "brief")
	want(t, placed(s), "")
	want(t, placedAt(s, 5*time.Second), "wide[[{east-2 2}]]")
}

func TestAPlanFromTheSearchWaitsToo(t *testing.T) {
	s := join(fresh(), "east", 9)
	placed(s, gang("small", 1, 2))
	s.SetNode("east", gpuNode("east-2", 7))
	want(t, placed(s, gang("mixed", 2, 3, 4, 2)), "")
	bind(s, "small-0", "small", "east-1", 2)
	want(t, placed(s), "mixed[[{east-1 1} {east-2 1}][{east-1 2} {east-2 2}]]")
}

func TestAPodThatIsSeenAgainIsNoSecondBind(t *testing.T) {
	s := spreadOut(t, 8, 8)
	for _, role := range []string{"worker", "head"} {
		object := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"role": role}}}
		s.SetPod("east", Pod{UID: "wide-0", Node: "east-1", Request: gpus(4), Gang: "wide", Object: object})
	}
	want(t, placed(s, gang("small", 1, 1)), "")
}

func TestAContenderThatStallsIsGoneRound(t *testing.T) {
	s := spreadOut(t, 8, 8, 8)
	want(t, placed(s, gang("small", 1, 1)), "")
	want(t, fmt.Sprint(s.Wake().Sub(epoch)), "5s")
	want(t, placedAt(s, 5*time.Second), "small[[{east-3 1}]]")

	s = join(fresh(), "east", 8, 8, 8)
	bind(s, "old", "", "east-1", 4)
	placed(s, gang("wide", 2, 4))
	s.RemovePod("east", "old")
	want(t, placedAt(s, 5*time.Second, apart(gang("apart", 2, 4))), "apart[[{east-2 1} {east-3 1}]]")
}

func TestAMoverIsTriedAgainOnceAContenderStalls(t *testing.T) {
	s := join(spreadOut(t, 8, 8, 8), "west", 1)
	want(t, placed(s, with(gang("mover", 1, 1), "members: [west]")), "mover[[{west-1 1}]]")
	if _, moved := s.Relocate(gang("next", 1, 1), "mover", epoch); moved {
		t.Fatal("it has moved beside a contender")
	}
	tried, now := s.Version(), s.Wake()
	if s.Advance(now); s.Version() == tried {
		t.Error("nothing says that it is worth another try")
	}
	room, _ := s.Relocate(gang("next", 1, 1), "mover", now)
	want(t, fmt.Sprint(now.Sub(epoch), " ", room.Plan[0][0].Node), "5s east-3")
}

func TestAContenderIsNotAwaitedForEver(t *testing.T) {
	s := spreadOut(t, 8, 8)
	want(t, placedAt(s, 5*time.Second, gang("small", 1, 1)), "")
	want(t, fmt.Sprint(s.Wake().Sub(epoch)), "1m0s")
	e := s.Explain(gang("asked", 1, 1), epoch.Add(5*time.Second))
	want(t, e.Member+e.Verdicts[0].Reason(nil), settlingReason)
	want(t, placedAt(s, time.Minute), "small[[{east-1 1}]]")
}

func TestAGangThatCannotSpillIsNoContender(t *testing.T) {
	t.Run("its share is all that the node could hold", func(t *testing.T) {
		s := join(fresh(), "east", 8, 8)
		want(t, placed(s, gang("wide", 3, 3)), "wide[[{east-1 2} {east-2 1}]]")
		want(t, placed(s, gang("small", 1, 2)), "small[[{east-1 1}]]")
	})
	t.Run("its pods keep apart", func(t *testing.T) {
		s := join(fresh(), "east", 8, 8)
		want(t, placed(s, apart(gang("wide", 2, 1))), "wide[[{east-1 1} {east-2 1}]]")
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
