package audit

// Revision is a moment. The local fleet's clusters share one etcd, whose revisions put all their writes in one order. Zero is never.
type Revision int64

// Evidence is all that is known of a run.
type Evidence struct {
	// Nodes has the GPUs of each node, by member. Limits has the most GPUs that a queue was ever allowed, if it has a limit.
	Nodes  map[string]map[string]int
	Limits map[string]int
	Jobs   map[string]Job

	// Pods and Objects are all that the members have ever stored for the jobs.
	Pods    []Pod
	Objects []Object
	// Trace is what the jobs' processes wrote, in the order that they did.
	Trace []Line
	// Claims are the outcomes that the hub gave its users, by job. They prove nothing, and are held against the rest.
	Claims map[string]Claim

	// Wanted has the pods that the last policy asks for on each member, and Serving those that run there.
	Wanted, Serving map[string]int
	// Remains are the objects that outlasted the deletion of all work.
	Remains []string
}

// Job is what a user asked for.
type Job struct {
	Pods      int
	Queue     string
	Exclusive bool
	// Doomed says that its program always fails, and Cancelled that its user deletes it without waiting for its end.
	Doomed, Cancelled bool
}

// Attempt is one run of a job.
type Attempt struct {
	Job    string
	Number int
}

// Pod is the life of one on a member. It has ended once it has succeeded, failed or gone.
type Pod struct {
	Attempt

	Name, Member, Node    string
	GPUs                  int
	Created, Bound, Ended Revision
	// Crowded says that the member's scheduler once found too few GPUs for it on its nodes.
	Crowded bool
}

// Object is the creation of one of an attempt's components on a member.
type Object struct {
	Attempt

	// Name has its kind too.
	Name, Member string
	Created      Revision
}

// Claim is a job's first final phase.
type Claim struct {
	Succeeded bool
	At        Revision
}

// Line is one process's word on how far it has come.
type Line struct {
	Attempt

	Rank int
	Step Step
}

// Step is a point in a process's life. One that is killed says no more.
type Step string

// The steps.
const (
	Started  Step = "started"
	Finished Step = "finished"
	Failed   Step = "failed"
	Stopped  Step = "stopped"
)
