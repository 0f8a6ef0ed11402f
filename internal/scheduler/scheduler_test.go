package scheduler

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/types"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	"sealift.dev/sealift/internal/workload"
)

var epoch = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

func gpus(count int) corev1.ResourceList {
	return corev1.ResourceList{workload.GPU: *resource.NewQuantity(int64(count), resource.DecimalSI)}
}

func gpuNode(name string, count int) Node {
	allocatable := gpus(count)
	allocatable[corev1.ResourcePods], allocatable[corev1.ResourceCPU] = resource.MustParse("110"), resource.MustParse("64")
	return Node{Name: name, Allocatable: allocatable, Ready: true}
}

// join adds a member with a node for each number of GPUs.
func join(s *Scheduler, member string, nodes ...int) *Scheduler {
	s.SetMember(Member{Name: member})
	for i, count := range nodes {
		s.SetNode(member, gpuNode(fmt.Sprint(member, "-", i+1), count))
	}
	return s
}

// gang has a pod set for each pair of a number of pods and their GPUs.
func gang(id string, pairs ...int) Gang {
	g := Gang{ID: id, Job: types.UID(id), Namespace: "team", Name: id, Since: epoch}
	for i := 0; i < len(pairs); i += 2 {
		g.Sets = append(g.Sets, workv1alpha2.Component{Replicas: int32(pairs[i]), ReplicaRequirements: &workv1alpha2.ComponentReplicaRequirements{ResourceRequest: gpus(pairs[i+1])}})
	}
	return g
}

func fresh() *Scheduler {
	s := New()
	s.SetQueue("default", sealiftv1alpha1.QueueSpec{})
	for name, value := range map[string]int32{"low": -1, "high": 1, "top": 2} {
		s.SetPriority(PriorityClass, name, &value)
	}
	return s
}

// placed runs the scheduler, and gives its placements and evictions as text.
func placed(s *Scheduler, gangs ...Gang) string { return placedAt(s, 0, gangs...) }

func placedAt(s *Scheduler, when time.Duration, gangs ...Gang) string {
	for _, g := range gangs {
		s.Submit(g)
	}
	var text string
	for _, d := range s.Schedule(epoch.Add(when)) {
		if d.Eviction != nil {
			text += "evict " + d.Gang + ";"
		}
		if d.Member == "" {
			continue
		}
		text += d.Gang + "["
		for _, shares := range d.Plan {
			var parts []string
			for _, share := range shares {
				parts = append(parts, fmt.Sprintf("{%s %d}", share.Node+share.Pool, share.Pods))
			}
			text += fmt.Sprint(parts)
		}
		text += "]"
	}
	return text
}

// reason gives the first member's.
func reason(s *Scheduler, g Gang) string {
	return s.Explain(g, epoch).Verdicts[0].Reason(func(*Gang) bool { return true })
}

func want(t *testing.T, got, wanted string) {
	t.Helper()
	if got != wanted {
		t.Errorf("\n got %s\nwant %s", got, wanted)
	}
}

func TestPacking(t *testing.T) {
	s := join(join(fresh(), "east", 8, 8), "west", 4, 4)
	want(t, placed(s, gang("a", 1, 1), gang("b", 1, 1), gang("c", 3, 2)), "a[[{west-1 1}]]b[[{west-1 1}]]")
	// Until those are bound, the member could put two of c's pods on their node.
	s.SetPod("west", Pod{UID: "a", Node: "west-1", Request: gpus(1), Gang: "a"})
	s.SetPod("west", Pod{UID: "b", Node: "west-1", Request: gpus(1), Gang: "b"})
	want(t, placed(s), "c[[{west-1 1} {west-2 2}]]")
	want(t, placed(s, gang("d", 2, 8)), "d[[{east-1 1} {east-2 1}]]")
}

