package scheduler

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"sealift.dev/sealift/internal/workload"
)

// Occupancy is a node as the ledger has it.
type Occupancy struct {
	Name string
	// Labels are shared, and must not be changed.
	Labels          map[string]string
	Ready, Cordoned bool
	GPUs            int64
	// Holders come by queue and job, and the one with no queue last.
	Holders []Holder
}

// Holder is a tenant's part of a node, bound or reserved. One with no queue stands for all other pods that have GPUs.
type Holder struct {
	Queue string
	Job   types.UID
	GPUs  int64
}

// Occupancy lists a member's nodes by name. Room that is only earmarked counts as free.
func (s *Scheduler) Occupancy(name string) []Occupancy {
	at := slices.IndexFunc(s.members, func(m *member) bool { return m.Name == name })
	if at < 0 {
		return nil
	}
	nodes, gpus := s.members[at].allNodes(), s.dims.gpuCounter()
	all := make([]Occupancy, len(nodes))
	for i, n := range nodes {
		all[i] = Occupancy{Name: n.name, Labels: n.shape.sample.Labels, Ready: n.shape.ready, Cordoned: n.shape.cordoned, GPUs: gpus(n.shape.allocatable), Holders: n.holders(gpus)}
	}
	return all
}

func (n *node) holders(gpus func(vector) int64) (all []Holder) {
	for _, o := range n.occupants {
		h := Holder{GPUs: int64(o.count) * gpus(o.request)}
		if o.tenant != nil && o.tenant.held() {
			h.Queue, h.Job = o.tenant.queue.name, o.tenant.job
		}
		if o.earmark != nil || h == (Holder{}) {
			continue
		}
		if at := slices.IndexFunc(all, func(other Holder) bool { return other.Queue == h.Queue && other.Job == h.Job }); at >= 0 {
			all[at].GPUs += h.GPUs
		} else {
			all = append(all, h)
		}
	}
	slices.SortFunc(all, func(a, b Holder) int {
		return cmp.Or(compareBools(a.Queue == "", b.Queue == ""), cmp.Compare(a.Queue, b.Queue), cmp.Compare(a.Job, b.Job))
	})
	return all
}

// gpuCounter leaves out other devices, such as network adapters. It knows a vendor's resource and a DRA class of GPUs by
// their names, and takes the largest, since one GPU may be offered under several.
func (d *dimensions) gpuCounter() func(vector) int64 {
	dims := slices.DeleteFunc(slices.Clone(d.devices), func(dim int) bool {
		return !workload.IsGPU(d.names[dim]) && !strings.HasPrefix(string(d.names[dim]), "gpu.")
	})
	return func(v vector) (count int64) {
		for _, dim := range dims {
			count = max(count, v.at(dim))
		}
		return count
	}
}
