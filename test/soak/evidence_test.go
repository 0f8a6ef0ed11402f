package soak

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sealift.dev/sealift/test/soak/audit"
	"sealift.dev/sealift/test/testfleet"
)

func (r *run) asked() map[string]audit.Job {
	r.mu.Lock()
	defer r.mu.Unlock()
	asked := map[string]audit.Job{}
	for name, j := range r.jobs {
		asked[name] = j.asked()
	}
	return asked
}

// evidence is what has happened until now. The trace is read last, so it has the lines behind every claim.
func (r *run) evidence() audit.Evidence {
	e := audit.Evidence{Nodes: map[string]map[string]int{}, Limits: map[string]int{capped: highestLimit}}
	for _, member := range members {
		e.Nodes[member] = map[string]int{}
		for n := range nodesPerMember {
			e.Nodes[member][fmt.Sprint(member, "-", n+1)] = gpusPerNode
		}
	}
	_, now := r.keys()
	testfleet.Eventually(r.t, func() error {
		through, err := r.history.addTo(&e)
		if r.check(err); through < now {
			return fmt.Errorf("the history has reached revision %d of %d", through, now)
		}
		return nil
	})
	lines, err := r.trace.read()
	r.check(err)
	e.Jobs, e.Trace = r.asked(), lines
	return e
}

func (r *run) keys() (keys []string, now audit.Revision) {
	r.check(insist(r.t.Context(), func(ctx context.Context) (err error) {
		keys, now, err = r.store.keys(ctx)
		return err
	}))
	return keys, now
}

// settle gives the fleet, with no fault left, all the time that it needs to finish its work and then to clear it away.
func (r *run) settle() audit.Evidence {
	ctx := r.t.Context()
	dwindle(ctx, r.open)
	for _, j := range probes() {
		r.expect(j)
		r.check(r.use(ctx, j, 0))
	}
	dwindle(ctx, r.open)

	wanted, serving := map[string]int{}, map[string]int{}
	for _, member := range r.servedOn {
		wanted[member] = servicePods
	}
	dwindle(ctx, func() int {
		if serving = r.serving(); maps.Equal(serving, wanted) {
			return 0
		}
		return 1
	})
	r.logf("the jobs have ended")
	r.explain(r.evidence())

	r.deleteWork()
	dwindle(ctx, func() int { return len(r.remains()) })
	e := r.evidence()
	e.Wanted, e.Serving, e.Remains = wanted, serving, r.remains()
	return e
}

// explain logs the hub's own account of the first few jobs that went wrong, while it still has them.
func (r *run) explain(e audit.Evidence) {
	found := audit.AtEnd(e)
	for _, v := range found[:min(len(found), 8)] {
		described := r.fleet.Run("describe", "-n", r.jobs[v.Job].namespace, v.Job)
		r.logf("%s\nsubmitted: %+v\npods: %+v\n%s", v, r.jobs[v.Job], slices.DeleteFunc(slices.Clone(e.Pods), func(pod audit.Pod) bool { return pod.Job != v.Job }), described)
		r.logf("on its members as its pods were created: %+v", beside(e.Pods, v.Job))
	}
}

// beside gives the other jobs' pods that had room on a member when a pod of one job came there.
func beside(pods []audit.Pod, job string) (others []audit.Pod) {
	for _, other := range pods {
		if other.Job != job && slices.ContainsFunc(pods, func(own audit.Pod) bool {
			return own.Job == job && own.Member == other.Member && other.Created < own.Created && (other.Ended == 0 || other.Ended > own.Created)
		}) {
			others = append(others, other)
		}
	}
	return others
}

func (r *run) serving() map[string]int {
	serving := map[string]int{}
	for _, member := range members {
		var pods corev1.PodList
		r.check(insist(r.t.Context(), func(ctx context.Context) error {
			return r.fleet.Client(r.t, member).List(ctx, &pods, client.MatchingLabels{"app": service})
		}))
		for _, pod := range pods.Items {
			if pod.Status.Phase == corev1.PodRunning {
				serving[member]++
			}
		}
	}
	return serving
}

func (r *run) deleteWork() {
	work := map[string]client.Object{"policy": servicePolicy(nil), "template": serviceTemplate()}
	for _, j := range r.jobs {
		work[j.name] = j.manifest(r.trace)
	}
	var deletions errgroup.Group
	deletions.SetLimit(8)
	for _, object := range work {
		deletions.Go(func() error { return remove(r.t.Context(), r.hub, object) })
	}
	r.check(deletions.Wait())
}

// mayStay matches the keys that no job owns:
// a namespace with what Kubernetes puts in it, the servers' leases, the books of usage, and events, which expire.
var mayStay = regexp.MustCompile(`^/\w+/(namespaces/[^/]+|serviceaccounts/[^/]+/default|configmaps/[^/]+/kube-root-ca\.crt|leases/kube-.+|events/.+)$|^/hub/configmaps/sealift-system/usage$`)

// remains lists the objects, of any kind and in any cluster, that were not there before the work.
func (r *run) remains() []string {
	keys, _ := r.keys()
	return slices.DeleteFunc(keys, func(key string) bool { return slices.Contains(r.before, key) || mayStay.MatchString(key) })
}
