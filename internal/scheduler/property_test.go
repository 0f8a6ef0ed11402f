package scheduler

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/workload"
	"sealift.dev/sealift/test/property"
)

// model keeps its own books of a random fleet, and checks each decision against them.
type model struct {
	t *rapid.T
	// twins get the same calls, and must decide the same.
	twins   [2]*Scheduler
	nodes   map[string]Node // named MEMBER-N
	queues  map[string]sealiftv1alpha1.QueueSpec
	gangs   map[string]Gang
	running map[string]Decision
	leaving map[string]types.UID
	// owed has the gangs that others were evicted for, until they are placed.
	owed   map[string]bool
	placed []string
	now    time.Time
	counts map[string]int
}

func newModel(t *rapid.T, counts map[string]int) *model {
	m := &model{t: t, nodes: map[string]Node{}, queues: map[string]sealiftv1alpha1.QueueSpec{}, gangs: map[string]Gang{}, running: map[string]Decision{}, leaving: map[string]types.UID{}, owed: map[string]bool{}, now: epoch, counts: counts}
	for _, member := range []string{"east", "west"} {
		for i := range rapid.IntRange(1, 5).Draw(t, "nodes") {
			n := gpuNode(fmt.Sprint(member, "-", i), rapid.SampledFrom([]int{8, 8, 4}).Draw(t, "GPUs"))
			n.Labels = map[string]string{"rack": rapid.SampledFrom([]string{"a", "b"}).Draw(t, "rack")}
			m.nodes[n.Name] = n
		}
	}
	for _, name := range []string{"a", "b", "c"} {
		spec := sealiftv1alpha1.QueueSpec{Backfill: rapid.Bool().Draw(t, "backfill")}
		for _, selector := range []map[string]string{{"rack": "a"}, nil}[rapid.IntRange(0, 1).Draw(t, "types"):] {
			guaranteed := 8 * rapid.IntRange(0, 2).Draw(t, "guarantee")
			spec.Quotas = append(spec.Quotas, sealiftv1alpha1.Quota{NodeSelector: selector, Guaranteed: gpus(guaranteed), Limit: gpus(guaranteed + 8*rapid.IntRange(1, 4).Draw(t, "limit"))})
		}
		m.queues[name] = spec
	}
	m.restart()
	return m
}

