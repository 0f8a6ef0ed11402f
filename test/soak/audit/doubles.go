package audit

import (
	"maps"
	"slices"
)

// repeats finds attempts that were delivered twice, or after their job had been closed.
func repeats(e Evidence) (found []Violation) {
	type component struct {
		Attempt

		name string
	}
	made, members := map[component]bool{}, map[Attempt]string{}
	for _, o := range e.Objects {
		switch closed, first := e.Claims[o.Job].At, members[o.Attempt]; {
		case first != "" && first != o.Member:
			found = append(found, violation(Doubled, o.Job, "attempt %d has objects on both %s and %s", o.Number, first, o.Member))
		case made[component{o.Attempt, o.Name}]:
			found = append(found, violation(Doubled, o.Job, "%s of attempt %d was created again", o.Name, o.Number))
		case closed != 0 && o.Created > closed:
			found = append(found, violation(Doubled, o.Job, "%s of attempt %d was created after the job had ended", o.Name, o.Number))
		}
		made[component{o.Attempt, o.Name}], members[o.Attempt] = true, o.Member
	}
	return found
}

// overlaps finds two attempts of a job at once. A job that is not exclusive may have left the older on a lost member.
func overlaps(e Evidence) []Violation {
	found, earlier, newest := map[string]Violation{}, map[string][]Pod{}, map[string]int{}
	for _, pod := range e.Pods {
		for _, other := range earlier[pod.Job] {
			if other.Number != pod.Number && pod.runsBeside(other) && (e.Jobs[pod.Job].Exclusive || pod.Member == other.Member) {
				found[pod.Job] = violation(Doubled, pod.Job, "attempt %d on %s and attempt %d on %s had pods on nodes at once", other.Number, other.Member, pod.Number, pod.Member)
			}
		}
		earlier[pod.Job] = append(earlier[pod.Job], pod)
	}
	// A process can outlive its pod's record.
	for _, line := range e.Trace {
		if newest[line.Job] = max(newest[line.Job], line.Number); line.Number < newest[line.Job] && e.Jobs[line.Job].Exclusive {
			found[line.Job] = violation(Doubled, line.Job, "attempt %d still ran after attempt %d had started", line.Number, newest[line.Job])
		}
	}
	var inOrder []Violation
	for _, job := range slices.Sorted(maps.Keys(found)) {
		inOrder = append(inOrder, found[job])
	}
	return inOrder
}

func (p Pod) runsBeside(other Pod) bool { return p.runsAt(other.Bound) || other.runsAt(p.Bound) }

func (p Pod) runsAt(moment Revision) bool {
	return p.Bound != 0 && p.Bound <= moment && (p.Ended == 0 || moment < p.Ended)
}
