package scheduler

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
)

func decode[T any](text string) T {
	var value T
	if err := yaml.UnmarshalStrict([]byte(strings.ReplaceAll(text, "GPU", "nvidia.com/gpu")), &value); err != nil {
		panic(err)
	}
	return value
}

// east is a member whose pods bind at once, and some queues, given as pairs of a name and a spec.
func east(nodes []int, queues ...string) *Scheduler {
	s := join(fresh(), "east", nodes...)
	s.BindsAtOnce = true
	for i := 0; i+1 < len(queues); i += 2 {
		s.SetQueue(queues[i], decode[sealiftv1alpha1.QueueSpec](queues[i+1]))
	}
	return s
}

// with gives a gang some Needs.
func with(g Gang, needs string) Gang {
	g.Needs = decode[sealiftv1alpha1.Needs]("{" + needs + "}")
	return g
}

func label(s *Scheduler, key string, values ...string) *Scheduler {
	for i, value := range values {
		n := gpuNode(fmt.Sprint("east-", i+1), 8)
		n.Labels = map[string]string{key: value}
		s.SetNode("east", n)
	}
	return s
}

func TestQuotasByNodeType(t *testing.T) {
	s := label(east(nil, "product", "quotas: [{nodeSelector: {rack: b}, guaranteed: {GPU: 8}, limit: {GPU: 8}}, {limit: {GPU: 8}}]"), "rack", "a", "a", "b", "b")
	want(t, placed(s, with(gang("a", 1, 8), "queue: product")), "a[[{east-3 1}]]")
	second := with(gang("b", 2, 8), "queue: product")
	want(t, placed(s, second), "")
	want(t, reason(s, second), "queue product is 8 GPUs short of its limit of 8")
	want(t, reason(s, with(gang("c", 3, 8), "queue: product")), "queue product has a limit of 8 GPUs, and the gang needs 16 there")
	s.Remove("a")
	want(t, placed(s), "b[[{east-1 1} {east-3 1}]]")
	usage := s.Usage("product")
	want(t, fmt.Sprint(usage.Running, new(usage.Used["nvidia.com/gpu"]), new(usage.Borrowed["nvidia.com/gpu"])), "1 16 8")

	// Neither shrinking nor deleting the queue stops it.
	s.SetQueue("product", decode[sealiftv1alpha1.QueueSpec]("quotas: [{limit: {GPU: 0}}]"))
	s.RemoveQueue("product")
	want(t, placed(s, gang("d", 2, 8)), "d[[{east-2 1} {east-4 1}]]")
}

func TestStanding(t *testing.T) {
	s := east([]int{8}, "a", "maxPriority: 1", "b", "{}", "paused", "paused: true", "private", "namespaceSelector: {matchLabels: {team: other}}")
	s.SetNamespace("team", map[string]string{sealiftv1alpha1.QueueLabel: "b"})
	s.SetPriority(WorkloadPriorityClass, "high", new(int32(7)))
	for needs, wanted := range map[string]string{
		"queue: a, kueueQueue: b, priorityClass: top":  "a 1 ",
		"kueueQueue: a, kueuePriorityClass: low":       "a -1 ",
		"kueueQueue: other, kueuePriorityClass: high":  "b 7 ",
		"priorityClass: high, kueuePriorityClass: top": "b 1 ",
		"queue: other":         " 0 there is no Queue other",
		"priorityClass: other": "b 0 the hub has no PriorityClass other",
		"queue: paused":        "paused 0 queue paused is paused",
		"queue: private":       " 0 queue private does not take jobs from its namespace",
	} {
		e := s.Explain(with(gang("g", 1, 1), needs), epoch)
		want(t, fmt.Sprint(e.Queue, " ", e.Priority, " ", e.Hindrance), wanted)
	}
	want(t, placed(s, with(gang("late", 1, 1), "queue: other")), "")
	s.SetQueue("other", sealiftv1alpha1.QueueSpec{})
	want(t, placed(s), "late[[{east-1 1}]]")
}

