package audit

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

var a1, a2, b1 = Attempt{"a", 1}, Attempt{"a", 2}, Attempt{"b", 1}

// sound is a run in which a fills east, is stopped, and finishes on west, while b takes its place and fails as it must.
func sound() Evidence {
	return Evidence{
		Nodes:  map[string]map[string]int{"east": {"e1": 8, "e2": 8}, "west": {"w1": 8, "w2": 8}},
		Limits: map[string]int{"capped": 24},
		Jobs:   map[string]Job{"a": {Pods: 2, Queue: "capped"}, "b": {Pods: 1, Queue: "capped", Doomed: true}},
		Objects: []Object{
			{a1, "jobs/a", "east", 10}, {a2, "jobs/a", "west", 30}, {b1, "jobs/b", "east", 40},
		},
		Pods: []Pod{
			{a1, "a-0", "east", "e1", 8, 11, 13, 20, false}, {a1, "a-1", "east", "e2", 8, 12, 14, 21, false},
			{a2, "a-0", "west", "w1", 8, 31, 33, 50, false}, {a2, "a-1", "west", "w2", 8, 32, 34, 51, false},
			{b1, "b-0", "east", "e1", 8, 41, 42, 52, false},
		},
		Trace: []Line{
			{a1, 0, Started}, {a1, 1, Started}, {a1, 0, Finished}, {a1, 1, Stopped},
			{a2, 0, Started}, {a2, 1, Started}, {b1, 0, Started}, {a2, 1, Finished}, {a2, 0, Finished}, {b1, 0, Failed},
		},
		Claims: map[string]Claim{"a": {true, 60}, "b": {false, 61}},
		Wanted: map[string]int{"east": 2}, Serving: map[string]int{"east": 2},
	}
}

func exclusive(e *Evidence) { e.Jobs["a"] = Job{Pods: 2, Exclusive: true} }

func TestAtEnd(t *testing.T) {
	for _, c := range []struct {
		name   string
		change func(*Evidence)
		want   []string
	}{
		{"a sound run", func(*Evidence) {}, nil},
		{"an exclusive job whose attempts take turns", exclusive, nil},

		{"each rank finishes, but in another attempt", func(e *Evidence) { e.Trace[8].Step = Stopped },
			[]string{"lost: a: it is said to have succeeded, but in no attempt did all its ranks finish"}},
		{"one rank finishes twice", func(e *Evidence) { e.Trace[8].Rank = 1 },
			[]string{"lost: a: it is said to have succeeded, but in no attempt did all its ranks finish"}},
		{"a good job is given up", func(e *Evidence) { e.Claims["a"] = Claim{false, 60} },
			[]string{"lost: a: it is said to have failed, but its program succeeds within its retries"}},
		{"a doomed job is given up before it fails", func(e *Evidence) { e.Trace[9].Step = Stopped },
			[]string{"lost: b: it is said to have failed, but none of its ranks has"}},

		{"an attempt is split", func(e *Evidence) { e.Objects = append(e.Objects, Object{a2, "configmaps/a", "east", 45}) },
			[]string{"doubled: a: attempt 2 has objects on both west and east"}},
		{"a component is made again", func(e *Evidence) { e.Objects = append(e.Objects, Object{a1, "jobs/a", "east", 45}) },
			[]string{"doubled: a: jobs/a of attempt 1 was created again"}},
		{"a finished job runs again", func(e *Evidence) { e.Objects = append(e.Objects, Object{Attempt{"a", 3}, "jobs/a", "east", 70}) },
			[]string{"doubled: a: jobs/a of attempt 3 was created after the job had ended"}},
		{"a job leaves a copy on a lost member", func(e *Evidence) { e.Limits, e.Pods[1].Ended = nil, 35 }, nil},
		{"an exclusive job does so", func(e *Evidence) { exclusive(e); e.Pods[1].Ended = 0 },
			[]string{"doubled: a: attempt 1 on east and attempt 2 on west had pods on nodes at once"}},
		{"two attempts share a member", func(e *Evidence) { e.Pods = append(e.Pods, Pod{a1, "a-2", "west", "w1", 0, 35, 36, 37, false}) },
			[]string{"doubled: a: attempt 2 on west and attempt 1 on west had pods on nodes at once"}},
		{"an exclusive process outlives its pod", func(e *Evidence) { exclusive(e); e.Trace[3], e.Trace[4] = e.Trace[4], e.Trace[3] },
			[]string{"doubled: a: attempt 1 still ran after attempt 2 had started"}},

		{"a pod waits on a full member", func(e *Evidence) { e.Pods[4].Created = 19 },
			[]string{"over-booked: b: at revision 19 its pod brought member east to 24 of 16 GPUs"}},
		{"a pod is bound to a full node", func(e *Evidence) { e.Pods[1].Node = "e1" },
			[]string{"over-booked: a: at revision 14 its pod brought node e1 to 16 of 8 GPUs"}},
		{"a queue passes its limit", func(e *Evidence) { e.Limits["capped"] = 23 },
			[]string{"over-booked: b: at revision 41 its pod brought queue capped to 24 of 23 GPUs"}},

		{"a job never ends", func(e *Evidence) { delete(e.Claims, "a") }, []string{"stuck: a: it has not ended"}},
		{"a cancelled job need not end", func(e *Evidence) { e.Jobs["c"] = Job{Cancelled: true} }, nil},
		{"a service ignores its policy", func(e *Evidence) { e.Serving["west"] = 1 },
			[]string{"stuck: the service's pods are map[east:2 west:1], and its policy asks for map[east:2]"}},
		{"an object stays", func(e *Evidence) { e.Remains = []string{"/east/jobs/default/a"} }, []string{"left behind: /east/jobs/default/a"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			evidence := sound()
			c.change(&evidence)
			var got []string
			for _, v := range AtEnd(evidence) {
				got = append(got, v.String())
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("violations (-want +got):\n%s", diff)
			}
		})
	}
}
