package scheduler

import (
	"slices"
	"strings"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
)

// admit checks everything but room, and gives the gang as the member would see it.
func (s *Scheduler) admit(c *class, m *member) (*layout, Verdict) {
	v := Verdict{Member: m.Name, Pods: c.pods, Fits: -1}
	if v.Obstacle, v.Detail = s.obstacle(c, m); v.Obstacle != ObstacleNone {
		v.Never = v.Obstacle != ObstacleUnavailable && v.Obstacle != ObstacleBarred
		return nil, v
	}
	l, problem := s.tailor(c.demand, m)
	if lacked := m.lacks(c.demand); lacked != nil {
		problem = "has no " + lacked.String() + " of its own"
	}
	if problem != "" {
		v.Obstacle, v.Detail, v.Never = ObstaclePolicy, problem, true
	} else if v.Detail, v.Never = s.overQuota(c.demand, l, m); v.Detail != "" {
		v.Obstacle = ObstacleResourceQuota
	}
	return l, v
}

func (s *Scheduler) obstacle(c *class, m *member) (Obstacle, string) {
	switch {
	case len(c.needs.Members) > 0 && !slices.Contains(c.needs.Members, m.Name):
		return ObstacleNotListed, ""
	case !c.queue.members.Matches(m.Labels):
		return ObstacleNotSelected, c.queue.name
	case m.Workspace != "" && m.Workspace != s.WorkspaceOf(c.namespace):
		return ObstacleWorkspace, m.Workspace
	case !m.usable():
		return ObstacleUnavailable, m.Unavailable
	}
	var unserved, denied []string
	for _, kind := range c.needs.Kinds {
		if allowed, served := m.Kinds[kind]; !served {
			unserved = append(unserved, kind.String())
		} else if !allowed {
			denied = append(denied, kind.String())
		}
	}
	barred := slices.IndexFunc(c.needs.Barred, func(bar sealiftv1alpha1.Bar) bool { return bar.Member == m.Name })
	switch {
	case len(unserved) > 0:
		return ObstacleKindNotServed, strings.Join(unserved, ", ")
	case len(denied) > 0:
		return ObstacleKindNotAllowed, strings.Join(denied, ", ")
	case m.ClosedNamespaces.Has(c.namespace):
		return ObstacleNamespace, c.namespace
	case barred >= 0:
		return ObstacleBarred, c.needs.Barred[barred].Message
	}
	return ObstacleNone, ""
}
