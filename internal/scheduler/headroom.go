package scheduler

import "math"

const unlimited = math.MaxInt64 / 2

// budgets is what the gang may take from each of its queue's quotas.
func (t terms) budgets(dims int) []vector {
	q := t.queue
	if q == nil || (!q.limited && !t.guaranteed) {
		return nil
	}
	budgets := make([]vector, len(q.quotas))
	for i, quota := range q.quotas {
		budgets[i] = make(vector, dims)
		for dim := range dims {
			budgets[i][dim] = t.headroom(quota, dim)
		}
	}
	return budgets
}

// taken is how much of a quota others have: against its limit, or else against its guarantee.
func (t terms) taken(q *quota, dim int, settled bool) int64 {
	taken := q.used.at(dim) + q.promised.at(dim)
	if settled {
		taken = q.settled.at(dim)
	}
	if t.view != viewNow {
		return 0
	}
	less := func(charges []charge) {
		for _, c := range charges {
			if c.quota == q {
				taken -= c.amount.at(dim)
			}
		}
	}
	for _, gone := range t.gone {
		if gone.held() && (!settled || !gone.leaving) {
			less(gone.charges)
		}
	}
	for _, e := range t.lifted {
		if !settled || e.firm {
			less(e.charges)
		}
	}
	return taken
}

// affords is a quick check that the budgets, taken together, hold a gang's total.
func (t terms) affords(total vector) bool {
	q := t.queue
	if !q.limited && !t.guaranteed {
		return true
	}
	for dim, amount := range total {
		var room int64
		for i := 0; i < len(q.quotas) && room < amount; i++ {
			room += max(t.headroom(q.quotas[i], dim), 0)
		}
		if room < amount {
			return false
		}
	}
	return true
}

func (t terms) headroom(q *quota, dim int) int64 {
	room := int64(unlimited)
	for _, b := range q.limit {
		if b.dim == dim {
			room = b.amount - t.taken(q, dim, false)
		}
	}
	if t.guaranteed && t.queue.guaranteedDimensions.at(dim) > 0 {
		room = min(room, q.guarantee(dim)-t.taken(q, dim, true))
	}
	return room
}
