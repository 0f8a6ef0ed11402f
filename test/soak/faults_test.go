package soak

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/install"
	"sealift.dev/sealift/internal/local/process"
)

// fault is one way to hurt the fleet. It has mended what it broke by the time it returns.
type fault struct {
	name  string
	cause func(ctx context.Context, r *run, on target) error
}

// target is drawn for each fault, which uses what it needs of it.
type target struct{ member, node string }

// The faults of one list follow each other, and overlap with those of the others.
var (
	// A lease lasts 15 s at most, so a longer pause changes the leader, and a shorter one may not.
	serverFaults = []fault{
		{"leading hubs killed", kill(leader)},
		{"leading hubs paused for 5 s", pause(leader, 5*time.Second)},
		{"leading hubs paused for 20 s", pause(leader, 20*time.Second)},
		{"hub API servers killed", kill(named("hub/kube-apiserver"))},
		{"hub API servers paused for 12 s", pause(named("hub/kube-apiserver"), 12*time.Second)},
		{"member API servers killed", kill(named("MEMBER/kube-apiserver"))},
		{"member API servers paused for 20 s", pause(named("MEMBER/kube-apiserver"), 20*time.Second)},
		{"etcds killed", kill(named("etcd"))},
		{"etcds paused for 8 s", pause(named("etcd"), 8*time.Second)},
	}
	// The hub gives a member up after about 20 s, and a member a node after about 50 s.
	memberFaults = []fault{
		{"members cut for 8 s", lasting(8*time.Second, "local cut MEMBER", "local heal MEMBER")},
		{"members cut for 40 s", lasting(40*time.Second, "local cut MEMBER", "local heal MEMBER")},
		{"members drained for 10 s", lasting(10*time.Second, "member drain MEMBER", "member uncordon MEMBER")},
	}
	nodeFaults = []fault{
		{"nodes failed for 10 s", lasting(10*time.Second, "local fail-node MEMBER NODE", "local fail-node MEMBER NODE --undo")},
		{"nodes failed for 70 s", lasting(70*time.Second, "local fail-node MEMBER NODE", "local fail-node MEMBER NODE --undo")},
	}
)

// inflict causes all the faults of a list, shuffled anew for each round, until the storm ends. The first round is never cut short.
func (r *run) inflict(ctx, storm context.Context, random *rand.Rand, faults []fault, lull time.Duration) error {
	for round := 0; storm.Err() == nil; round++ {
		for _, at := range random.Perm(len(faults)) {
			member := members[random.IntN(len(members))]
			on, f := target{member, fmt.Sprint(member, "-", 1+random.IntN(nodesPerMember))}, faults[at]
			if !sleep(ctx, between(random, lull/2, 3*lull/2)) || (round > 0 && storm.Err() != nil) {
				return ctx.Err()
			}
			r.logf("%s %v; %d jobs sent, %d open", f.name, on, len(r.asked()), r.open())
			if err := f.cause(ctx, r, on); err != nil {
				return fmt.Errorf("%s: %w", f.name, err)
			}
			r.tally.add(f.name)
		}
	}
	return nil
}

func (on target) fill(text string) string {
	return strings.NewReplacer("MEMBER", on.member, "NODE", on.node).Replace(text)
}

// lasting runs one command of sealift, and after a while another that undoes it.
func lasting(duration time.Duration, do, undo string) func(context.Context, *run, target) error {
	return func(ctx context.Context, r *run, on target) error {
		command := func(line string) error {
			return insist(ctx, func(context.Context) error {
				if result := r.fleet.Run(strings.Fields(on.fill(line))...); result.Code != 0 {
					return errors.New(result.String())
				}
				return nil
			})
		}
		err := command(do)
		sleep(ctx, duration)
		return errors.Join(err, command(undo))
	}
}

// victim gives the ID of a process that the soak or its fleet has started.
type victim func(ctx context.Context, r *run, on target) (int, error)

func named(name string) victim {
	return func(_ context.Context, r *run, on target) (int, error) {
		var running []process.Status
		err := json.Unmarshal([]byte(r.fleet.Run("local", "ps", "-o", "json").Stdout), &running)
		at := slices.IndexFunc(running, func(s process.Status) bool { return s.Name == on.fill(name) })
		if at < 0 {
			return 0, errors.Join(err, fmt.Errorf("the fleet has no process %s", on.fill(name)))
		}
		return running[at].PID, nil
	}
}

func leader(ctx context.Context, r *run, on target) (int, error) {
	var lease coordinationv1.Lease
	if err := r.hub.Get(ctx, client.ObjectKey{Namespace: sealiftv1alpha1.SystemNamespace, Name: install.HubName}, &lease); err != nil {
		return 0, err
	}
	if ptr.Deref(lease.Spec.HolderIdentity, "") == secondHub {
		return int(r.secondPID.Load()), nil
	}
	return named(hub)(ctx, r, on)
}

// signal tries again if the process is between two lives.
func (r *run) signal(ctx context.Context, who victim, on target, signal syscall.Signal) (pid int, err error) {
	err = insist(ctx, func(ctx context.Context) error {
		if pid, err = who(ctx, r, on); err != nil {
			return err
		}
		return syscall.Kill(pid, signal)
	})
	return pid, err
}

func kill(who victim) func(context.Context, *run, target) error {
	return func(ctx context.Context, r *run, on target) error {
		_, err := r.signal(ctx, who, on, syscall.SIGKILL)
		return err
	}
}

func pause(who victim, duration time.Duration) func(context.Context, *run, target) error {
	return func(ctx context.Context, r *run, on target) error {
		pid, err := r.signal(ctx, who, on, syscall.SIGSTOP)
		if err != nil {
			return err
		}
		sleep(ctx, duration)
		return syscall.Kill(pid, syscall.SIGCONT)
	}
}
