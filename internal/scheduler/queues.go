package scheduler

import (
	"cmp"
	"maps"
	"math"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
)

// queue outlives its Queue for as long as the scheduler does; defined is false meanwhile.
type queue struct {
	name    string
	defined bool
	spec    sealiftv1alpha1.QueueSpec
	spent   string
	// The last quota matches every node.
	quotas               []*quota
	namespaces, members  labels.Selector
	limited, guarantees  bool
	guaranteedDimensions vector // 1 for each that some quota guarantees

	tenants  map[*tenant]bool
	stakes   []stake
	users    map[string]*user
	groups   []*group
	earmarks []*earmark
	// services counts the tenants that are shares of one.
	services int32
	waiting  int32
	pending  vector

	// version rises with every change to what it holds or has waiting.
	version uint64
	// freedAt is when it last gave room back, and checkedAt when none of its gangs was last found to fit.
	freedAt, checkedAt uint64
	// unlimitedAt is when it last gave room back while a limit was close enough to stop some gang.
	unlimitedAt uint64
	// largest has, of each resource, the most that any of its gangs has asked for.
	largest  vector
	fairness fairness
	// debt is how far above the others' its share has been, while it was contending with them.
	debt, contendedShare float64
	contending           bool
}

type user struct{ devices, cpu int64 }

type quota struct {
	index             int
	selector          map[string]string
	guaranteed, limit []bound
	// used is what its tenants hold, and promised what its earmarks will. settled is
	// what it will hold once the evictions that are under way have run their course.
	used, promised, settled vector
	// reclaimed is the part of settled that was won back from borrowers.
	reclaimed vector
}

type bound struct {
	dim    int
	amount int64
}

// charge is a gang's part in one quota.
type charge struct {
	quota  *quota
	amount vector
}

func (s *Scheduler) queue(name string) *queue {
	at, found := slices.BinarySearchFunc(s.queues, name, func(q *queue, name string) int { return cmp.Compare(q.name, name) })
	if !found {
		s.queues = slices.Insert(s.queues, at, &queue{name: name, quotas: []*quota{{}}, tenants: map[*tenant]bool{}, users: map[string]*user{}, version: 1})
	}
	return s.queues[at]
}

func (s *Scheduler) definedQueue(name string) *queue {
	if at, found := slices.BinarySearchFunc(s.queues, name, func(q *queue, name string) int { return cmp.Compare(q.name, name) }); found && s.queues[at].defined {
		return s.queues[at]
	}
	return nil
}

func (q *queue) user(name string) *user {
	if q.users[name] == nil {
		q.users[name] = &user{}
	}
	return q.users[name]
}

func (q *queue) changed() { q.version++ }

// giveBack notes that some charges have just been released. Far from its limits, that lets no gang in elsewhere.
func (q *queue) giveBack(charges []charge, clock uint64) {
	q.freedAt = clock
	for _, c := range charges {
		for _, b := range c.quota.limit {
			if b.amount-c.quota.used.at(b.dim)-c.quota.promised.at(b.dim)-c.amount.at(b.dim) < q.largest.at(b.dim) {
				q.unlimitedAt = clock
			}
		}
	}
}

func (q *queue) weight() int32 { return max(ptr.Deref(q.spec.Weight, 1), 1) }

// SetQueue adds a queue or changes it.
func (s *Scheduler) SetQueue(name string, spec sealiftv1alpha1.QueueSpec) {
	q := s.queue(name)
	for _, e := range slices.Clone(q.earmarks) {
		// Others have been evicted for the gang of a firm one, so it stays for as long as it is sound.
		if e.firm {
			e.count(-1)
		} else {
			s.unmark(e)
		}
	}
	tenants := slices.Collect(maps.Keys(q.tenants))
	slices.SortFunc(tenants, func(a, b *tenant) int { return cmp.Compare(a.id, b.id) })
	for _, t := range tenants {
		t.count(-1)
	}
	q.defined, q.spec, q.namespaces, q.members = true, spec, selector(spec.NamespaceSelector), selector(spec.MemberSelector)
	q.quotas, q.limited, q.guarantees, q.guaranteedDimensions = nil, false, false, nil
	for index, spec := range append(slices.Clone(spec.Quotas), sealiftv1alpha1.Quota{}) {
		next := &quota{index: index, selector: spec.NodeSelector}
		for _, name := range slices.Sorted(maps.Keys(spec.Guaranteed)) {
			if dim := s.dims.of(name); amountOf(spec.Guaranteed[name], dim) > 0 {
				next.guaranteed = append(next.guaranteed, bound{dim, amountOf(spec.Guaranteed[name], dim)})
				q.guarantees, q.guaranteedDimensions = true, q.guaranteedDimensions.grown(dim+1)
				q.guaranteedDimensions[dim] = 1
			}
		}
		for _, name := range slices.Sorted(maps.Keys(spec.Limit)) {
			next.limit, q.limited = append(next.limit, bound{s.dims.of(name), amountOf(spec.Limit[name], s.dims.of(name))}), true
		}
		if q.quotas = append(q.quotas, next); len(spec.NodeSelector) == 0 {
			break
		}
	}
	for _, t := range tenants {
		t.count(+1)
	}
	for _, e := range q.earmarks {
		e.charges = nil
		for _, o := range e.occupants {
			e.charges = q.charge(e.charges, o.node.has, o.request, o.count)
		}
		e.count(+1)
	}
	q.changed()
	s.restand()
}