func TestRoomIsHeldWhileNoPodUsesIt(t *testing.T) {
	s := join(fresh(), "east", 8)
	want(t, placed(s, gang("a", 1, 8), gang("b", 1, 8)), "a[[{east-1 1}]]")
	s.SetPod("east", Pod{UID: "wave-1", Node: "east-1", Request: gpus(8), Gang: "a"})
	s.RemovePod("east", "wave-1")
	want(t, placed(s), "")

	// And the pods hold it after the gang has let go.
	s.SetPod("east", Pod{UID: "wave-2", Node: "east-1", Request: gpus(8), Gang: "a"})
	s.Remove("a")
	want(t, placed(s), "")
	s.RemovePod("east", "wave-2")
	want(t, placed(s), "b[[{east-1 1}]]")
}

func TestLedgerFollowsActualBinds(t *testing.T) {
	s := join(fresh(), "east", 8, 8)
	want(t, placed(s, gang("a", 3, 4)), "a[[{east-1 2} {east-2 1}]]")
	for i, node := range []string{"east-2", "east-2", "east-1"} {
		s.SetPod("east", Pod{UID: types.UID(fmt.Sprint(i)), Node: node, Request: gpus(4), Gang: "a"})
	}
	want(t, placed(s, gang("b", 1, 4)), "b[[{east-1 1}]]")
}

func TestAvoidedNodesAreUsedLast(t *testing.T) {
	s := join(fresh(), "east", 8, 8)
	first, second := gang("a", 1, 8), gang("b", 1, 8)
	first.Needs.Avoided = []sealiftv1alpha1.NodeRef{{Member: "east", Node: "east-1"}}
	second.Needs = first.Needs
	want(t, placed(s, first, second), "a[[{east-2 1}]]b[[{east-1 1}]]")
}

func TestReasons(t *testing.T) {
	change := func(change func(*Node)) func(*Scheduler) {
		return func(s *Scheduler) {
			n := gpuNode("east-4", 8)
			change(&n)
			s.SetNode("east", n)
		}
	}
	spread := func(s *Scheduler) {
		s.SetPod("east", Pod{UID: "a", Node: "east-1", Request: gpus(1)})
		s.SetPod("east", Pod{UID: "b", Node: "east-2", Request: gpus(1)})
	}
	for _, test := range []struct {
		prepare func(*Scheduler)
		gang    Gang
		want    string
	}{
		{spread, gang("g", 3, 8), "2 of 3: 30 GPUs are free, but only 2 nodes have 8"},
		{spread, gang("g", 4, 8), "2 of 4: 30 of 32 GPUs are free, 2 short of the 32 needed"},
		{spread, gang("g", 5, 8), "2 of 5, never: only 4 nodes have 8 GPUs"},
		{spread, gang("g", 1, 9), "0 of 1, never: no node has 9 GPUs; the largest has 8"},
		{change(func(n *Node) { n.Cordoned = true }), gang("g", 4, 8), "3 of 4: 24 of 24 GPUs are free, 8 short of the 32 needed; 1 node is cordoned"},
		{change(func(n *Node) { n.Ready = false }), gang("g", 4, 8), "3 of 4: 24 of 24 GPUs are free, 8 short of the 32 needed; 1 node is not ready"},
		{change(func(n *Node) { n.Taints = []corev1.Taint{{Key: "k", Effect: "NoSchedule"}} }), gang("g", 4, 8), "3 of 4, never: only 3 nodes have 8 GPUs; 1 node has the taint k:NoSchedule"},
		{change(func(n *Node) { n.Allocatable["pods"] = resource.MustParse("1") }), gang("g", 332, 0), "331 of 332, never: only 4 nodes have 1 pod slot, with room for 331 pods"},
	} {
		s := join(fresh(), "east", 8, 8, 8, 8)
		test.prepare(s)
		v := s.Explain(test.gang, epoch).Verdicts[0]
		want(t, fmt.Sprintf("%d of %d%s: %s", v.Fits, v.Pods, map[bool]string{true: ", never"}[v.Never], v.Reason(nil)), test.want)
	}
}