// restart builds both schedulers from what a hub would have stored.
func (m *model) restart() {
	for i := range m.twins {
		s := fresh()
		s.BindsAtOnce, m.twins[i] = true, s
		for _, name := range slices.Sorted(maps.Keys(m.queues)) {
			s.SetQueue(name, m.queues[name])
		}
		for _, id := range slices.Sorted(maps.Keys(m.gangs)) {
			if d, holds := m.running[id]; holds {
				s.Hold(m.gangs[id], d.Member, d.Plan, d.Grant)
			} else {
				s.Submit(m.gangs[id])
			}
			if job, leaving := m.leaving[id]; leaving {
				s.Evicted(id, job)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(m.nodes)) {
			s.SetNode(name[:4], m.nodes[name])
			s.SetMember(Member{Name: name[:4]})
		}
	}
}

func (m *model) submit(g Gang) {
	m.gangs[g.ID] = g
	m.twins[0].Submit(g)
	m.twins[1].Submit(g)
}

func (m *model) remove(id string) {
	delete(m.gangs, id)
	delete(m.running, id)
	delete(m.leaving, id)
	m.twins[0].Remove(id)
	m.twins[1].Remove(id)
}

func (m *model) arrive(id string) {
	var pairs []int
	for range rapid.SampledFrom([]int{1, 1, 2}).Draw(m.t, "sets") {
		pairs = append(pairs, rapid.IntRange(1, 3).Draw(m.t, "pods"), rapid.SampledFrom([]int{1, 4, 8}).Draw(m.t, "GPUs"))
	}
	g := gang(id, pairs...)
	g.Since, g.Needs.Standing = m.now, sealiftv1alpha1.Standing{
		Queue: rapid.SampledFrom([]string{"a", "b", "c"}).Draw(m.t, "queue"), User: rapid.SampledFrom([]string{"x", "y"}).Draw(m.t, "user"),
		PriorityClass: rapid.SampledFrom([]string{"", "low", "high"}).Draw(m.t, "priority"),
	}
	g.Needs.MaxRuntime.Duration = rapid.SampledFrom([]time.Duration{0, time.Minute, time.Hour}).Draw(m.t, "max-runtime")
	g.Needs.Members = rapid.SampledFrom([][]string{nil, nil, {"east"}, {"west"}}).Draw(m.t, "members")
	m.submit(g)
}

// editQueue changes nothing that a gang which others have made way for depends on.
func (m *model) editQueue() {
	name := rapid.SampledFrom([]string{"a", "b", "c"}).Draw(m.t, "edited")
	spec := m.queues[name]
	spec.Backfill, spec.Weight = rapid.Bool().Draw(m.t, "backfill"), new(rapid.Int32Range(1, 3).Draw(m.t, "weight"))
	m.queues[name] = spec
	m.twins[0].SetQueue(name, spec)
	m.twins[1].SetQueue(name, spec)
	if rapid.Bool().Draw(m.t, "victims go before the next pass") {
		m.settle()
	}
}

func (m *model) schedule() {
	decisions := m.twins[0].Schedule(m.now)
	if diff := cmp.Diff(decisions, m.twins[1].Schedule(m.now)); diff != "" {
		m.t.Fatalf("the same input gave other decisions:\n%s", diff)
	}
	for _, d := range decisions {
		switch {
		case d.Eviction != nil:
			m.leaving[d.Gang], m.owed[string(d.Eviction.For)] = d.Eviction.For, true
			m.t.Logf("%s is evicted for %s: %s", d.Gang, d.Eviction.For, d.Eviction.Message)
			m.counts["evictions"]++
		case d.Member != "":
			if _, holds := m.running[d.Gang]; holds {
				m.t.Fatalf("%s was placed twice", d.Gang)
			}
			m.t.Logf("%s (%+v) is placed: %v", d.Gang, m.gangs[d.Gang].Needs.Standing, d.Plan)
			m.running[d.Gang], m.placed = d, append(m.placed, d.Gang)
			delete(m.owed, d.Gang)
			m.counts["guests"] += len(d.Grant.GuestOf)
		}
	}
	m.checkRoom()
}

func (m *model) why(g Gang) string {
	e := m.twins[0].Explain(g, m.now)
	text := e.Summary(g.ID)
	for _, v := range e.Verdicts {
		text += " | " + v.Member + ": " + v.Reason(func(*Gang) bool { return true })
	}
	return text
}

func (m *model) checkRoom() {
	onNodes, inQuotas := map[string]int64{}, map[string]int64{}
	for id, d := range m.running {
		g := m.gangs[id]
		for i, set := range g.Sets {
			left, each := set.Replicas, new(set.ReplicaRequirements.ResourceRequest[workload.GPU]).Value()
			for _, share := range d.Plan[i] {
				n, quotas := m.nodes[share.Node], m.queues[g.Needs.Queue].Quotas
				quota := slices.IndexFunc(quotas, func(q sealiftv1alpha1.Quota) bool { return q.NodeSelector == nil || n.Labels["rack"] == "a" })
				key := fmt.Sprint(g.Needs.Queue, quota)
				left, onNodes[n.Name], inQuotas[key] = left-share.Pods, onNodes[n.Name]+each*int64(share.Pods), inQuotas[key]+each*int64(share.Pods)
				switch {
				case n.Name[:4] != d.Member:
					m.t.Fatalf("%s is on %s and has node %s", id, d.Member, n.Name)
				case onNodes[n.Name] > new(n.Allocatable[workload.GPU]).Value():
					m.t.Fatalf("node %s has been given twice", n.Name)
				case inQuotas[key] > new(quotas[quota].Limit[workload.GPU]).Value():
					m.t.Fatalf("quota %s is over its limit", key)
				}
			}
			if left != 0 {
				m.t.Fatalf("%s is not whole", id)
			}
		}
	}
}

// letVictimsGo checks that each gang that others made way for then runs.
func (m *model) letVictimsGo() {
	owed := maps.Clone(m.owed)
	for _, id := range slices.Sorted(maps.Keys(m.leaving)) {
		g := m.gangs[id]
		m.remove(id)
		m.submit(g)
	}
	m.placed = nil
	m.schedule()
	for id := range owed {
		if !slices.Contains(m.placed, id) {
			m.t.Fatalf("others were evicted for %s, and it does not run: %s", id, m.why(m.gangs[id]))
		}
	}
}

// settle fails if evictions go on while nothing else happens.
func (m *model) settle() {
	for round := 0; len(m.leaving) > 0; round++ {
		if m.letVictimsGo(); round > 20 {
			m.t.Fatal("gangs evict each other in a loop")
		}
	}
}

func TestPromisesHoldUnderAnyLoad(t *testing.T) {
	counts := map[string]int{}
	property.Check(t, 600, func(t *rapid.T) {
		m := newModel(t, counts)
		for step := range 60 {
			running := slices.Sorted(maps.Keys(m.running))
			switch event := rapid.IntRange(0, 10).Draw(t, "event"); {
			case event < 6:
				m.arrive(fmt.Sprintf("g%02d", step))
			case event == 10:
				m.editQueue()
			case event < 9 && len(running) > 0:
				if id := rapid.SampledFrom(running).Draw(t, "ends"); m.leaving[id] == "" {
					m.remove(id)
				}
			default:
				m.settle()
				m.restart()
			}
			m.now = m.now.Add(time.Second)
			// A standby has rehearsed by the time that it leads.
			if rapid.Bool().Draw(t, "rehearsed") {
				m.twins[0].Rehearse(m.now)
				m.twins[1].Rehearse(m.now)
			}
			if m.schedule(); rapid.Bool().Draw(t, "victims go") {
				m.settle()
			}
		}
		// Once all that runs has ended, every gang that could ever run has, and nothing is left in the books.
		for m.settle(); len(m.running) > 0; m.settle() {
			m.remove(slices.Min(slices.Collect(maps.Keys(m.running))))
			m.schedule()
		}
		for id, g := range m.gangs {
			if !m.twins[0].Explain(g, m.now).Never() {
				t.Fatalf("%s still waits on an idle fleet: %s", id, m.why(g))
			}
		}
		if s := m.twins[0]; len(s.tenants) > 0 || s.members[0].free != s.members[0].devices || s.members[1].free != s.members[1].devices {
			t.Fatal("room is still taken")
		}
	})
	if t.Log(counts); counts["evictions"] == 0 || counts["guests"] == 0 {
		t.Error("the cases no longer exercise evictions and guests")
	}
}

// TestAgainstExhaustiveSearch uses small members that are nearly full, where a fit is hard to find.
func TestAgainstExhaustiveSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1)) //nolint:gosec // It must be repeatable.
	type room struct{ gpus, cpus int }
	var fits func(pods, nodes []room) bool
	fits = func(pods, nodes []room) bool {
		for i, n := range nodes {
			if len(pods) > 0 && n.gpus >= pods[0].gpus && n.cpus >= pods[0].cpus {
				nodes[i] = room{n.gpus - pods[0].gpus, n.cpus - pods[0].cpus}
				found := fits(pods[1:], nodes)
				if nodes[i] = n; found {
					return true
				}
			}
		}
		return len(pods) == 0
	}
	cpus := func(count int) resource.Quantity { return *resource.NewQuantity(int64(count), resource.DecimalSI) }
	feasible, refused := map[bool]int{}, map[bool]int{}
	for range 20_000 {
		s, g := east(nil), gang("g")
		var nodes, pods []room
		for i := range 2 + random.IntN(4) {
			nodes = append(nodes, room{random.IntN(9), 1 + random.IntN(16)})
			n := gpuNode(fmt.Sprint("east-", i), nodes[i].gpus)
			n.Allocatable[corev1.ResourceCPU] = cpus(nodes[i].cpus)
			s.SetNode("east", n)
		}
		for range 1 + random.IntN(3) {
			each, count := room{random.IntN(5), 1 + random.IntN(6)}, 1+random.IntN(3)
			set := gang("", count, each.gpus).Sets[0]
			set.ReplicaRequirements.ResourceRequest[corev1.ResourceCPU] = cpus(each.cpus)
			g.Sets, pods = append(g.Sets, set), append(pods, slices.Repeat([]room{each}, count)...)
		}
		switch got, could, oneShape := placed(s, g) != "", fits(pods, nodes), len(g.Sets) == 1; {
		case got && !could:
			t.Fatalf("%v was placed on %v", pods, nodes)
		case could:
			if feasible[oneShape]++; !got {
				refused[oneShape]++
			}
		}
	}
	t.Logf("refused, of the gangs that could fit: %d of %d with one pod shape, %d of %d with several", refused[true], feasible[true], refused[false], feasible[false])
	if refused[true] > 0 || refused[false]*100 >= feasible[false] {
		t.Fail()
	}
}