// RemoveQueue stops no gang. Those that hold room are from then on borrowing it.
func (s *Scheduler) RemoveQueue(name string) {
	s.SetQueue(name, sealiftv1alpha1.QueueSpec{})
	s.queue(name).defined = false
}

// selector takes one that does not parse to match nothing.
func selector(spec *metav1.LabelSelector) labels.Selector {
	if spec == nil {
		return labels.Everything()
	}
	if parsed, err := metav1.LabelSelectorAsSelector(spec); err == nil {
		return parsed
	}
	return labels.Nothing()
}

func (q *queue) quotaOf(matches func(map[string]string) bool) *quota {
	for _, candidate := range q.quotas[:len(q.quotas)-1] {
		if matches(candidate.selector) {
			return candidate
		}
	}
	return q.quotas[len(q.quotas)-1]
}

func (q *queue) charge(charges []charge, matches func(map[string]string) bool, request vector, pods int32) []charge {
	return addCharge(charges, q.quotaOf(matches), request, pods)
}

func addCharge(charges []charge, target *quota, request vector, pods int32) []charge {
	at := slices.IndexFunc(charges, func(c charge) bool { return c.quota == target })
	if at < 0 {
		at, charges = len(charges), append(charges, charge{quota: target})
	}
	charges[at].amount = charges[at].amount.add(request, int64(pods))
	return charges
}

func (q *quota) guarantee(dim int) int64 {
	for _, b := range q.guaranteed {
		if b.dim == dim {
			return b.amount
		}
	}
	return 0
}

// covers reports whether a gang asks for something that the queue has a guarantee of.
func (q *queue) covers(total vector) bool {
	for dim, guaranteed := range q.guaranteedDimensions {
		if guaranteed > 0 && total.at(dim) > 0 {
			return true
		}
	}
	return false
}

// borrows reports whether some charges lie outside the guarantee, once a part of what is settled has gone.
// Only the resources that the queue has some guarantee of are weighed: a guarantee of GPUs covers the CPUs beside them.
func (q *queue) borrows(charges []charge, gone map[*quota]vector) bool {
	covered := false
	for _, c := range charges {
		for dim, guaranteed := range q.guaranteedDimensions {
			if guaranteed > 0 && c.amount.at(dim) > 0 {
				if covered = true; c.quota.settled.at(dim)-gone[c.quota].at(dim) > c.quota.guarantee(dim) {
					return true
				}
			}
		}
	}
	return !covered
}

// borrowed is the part of some use that the quota's guarantee does not cover.
// A resource that it does not name is borrowed in the same proportion as those that it does.
func (q *quota) borrowed(use, into vector) vector {
	part, covered := 0.0, false
	for _, b := range q.guaranteed {
		if used := use.at(b.dim); used > 0 {
			part, covered = max(part, float64(used-b.amount)/float64(used)), true
		}
	}
	into = into.grown(len(use))
	for dim, used := range use {
		switch guaranteed := q.guarantee(dim); {
		case guaranteed > 0 || !covered:
			into[dim] += max(used-guaranteed, 0)
		default:
			into[dim] += int64(math.Round(part * float64(used)))
		}
	}
	return into
}

// Usage gives the status of a queue.
func (s *Scheduler) Usage(name string) sealiftv1alpha1.QueueStatus {
	s.refresh()
	q := s.queue(name)
	status := sealiftv1alpha1.QueueStatus{Running: int32(len(q.tenants)) - q.services, Waiting: q.waiting, Pending: s.dims.list(q.pending)}
	if len(q.spec.Quotas) > 0 {
		status.Quotas = make([]sealiftv1alpha1.QuotaUsage, len(q.spec.Quotas))
	}
	var used, borrowed vector
	for i, quota := range q.quotas {
		if used, borrowed = used.add(quota.used, 1), quota.borrowed(quota.used, borrowed); i < len(status.Quotas) {
			status.Quotas[i] = sealiftv1alpha1.QuotaUsage{Used: s.dims.list(quota.used), Borrowed: s.dims.list(quota.borrowed(quota.used, nil))}
		}
	}
	status.Used, status.Borrowed = s.dims.list(used), s.dims.list(borrowed)
	return status
}

// ChangedQueues lists the queues whose Usage may have changed since the last call.
func (s *Scheduler) ChangedQueues() []string {
	var names []string
	for _, q := range s.queues {
		if s.reported[q] != q.version {
			s.reported[q], names = q.version, append(names, q.name)
		}
	}
	return names
}
