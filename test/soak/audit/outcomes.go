package audit

import (
	"maps"
	"slices"
)

// Finishes counts, for each job, the attempts in which every rank ran to its end.
func Finishes(e Evidence) map[string]int {
	ranks, finishes := map[Attempt]map[int]bool{}, map[string]int{}
	for _, line := range e.Trace {
		if line.Step != Finished || ranks[line.Attempt][line.Rank] {
			continue
		}
		if ranks[line.Attempt] == nil {
			ranks[line.Attempt] = map[int]bool{}
		}
		if ranks[line.Attempt][line.Rank] = true; len(ranks[line.Attempt]) == e.Jobs[line.Job].Pods {
			finishes[line.Job]++
		}
	}
	return finishes
}

// falseClaims finds the jobs that the hub has closed without their work being done.
func falseClaims(e Evidence) (found []Violation) {
	finishes, failed := Finishes(e), map[string]bool{}
	for _, line := range e.Trace {
		failed[line.Job] = failed[line.Job] || line.Step == Failed
	}
	for _, name := range slices.Sorted(maps.Keys(e.Claims)) {
		switch job, claim := e.Jobs[name], e.Claims[name]; {
		case claim.Succeeded && finishes[name] == 0:
			found = append(found, violation(Lost, name, "it is said to have succeeded, but in no attempt did all its ranks finish"))
		case !claim.Succeeded && !job.Doomed:
			found = append(found, violation(Lost, name, "it is said to have failed, but its program succeeds within its retries"))
		case !claim.Succeeded && !failed[name]:
			found = append(found, violation(Lost, name, "it is said to have failed, but none of its ranks has"))
		}
	}
	return found
}
