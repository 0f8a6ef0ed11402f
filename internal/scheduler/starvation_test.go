package scheduler

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/test/property"
)

// siege is a large gang of queue a, and the younger ones that come without end. Each of those runs for at most 10 steps.
type siege struct {
	// pods of 8 GPUs make the large gang, which may use only members if any are named.
	pods    int
	members []string
	// stream is the queue of the small gangs, of which eight come at each step.
	stream string
	// Peers are of queue a too, and may use only west.
	peerPods, peerEvery int
}

func (s siege) check(m *model) {
	// A guarantee outranks a borrower for as long as it is used, so the stream has none.
	m.queues["b"] = sealiftv1alpha1.QueueSpec{Quotas: []sealiftv1alpha1.Quota{{Limit: gpus(1000)}}}
	m.restart()
	large, ends := with(gang("large", s.pods, 8), "queue: a"), map[int][]string{}
	if large.Needs.Members = s.members; m.twins[0].Explain(large, m.now).Never() {
		m.t.Skip()
	}
	submit := func(g Gang, age time.Duration) {
		g.Since = m.now.Add(-age)
		m.submit(g)
	}
	for step := range 60 {
		for _, id := range slices.Sorted(slices.Values(ends[step])) {
			if _, runs := m.running[id]; runs {
				m.remove(id)
			}
		}
		if m.now = m.now.Add(time.Second); step == 15 {
			submit(large, time.Hour)
		} else if step%s.peerEvery == 0 {
			submit(with(gang(fmt.Sprint("peer-", step), s.peerPods, 8), "queue: a, members: [west]"), time.Minute)
		}
		for i := range 8 {
			submit(with(gang(fmt.Sprint(step, "-", i), 1, 1+i%2), "queue: "+s.stream), 0)
		}
		m.schedule()
		m.settle()
		if _, runs := m.running["large"]; runs {
			return
		}
		for id, d := range m.running {
			if d.Grant.Since.Time.Equal(m.now) {
				end := step + 1 + len(id)*int(id[len(id)-1])%10
				ends[end] = append(ends[end], id)
			}
		}
	}
	m.t.Fatalf("it still waits: %s", m.why(large))
}

func TestNoGangStarves(t *testing.T) {
	property.Check(t, 400, func(t *rapid.T) {
		siege{
			pods: rapid.IntRange(1, 3).Draw(t, "pods"), members: rapid.SampledFrom([][]string{nil, {"east"}}).Draw(t, "members"),
			stream:   rapid.SampledFrom([]string{"a", "b"}).Draw(t, "the stream's queue"),
			peerPods: rapid.IntRange(1, 3).Draw(t, "a peer's pods"), peerEvery: rapid.SampledFrom([]int{14, 7, 2}).Draw(t, "steps between peers"),
		}.check(newModel(t, map[string]int{}))
	})
}

// Fewer than one random case in a thousand is like these.
func TestRareSieges(t *testing.T) {
	rackA := map[string]string{"rack": "a"}
	for name, test := range map[string]struct {
		siege
		// Each node is its GPUs and its rack.
		east, west []string
		queue      sealiftv1alpha1.QueueSpec
	}{
		"one peer after another has the gang's only nodes held for it": {
			siege{pods: 1, stream: "a", peerPods: 2, peerEvery: 2}, []string{"4b", "4b", "4a"}, []string{"4b", "8a", "8a"},
			sealiftv1alpha1.QueueSpec{Backfill: true, Quotas: []sealiftv1alpha1.Quota{{NodeSelector: rackA, Guaranteed: gpus(16), Limit: gpus(32)}, {Guaranteed: gpus(16), Limit: gpus(32)}}},
		},
		"a node is held for a peer while the gang waits for its quota": {
			siege{pods: 3, stream: "b", peerPods: 1, peerEvery: 2}, []string{"8b", "8a", "8b"}, []string{"8a", "4b", "8a", "8a"},
			sealiftv1alpha1.QueueSpec{Quotas: []sealiftv1alpha1.Quota{{NodeSelector: rackA, Limit: gpus(24)}, {Limit: gpus(8)}}},
		},
		"a peer's held room passes to the next peer as it starts": {
			siege{pods: 1, stream: "a", peerPods: 2, peerEvery: 2}, []string{"4b"}, []string{"8a", "8a"},
			sealiftv1alpha1.QueueSpec{Backfill: true, Quotas: []sealiftv1alpha1.Quota{{Guaranteed: gpus(8), Limit: gpus(32)}}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			property.Check(t, 1, func(t *rapid.T) {
				m := newModel(t, map[string]int{})
				m.nodes, m.queues = map[string]Node{}, map[string]sealiftv1alpha1.QueueSpec{"a": test.queue}
				for member, nodes := range map[string][]string{"east": test.east, "west": test.west} {
					for i, text := range nodes {
						n := gpuNode(fmt.Sprint(member, "-", i), int(text[0]-'0'))
						n.Labels = map[string]string{"rack": text[1:]}
						m.nodes[n.Name] = n
					}
				}
				test.check(m)
			})
		})
	}
}
