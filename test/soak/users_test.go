package soak

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sealift.dev/sealift/test/soak/audit"
)

const (
	burst = 25
	// backlog is how many jobs may be open when the next burst is sent. So the jobs last as long as the faults do, on any machine.
	backlog = 125
	// longestLull bounds the wait for that.
	longestLull = time.Minute
)

// submit sends jobs in bursts, and returns once their users have done all that they will.
func (r *run) submit(ctx context.Context, random *rand.Rand, jobs []job) error {
	users, ctx := errgroup.WithContext(ctx)
	for some := range slices.Chunk(jobs, burst) {
		for lull := time.Now(); r.open() > backlog && time.Since(lull) < longestLull && sleep(ctx, time.Second); {
			continue
		}
		for _, j := range some {
			r.expect(j)
			whim := between(random, 0, 2*time.Second)
			users.Go(func() error {
				if err := r.use(ctx, j, whim); err != nil {
					return fmt.Errorf("the user of %s: %w", j.name, err)
				}
				return nil
			})
		}
	}
	return users.Wait()
}

func (r *run) expect(j job) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, name := range j.names() {
		r.jobs[name] = j
	}
}

func (r *run) open() int {
	evidence := audit.Evidence{Jobs: r.asked()}
	_, _ = r.history.addTo(&evidence) // The audit reports its error.
	return len(audit.Open(evidence))
}

// use submits a job. If its fate says so, it interferes a whim after the job has reached a member, or else while it waits.
func (r *run) use(ctx context.Context, j job, whim time.Duration) error {
	object := j.manifest(r.trace)
	if err := create(ctx, r.hub, object); err != nil || (j.fate != suspended && j.fate != cancelled) {
		return err
	}
	for began := time.Now(); !r.history.started(j.name) && time.Since(began) < 20*time.Second && sleep(ctx, 250*time.Millisecond); {
		continue
	}
	if sleep(ctx, whim); j.fate == cancelled {
		return remove(ctx, r.hub, object)
	}
	suspend := func(value bool) error {
		patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec": {"suspend": %t}}`, value))
		return insist(ctx, func(ctx context.Context) error { return r.hub.Patch(ctx, object, patch) })
	}
	if err := suspend(true); err != nil {
		return err
	}
	sleep(ctx, whim)
	return suspend(false)
}

func create(ctx context.Context, hub client.Client, object client.Object) error {
	return insist(ctx, func(ctx context.Context) error { return client.IgnoreAlreadyExists(hub.Create(ctx, object)) })
}

// remove takes the object's dependents too, as kubectl does.
func remove(ctx context.Context, hub client.Client, object client.Object) error {
	return insist(ctx, func(ctx context.Context) error {
		return client.IgnoreNotFound(hub.Delete(ctx, object, client.PropagationPolicy("Background")))
	})
}
