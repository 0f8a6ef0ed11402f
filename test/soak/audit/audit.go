// Package audit judges a soak by what the members stored and what the jobs' processes wrote.
// It is pure, and imports nothing of Sealift, so that it cannot share a mistake with it.
package audit

import (
	"fmt"
	"maps"
	"slices"
)

// Kind is a way to break a promise.
type Kind string

// The kinds.
const (
	Lost       Kind = "lost"
	Doubled    Kind = "doubled"
	OverBooked Kind = "over-booked"
	Stuck      Kind = "stuck"
	LeftBehind Kind = "left behind"
)

// Violation is one broken promise.
type Violation struct {
	Kind Kind
	// Job is empty if none is concerned.
	Job  string
	What string
}

func (v Violation) String() string {
	if v.Job == "" {
		return fmt.Sprintf("%s: %s", v.Kind, v.What)
	}
	return fmt.Sprintf("%s: %s: %s", v.Kind, v.Job, v.What)
}

func violation(kind Kind, job, format string, args ...any) Violation {
	return Violation{Kind: kind, Job: job, What: fmt.Sprintf(format, args...)}
}

// SoFar finds what must not happen at any time, whatever has failed.
func SoFar(e Evidence) []Violation {
	return slices.Concat(falseClaims(e), repeats(e), overlaps(e), overBookings(e))
}

// AtEnd also finds what should have happened by the time that the faults have long stopped.
func AtEnd(e Evidence) []Violation {
	found := SoFar(e)
	for _, job := range Open(e) {
		found = append(found, violation(Stuck, job, "it has not ended"))
	}
	if !maps.Equal(e.Serving, e.Wanted) {
		found = append(found, violation(Stuck, "", "the service's pods are %v, and its policy asks for %v", e.Serving, e.Wanted))
	}
	for _, object := range e.Remains {
		found = append(found, violation(LeftBehind, "", "%s", object))
	}
	return found
}

// Open lists the jobs whose users still wait for an outcome.
func Open(e Evidence) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(e.Jobs)), func(name string) bool {
		return e.Claims[name].At != 0 || e.Jobs[name].Cancelled
	})
}