func TestOrderIsPriorityThenUserThenAge(t *testing.T) {
	s := east([]int{4})
	sweep := func(id string) Gang { return with(gang(id, 1, 1), "user: busy") }
	last := sweep("c")
	got := placed(s, sweep("a"), sweep("b"), last, with(gang("y", 1, 1), "user: other"), with(gang("z", 1, 1), "user: busy, priorityClass: high"))
	want(t, strings.ReplaceAll(got, "[[{east-1 1}]]", " "), "z y a b ")
	want(t, s.Explain(last, epoch).Summary("c"), "c needs 1 pod x 1 nvidia.com/gpu. It waits for room, and is 1st in queue default.")
}

func TestRoomIsHeldForALargeGang(t *testing.T) {
	s := east([]int{8, 8, 8})
	placed(s, with(gang("a", 1, 8), "maxRuntime: 1h"), with(gang("b", 1, 8), "maxRuntime: 2h"))
	large, small := gang("large", 2, 8), gang("small", 1, 1)
	want(t, placed(s, gang("hopeless", 9, 8), large, small), "")
	want(t, reason(s, small), "its room is held for team/large, which is ahead in line")
	want(t, s.Explain(small, epoch).Verdicts[0].Reason(nil), "its room is held for another job, which is ahead in line")
	want(t, reason(s, large), "8 of 24 GPUs are free, 8 short of the 16 needed; room is held for it here as it frees")

	// It can start in an hour at the latest.
	want(t, placed(s, with(gang("slow", 1, 1), "maxRuntime: 61m"), with(gang("quick", 1, 1), "maxRuntime: 1h")), "quick[[{east-3 1}]]")
	s.Remove("quick")
	s.Remove("b")
	want(t, placed(s), "large[[{east-3 1} {east-2 1}]]")
}

func TestTheReasonNamesTheGangWhoseRoomIsInTheWay(t *testing.T) {
	s := label(east(nil, "other", "{}"), "rack", "a", "a", "b", "b")
	on := func(rack string, g Gang) Gang {
		g.Sets[0].ReplicaRequirements.NodeClaim = &workv1alpha2.NodeClaim{NodeSelector: map[string]string{"rack": rack}}
		return g
	}
	for _, rack := range []string{"a", "b"} {
		placed(s, on(rack, gang("running-"+rack, 1, 8)))
		want(t, placed(s, on(rack, gang("large-"+rack, 2, 8)), on(rack, gang("small-"+rack, 1, 1))), "")
	}
	for _, rack := range []string{"a", "b"} {
		want(t, reason(s, on(rack, gang("small-"+rack, 1, 1))), "its room is held for team/large-"+rack+", which is ahead in line")
		want(t, reason(s, on(rack, with(gang("neighbour", 1, 1), "queue: other"))), "its room is held for team/large-"+rack)
	}
}

func TestQuotaIsHeldForALargeGang(t *testing.T) {
	s := east([]int{8, 8, 8}, "default", "quotas: [{limit: {GPU: 16}}]", "other", "{}")
	placed(s, with(gang("a", 1, 4), "maxRuntime: 1h"))
	want(t, placed(s, gang("large", 2, 8), gang("small", 1, 1), with(gang("timed", 1, 1), "maxRuntime: 30m")), "timed[[{east-1 1}]]")
	want(t, placed(s, with(gang("neighbour", 1, 8), "queue: other")), "neighbour[[{east-2 1}]]")
	s.Remove("a")
	s.Remove("timed")
	want(t, placed(s), "large[[{east-1 1} {east-3 1}]]")
}

func TestGuestsLeaveWhenTheGangCanStart(t *testing.T) {
	s := east([]int{8, 8}, "default", "{backfill: true, minRuntime: 1h}")
	placed(s, gang("a", 1, 8))
	want(t, placed(s, gang("large", 2, 8), gang("small", 1, 1)), "small[[{east-2 1}]]")
	s.Remove("a")
	want(t, placed(s, gang("tiny", 1, 1)), "evict small;")
	s.Remove("small")
	want(t, placed(s), "large[[{east-2 1} {east-1 1}]]")
}

