package usage

import (
	"math"
	"slices"
	"time"
)

const (
	// MaxEntries bounds the books, so that they fit in one object.
	MaxEntries = 10_000
	// Other stands for the names that were merged to keep them so.
	Other = "(other)"
	day   = 24 * time.Hour
	// keptMonths is how many are kept before the present one.
	keptMonths = 24
)

// detail is for how long entries stay by the hour and by the day, and for how long they keep each name.
type detail struct{ hours, days, users, namespaces time.Duration }

const forEver = time.Duration(math.MaxInt64)

// details are tried in turn. No step loses a queue's total for a month.
var details = []detail{
	{2 * day, 92 * day, forEver, forEver}, {day / 4, 35 * day, forEver, forEver}, {0, 7 * day, forEver, forEver}, {0, 0, forEver, forEver},
	{0, 0, 92 * day, forEver}, {0, 0, -1, forEver}, {0, 0, -1, 92 * day}, {0, 0, -1, -1},
}

// Compact merges older entries into longer periods, as far as it must.
func (b Books) Compact() Books {
	for i := 0; i == 0 || (i < len(details) && len(b.Entries) > MaxEntries); i++ {
		b.Entries = b.merged(details[i])
	}
	b.Entries = b.Entries[max(len(b.Entries)-MaxEntries, 0):]
	return b
}

func (b Books) merged(d detail) []Entry {
	type key struct {
		Account
		period int64
	}
	var entries []Entry
	positions, oldest := map[key]int{}, MonthOf(b.Through).AddDate(0, -keptMonths, 0)
	for _, e := range b.Entries {
		age, period := b.Through.Sub(e.To), MonthOf(e.From)
		if age < d.hours {
			period = e.From.Truncate(time.Hour)
		} else if age < d.days {
			period = e.From.Truncate(day)
		}
		if age > d.users {
			e.User, e.Member = Other, Other
		}
		if age > d.namespaces {
			e.Namespace = Other
		}
		k := key{e.Account, period.Unix()}
		if at, known := positions[k]; known {
			entries[at] = Entry{e.Account, entries[at].plus(e.Amount), earliest(entries[at].From, e.From), latest(entries[at].To, e.To)}
		} else if !e.From.Before(oldest) {
			positions[k], entries = len(entries), append(entries, e)
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return a.From.Compare(b.From) })
	return entries
}
