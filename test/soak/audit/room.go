package audit

import (
	"cmp"
	"slices"
)

// room is a node, a member or a queue.
type room struct {
	name string
	gpus int
}

// booking is a pod's taking of GPUs, or its giving them back.
type booking struct {
	room room
	at   Revision
	gpus int
	job  string
}

// overBookings finds the first moment at which each room held more than it has.
//
// A member's own scheduler would keep its nodes from overflowing, whatever the hub sent it.
// So a pod counts against its member and its queue from its creation, bound or not.
func overBookings(e Evidence) (found []Violation) {
	var bookings []booking
	book := func(r room, pod Pod, from Revision) {
		if bookings = append(bookings, booking{r, from, pod.GPUs, pod.Job}); pod.Ended != 0 {
			bookings = append(bookings, booking{r, pod.Ended, -pod.GPUs, pod.Job})
		}
	}
	for _, pod := range e.Pods {
		member := room{name: "member " + pod.Member}
		for _, gpus := range e.Nodes[pod.Member] {
			member.gpus += gpus
		}
		if book(member, pod, pod.Created); pod.Bound != 0 {
			book(room{"node " + pod.Node, e.Nodes[pod.Member][pod.Node]}, pod, pod.Bound)
		}
		if queue := e.Jobs[pod.Job].Queue; e.Limits[queue] > 0 {
			book(room{"queue " + queue, e.Limits[queue]}, pod, pod.Created)
		}
	}
	slices.SortStableFunc(bookings, func(a, b booking) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.gpus, b.gpus)) })

	taken, reported := map[room]int{}, map[room]bool{}
	for _, b := range bookings {
		if taken[b.room] += b.gpus; taken[b.room] > b.room.gpus && !reported[b.room] {
			reported[b.room] = true
			found = append(found, violation(OverBooked, b.job, "at revision %d its pod brought %s to %d of %d GPUs", b.at, b.room.name, taken[b.room], b.room.gpus))
		}
	}
	return found
}