func TestPreemptionTakesTheFewestAndCheapest(t *testing.T) {
	s := east([]int{8, 8, 8, 8})
	placed(s, gang("normal", 1, 8))
	placed(s, with(gang("wide", 2, 8), "priorityClass: low"))
	for i := range 4 {
		placed(s, with(gang(fmt.Sprint("small-", i), 1, 2), "priorityClass: low"))
	}
	want(t, placed(s, with(gang("hopeless", 5, 8), "priorityClass: top")), "")
	urgent := with(gang("urgent", 1, 8), "priorityClass: high")
	want(t, s.Explain(urgent, epoch).Summary("it"), "it needs 1 pod x 8 nvidia.com/gpu. It would preempt 1 job, and start on east.")
	want(t, placed(s, urgent), "evict wide;")

	// What is left of the victim's room does for the next, and nobody else gets either.
	want(t, placed(s, with(gang("more", 1, 8), "priorityClass: high")), "")
	s.Remove("wide")
	want(t, placed(s, with(gang("wide", 2, 8), "priorityClass: low")), "urgent[[{east-2 1}]]more[[{east-3 1}]]")
}

func TestAQueueThatBorrowsEvictsNoMoreThanItNeeds(t *testing.T) {
	for _, nodes := range [][]int{{8, 8}, {8, 8, 8, 8}} {
		s := east(nodes, "default", "quotas: [{guaranteed: {GPU: 8}}]")
		for i := range nodes {
			placedAt(s, -time.Duration(i)*time.Second, with(gang(fmt.Sprint("low-", i), 1, 8), "priorityClass: low"))
		}
		want(t, placed(s, with(gang("urgent", 1, 8), "priorityClass: high")), "evict low-0;")
	}
}

func TestAQueueDoesNotEmptyItselfToReclaim(t *testing.T) {
	for _, c := range []struct {
		guarantee      string
		small, evicted int
	}{{"GPU: 8", 4, 5}, {"GPU: 8", 5, 0}, {"pods: 1", 2, 3}, {"pods: 1", 3, 0}} {
		s := east(append(slices.Repeat([]int{4}, c.small), 8), "default", "quotas: [{guaranteed: {"+c.guarantee+"}}]", "other", "{}")
		placed(s, with(gang("borrower", 1, 8), "queue: other"))
		for i := range c.small {
			placed(s, with(gang(fmt.Sprint("low-", i), 1, 4), "priorityClass: low"))
		}
		if got := placed(s, with(gang("urgent", 1, 8), "priorityClass: high")); strings.Count(got, "evict") != c.evicted {
			t.Errorf("with %d gangs under a guarantee of %s: %q, want %d evictions", c.small, c.guarantee, got, c.evicted)
		}
	}
}

func TestPreemptionForQuotaOnAnotherMember(t *testing.T) {
	s := join(east([]int{8}, "default", "quotas: [{limit: {GPU: 8}}]"), "west", 4)
	want(t, placed(s, gang("a", 1, 4)), "a[[{west-1 1}]]")
	want(t, placed(s, with(gang("urgent", 1, 8), "priorityClass: high")), "evict a;")
	s.Remove("a")
	want(t, placed(s, gang("a", 1, 4)), "urgent[[{east-1 1}]]")
}

func TestGuaranteeIsWonBackAfterTheMinimumRuntime(t *testing.T) {
	s := east([]int{8, 8, 8}, "owner", "quotas: [{guaranteed: {GPU: 16}}]", "borrower", "{minRuntime: 10m, quotas: [{guaranteed: {GPU: 16}}]}")
	for i, id := range []string{"a", "b", "c"} {
		placedAt(s, time.Duration(i)*time.Second, with(gang(id, 1, 8), "queue: borrower, priorityClass: top"))
	}
	want(t, placedAt(s, time.Minute, with(gang("x", 1, 8), "queue: owner"), with(gang("y", 1, 8), "queue: owner")), "")
	want(t, s.Wake().Sub(epoch).String(), "10m0s")
	// Only one is borrowed, and the newest has done the least.
	want(t, placedAt(s, time.Hour), "evict c;")
	s.Remove("c")
	want(t, placedAt(s, time.Hour, with(gang("c", 1, 8), "queue: borrower, priorityClass: top")), "x[[{east-3 1}]]")
}

