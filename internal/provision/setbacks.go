package provision

import (
	"maps"
	"path"
	"time"
)

const (
	// The wait after a failure doubles from firstBackOff to longestBackOff, until a day has passed without one.
	firstBackOff, longestBackOff = 30 * time.Second, 4 * time.Hour
	remembered                   = 24 * time.Hour
	// lastChoiceFor is how long after that wait other choices still go first.
	lastChoiceFor = time.Hour
)

// Setbacks are the classes and the pools that have lately failed.
type Setbacks map[string]Setback

// Setback is the failures of one. It counts only while the class and its templates stay as they were.
type Setback struct {
	Recipe   string    `json:"recipe"`
	Failures int       `json:"failures"`
	Until    time.Time `json:"until"`
	Message  string    `json:"message"`
}

// Blame names a class or one of its pools.
type Blame struct{ key, recipe string }

// Note adds a failure. One that comes while the last is still waited out is taken for the same.
func (all Setbacks) Note(blame Blame, message string, now time.Time) {
	last := all[blame.key]
	if last.Recipe != blame.recipe {
		last = Setback{}
	}
	if blame.key != "" && !now.Before(last.Until) {
		all[blame.key] = Setback{blame.recipe, last.Failures + 1, now.Add(min(firstBackOff<<min(last.Failures, 16), longestBackOff)).UTC().Truncate(time.Second), message}
	}
}

func (all Setbacks) recent(now time.Time) Setbacks {
	kept := Setbacks{}
	maps.Copy(kept, all)
	maps.DeleteFunc(kept, func(_ string, s Setback) bool { return now.Sub(s.Until) > remembered })
	return kept
}

// of gives the later of a shape's own and its class's.
func (all Setbacks) of(o *offer, s *shape) (latest Setback) {
	for _, key := range []string{o.key, o.key + "/" + s.entry.Name} {
		if setback := all[key]; setback.Recipe == o.recipe && setback.Until.After(latest.Until) {
			latest = setback
		}
	}
	return latest
}

func (s Setback) weight(now time.Time) int {
	if now.Sub(s.Until) > lastChoiceFor {
		return 0
	}
	return s.Failures
}

// setBack blames one pool of a site or, with no name, its whole class.
func (p *plan) setBack(s *site, pool, message string) {
	for _, o := range s.menu.offers {
		if o.key == s.order.Choice {
			p.Decision.Setbacks.Note(Blame{path.Join(o.key, pool), o.recipe}, message, p.Now)
			return
		}
	}
}
