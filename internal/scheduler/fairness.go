package scheduler

import "time"

// balanceTime is how long a queue must be above the others' share for that excess to count twice.
const balanceTime = 30 * time.Minute

// balance evens out over time what whole gangs cannot at any one moment: two queues with weights
// 2 and 1 cannot split four nodes. Only queues that both have gangs waiting owe each other
// anything, so nobody is made to pay for having used a fleet that was idle.
func (s *Scheduler) balance(now time.Time) {
	elapsed := now.Sub(s.balancedAt).Seconds() / balanceTime.Seconds()
	s.balancedAt = now
	var mean, rivals float64
	for _, q := range s.queues {
		if q.contending {
			mean, rivals = mean+q.contendedShare, rivals+1
		}
	}
	mean /= max(rivals, 1)
	for _, q := range s.queues {
		if q.debt = min(max(q.debt+(q.contendedShare-mean)*elapsed, -mean), mean); !q.contending {
			q.debt = 0
		}
	}
}

// noteShares records the shares that hold until the next pass.
func (s *Scheduler) noteShares() {
	for _, q := range s.queues {
		q.contendedShare = s.fairnessOf(q).share
		q.contending = len(q.groups) > 0 && q.contendedShare >= 0
	}
}

// turn orders queues. Any that is owed some of its guarantee, and has borrowed nothing, is before all others.
func (s *Scheduler) turn(q *queue) float64 {
	share := s.fairnessOf(q).share
	if share < 0 {
		return share - 2
	}
	return share + q.debt
}

// fairness is how a queue stands against the others.
type fairness struct {
	version, reshapedAt uint64
	borrowed            vector
	// share is the largest part of the fleet that it has borrowed of any resource, over its
	// weight. If it has borrowed nothing, share is below zero by the part of its guarantee that is unused.
	share float64
	// owed says that some of its guarantee is unused.
	owed bool
}

func (s *Scheduler) fairnessOf(q *queue) *fairness {
	f := &q.fairness
	if f.version == q.version && f.reshapedAt == s.reshapedAt {
		return f
	}
	clear(f.borrowed)
	*f = fairness{version: q.version, reshapedAt: s.reshapedAt, borrowed: f.borrowed}
	unused := 0.0
	for _, quota := range q.quotas {
		f.borrowed = quota.borrowed(quota.settled, f.borrowed)
		for _, b := range quota.guaranteed {
			unused = max(unused, 1-float64(quota.settled.at(b.dim))/float64(b.amount))
		}
	}
	for dim, amount := range f.borrowed {
		if dim != dimPods && amount > 0 {
			f.share = max(f.share, float64(amount)/float64(max(s.capacity.at(dim), amount))/float64(q.weight()))
		}
	}
	if f.owed = unused > 0; f.share == 0 {
		f.share = -unused
	}
	return f
}