func TestANewLeaderKeepsTheRoomThatWasEvictedFor(t *testing.T) {
	s := east([]int{8}, "a", "{}")
	s.Hold(gang("victim", 1, 8), "east", sealiftv1alpha1.Plan{{{Node: "east-1", Pods: 1}}}, sealiftv1alpha1.Grant{Queue: "default"})
	s.Evicted("victim", "urgent")
	want(t, placed(s, with(gang("rival", 1, 8), "queue: a"), with(gang("urgent", 1, 8), "priorityClass: high")), "")
	s.Remove("victim")
	want(t, placed(s), "urgent[[{east-1 1}]]")
}

func TestTopologyAndMembers(t *testing.T) {
	s := join(label(east(nil), "rack", "a", "b", "b", "b", "c", "c"), "west", 8, 8)
	want(t, placed(s, with(gang("a", 2, 8), "topology: rack")), "a[[{east-5 1} {east-6 1}]]")
	want(t, reason(s, with(gang("b", 4, 8), "topology: rack")), "in the best rack, only 3 nodes have 8 GPUs")
	want(t, placed(s, with(gang("c", 1, 8), "members: [west]")), "c[[{west-1 1}]]")
}

func TestPoolsGrowOnlyWhereNoRoomExists(t *testing.T) {
	s := join(east(nil), "west", 8)
	s.SetMember(Member{Name: "east", Pools: decode[[]sealiftv1alpha1.Pool]("[{name: pool, labels: {type: new}, maxNodes: 3, allocatable: {GPU: 8}}]")})
	want(t, placed(s, gang("a", 1, 8), gang("b", 2, 8), gang("c", 2, 8)), "a[[{west-1 1}]]b[[{pool 2}]]")

	// The nodes that come are not room for others, with or without their GPUs.
	label(s, "type", "new", "new")
	want(t, placed(s), "")
	s.Remove("b")
	want(t, placed(s), "c[[{east-1 1} {east-2 1}]]")
	want(t, reason(s, gang("d", 1, 8)), "has room once its autoscaler has added nodes")
}

func TestCheckQueue(t *testing.T) {
	for spec, field := range map[string]string{
		"quotas: [{guaranteed: {GPU: 9}, limit: {GPU: 8}}]":              "spec.quotas[0].guaranteed[nvidia.com/gpu]",
		"quotas: [{limit: {cpu: -1}}]":                                   "spec.quotas[0].limit[cpu]",
		"quotas: [{limit: {gpu: 1}}]":                                    "spec.quotas[0].limit[gpu]",
		"quotas: [{}, {nodeSelector: {rack: a}}]":                        "spec.quotas[1]",
		"memberSelector: {matchExpressions: [{key: a, operator: Like}]}": "spec.memberSelector.matchExpressions[0].operator",
	} {
		if errs := CheckQueue(decode[sealiftv1alpha1.QueueSpec](spec)); len(errs) != 1 || errs[0].Field != field {
			t.Errorf("%s: got %v", spec, errs)
		}
	}
}

// Gangs with different node rules each have room held, and an edit of the limit can leave them promised more than it allows.
func TestGangsThatRoomIsHeldForDoNotBlockEachOther(t *testing.T) {
	s := join(east([]int{8, 8, 8, 8}, "capped", "quotas: [{limit: {nvidia.com/gpu: 24}}]"), "west", 8, 8)
	placed(s, with(gang("running", 2, 8), "queue: capped, members: [east]"))
	want(t, placed(s, with(gang("a", 2, 8), "queue: capped, members: [east]"), with(gang("b", 2, 8), "queue: capped, members: [west]")), "")
	if !s.holdRoomFor(s.waiting["a"]) || !s.holdRoomFor(s.waiting["b"]) {
		t.Fatal("no room is held")
	}
	s.Remove("running")
	want(t, placed(s), "a[[{east-1 1} {east-2 1}]]")
	s.Remove("a")
	want(t, placed(s), "b[[{west-1 1} {west-2 1}]]")
}
