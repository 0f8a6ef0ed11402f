package provision

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	clusterv1beta1 "sealift.dev/sealift/api/cluster/v1beta1"
)

// deadline is counted from the second that is stored.
func (s *site) deadline() time.Time { return s.order.Since.Truncate(time.Second).Add(s.menu.ready) }

// expire keeps the time that a site has waited for nodes, and gives up on those that are late.
func (p *plan) expire(s *site) {
	late := slices.DeleteFunc(slices.Clone(s.entries()), func(entry clusterv1beta1.Worker) bool { return s.owed(entry) == 0 })
	switch {
	case s.next.IsPaused():
		return
	case s.Usable && len(late) == 0:
		s.order.Since = nil
	case s.order.Since == nil && (s.Usable || !s.Member.Joined):
		s.order.Since = new(metav1.NewTime(p.Now))
	}
	failure := s.Status.FailureMessage
	if s.order.Since == nil || ((failure == "" || s.Member.Joined) && !p.due(s.deadline())) {
		return
	}
	message := fmt.Sprintf("cluster %s was not ready after %s%s", s.Name, s.menu.ready, aside(s.progress()))
	if failure != "" {
		message = "cluster " + s.Name + " failed: " + failure
	}
	switch s.order.Since, s.reasons = nil, append(s.reasons, message); {
	case !s.Member.Joined:
		s.doomed = true
		p.setBack(s, "", message)
	case s.Member.Reached:
		// Nothing can be said of one that has joined and is out of reach. It stays.
		p.dropLate(s, late, message)
	}
}

// dropLate stops waiting for some entries' nodes. The cluster goes too, unless it has something else to offer.
func (p *plan) dropLate(s *site, late []clusterv1beta1.Worker, message string) {
	whole := false
	for i, entry := range s.entries() {
		if own := s.pools[entry.Name]; slices.ContainsFunc(late, func(other clusterv1beta1.Worker) bool { return other.Name == entry.Name }) {
			// A provider that chooses might take a late node for a sound one, and a busy one in its place.
			if !p.WholePools || len(own.rooms) <= int(own.arrived) || !slices.ContainsFunc(own.rooms, s.busy) {
				s.entries()[i].Replicas = new(own.arrived)
			}
			p.setBack(s, entry.Name, message)
		} else {
			whole = whole || own.arrived > 0
		}
	}
	if s.doomed = !whole && !s.occupied(); s.doomed {
		s.vacates = names(s.Rooms)
	}
}
