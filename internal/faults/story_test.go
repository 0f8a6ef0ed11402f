package faults

import (
	"fmt"
	"strings"
)

// event is a fault, or something that comes of one. The tests fail if any never happens.
type event string

// Faults of requests and watches.
const (
	crashBeforeWrite event = "the hub dies before a write"
	crashAfterWrite  event = "the hub dies after a write"
	lostRequest      event = "a request is lost"
	lostReply        event = "a reply is lost"
	lateWrite        event = "a write times out, and lands later"
	slowRequest      event = "a request is slow"
	stalledWatch     event = "a watch stalls"
	staleTakeover    event = "a new leader's cache is behind"
)

// Faults of the fleet, and what people do to it.
const (
	hubKilled     event = "the hub is killed"
	memberCut     event = "a member is cut off"
	memberFenced  event = "a member is fenced"
	memberDrained event = "a member is drained"
	nodeSilenced  event = "a node goes silent"
	podEvicted    event = "a member evicts a pod"
	podCrashed    event = "a pod crashes"
	roomTaken     event = "someone else's pod takes room"
	jobSuspended  event = "a job is suspended"
	jobBlinks     event = "a job is suspended for a moment"
	jobDeleted    event = "a job is deleted"
)

// What comes of them.
const (
	conflict       event = "a write meets a conflict"
	oldReport      event = "the lifecycle meets an older attempt's report"
	doubted        event = "a live read stops a decision"
	reorderedWrite event = "a report overwrites a newer one"
	reportPutOff   event = "a report is put off"
	phasePutOff    event = "a job's first phase is put off"
	placedEarly    event = "a binding is created with its placement"
	gaveUp         event = "the room of a binding that never came is freed"
	heldUp         event = "a decision waits for a write that may yet land"
	adopted        event = "delivery finds its own unrecorded Job"
	strayed        event = "a pod is bound beyond its plan"
	partlyBound    event = "a gang is partly bound"
	abandoned      event = "a Work is left for the sweep"
	ranTwice       event = "a Restart job runs on two members"
	forcedOut      event = "a pod is deleted by force"
	succeeded      event = "an attempt succeeds"
	failed         event = "a job fails"
	retried        event = "an attempt is retried"
	preempted      event = "an attempt is preempted"
	displaced      event = "an attempt is withdrawn unscheduled"
	failedOver     event = "an attempt leaves a lost member"
	movedOn        event = "an attempt leaves a drained member"
	lostNode       event = "an attempt loses a node"
	neverFits      event = "a job waits for ever, and says why"
)

var (
	wireFaults = []event{crashBeforeWrite, crashAfterWrite, lostRequest, lostReply, lateWrite, slowRequest, stalledWatch, staleTakeover}
	outcomes   = []event{
		conflict, oldReport, doubted, reorderedWrite, reportPutOff, phasePutOff, placedEarly, heldUp, adopted, strayed, partlyBound, abandoned, ranTwice, forcedOut,
		succeeded, failed, retried, preempted, displaced, failedOver, movedOn, lostNode, neverFits,
	}
	fleetFaults = []event{hubKilled, memberCut, memberFenced, memberDrained, nodeSilenced, podEvicted, podCrashed, roomTaken, jobSuspended, jobBlinks, jobDeleted}
)

// story is what a run leaves behind.
type story struct {
	counts map[event]int
	steps  int
	// trace is nil unless it was asked for.
	trace  *strings.Builder
	broken *violation
}

// tell adds a line to the trace.
func (w *world) tell(format string, args ...any) {
	if w.trace != nil {
		fmt.Fprintf(w.trace, "%9.3fs  %s\n", w.elapsed.Seconds(), fmt.Sprintf(format, args...))
	}
}

func (w *world) note(e event, subject string) {
	if w.counts[e]++; w.trace != nil {
		w.tell("! %s: %s", e, subject)
	}
}
