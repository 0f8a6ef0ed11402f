package soak

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	policyv1alpha1 "sealift.dev/sealift/api/policy/v1alpha1"
	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/test/build"
)

const (
	research, product, capped = "research", "product", "capped"
	// highestLimit is the most GPUs that the queue capped is ever allowed.
	highestLimit = 48

	team           = "team"
	sharedSettings = "shared"
	// service is a Deployment, with servicePods on each member that its policy names.
	service     = "web"
	servicePods = 2
)

func gpus(count int) corev1.ResourceList {
	return corev1.ResourceList{gpu: *resource.NewQuantity(int64(count), resource.DecimalSI)}
}

// fixtures are what the administrator makes before any job. They stay to the end.
func fixtures() []client.Object {
	all := []client.Object{
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: team}},
		&schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: "low"}, Value: 1},
		&schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: "high"}, Value: 10},
	}
	for _, namespace := range namespaces {
		all = append(all, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace.choice, Name: sharedSettings}, Data: map[string]string{"SITE": "soak"}})
	}
	for _, queue := range queues {
		all = append(all, usualQueue(queue.choice))
	}
	return all
}

func usualQueue(name string) *sealiftv1alpha1.Queue {
	return &sealiftv1alpha1.Queue{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: map[string]sealiftv1alpha1.QueueSpec{
		research: {Quotas: []sealiftv1alpha1.Quota{{Guaranteed: gpus(96)}}},
		product:  {Quotas: []sealiftv1alpha1.Quota{{Guaranteed: gpus(32)}}, Backfill: true},
		capped:   {Quotas: []sealiftv1alpha1.Quota{{Limit: gpus(highestLimit)}}},
	}[name]}
}

func editedQueue(random *rand.Rand) *sealiftv1alpha1.Queue {
	queue := usualQueue(queues.draw(random))
	queue.Spec.Weight, queue.Spec.Paused, queue.Spec.Backfill = new(1+random.Int32N(4)), random.IntN(12) == 0, random.IntN(2) == 0
	if queue.Name == capped {
		queue.Spec.Quotas[0].Limit = gpus(highestLimit - gpusPerNode*random.IntN(3))
	} else {
		queue.Spec.Quotas[0].Guaranteed = gpus(gpusPerNode * random.IntN(13))
	}
	return queue
}

func servicePolicy(on []string) *policyv1alpha1.PropagationPolicy {
	return &policyv1alpha1.PropagationPolicy{ObjectMeta: metav1.ObjectMeta{Namespace: team, Name: service}, Spec: policyv1alpha1.PropagationSpec{
		ResourceSelectors: []policyv1alpha1.ResourceSelector{{APIVersion: "apps/v1", Kind: "Deployment", Name: service}},
		Placement:         policyv1alpha1.Placement{ClusterAffinity: &policyv1alpha1.ClusterAffinity{ClusterNames: on}},
	}}
}

func serviceTemplate() client.Object {
	deployment := build.Deployment(service, servicePods)
	deployment.Namespace = team
	return deployment
}

// editSettings changes a queue, or less often the service's members, every few seconds until the storm ends. It leaves the queues as usual.
func (r *run) editSettings(ctx, storm context.Context, random *rand.Rand) error {
	for sleep(storm, between(random, 3*time.Second, 8*time.Second)) {
		var err error
		if random.IntN(3) > 0 {
			queue := editedQueue(random)
			r.tally.add("queues edited")
			err = replaceSpec(ctx, r.hub, queue, queue.Spec)
		} else {
			r.servedOn = slices.Clone(members)
			random.Shuffle(len(members), func(a, b int) { r.servedOn[a], r.servedOn[b] = r.servedOn[b], r.servedOn[a] })
			r.servedOn = r.servedOn[random.IntN(len(members)):]
			policy := servicePolicy(r.servedOn)
			r.tally.add("policies edited")
			err = replaceSpec(ctx, r.hub, policy, policy.Spec)
		}
		if err != nil {
			return err
		}
	}
	for _, each := range queues {
		queue := usualQueue(each.choice)
		if err := replaceSpec(ctx, r.hub, queue, queue.Spec); err != nil {
			return err
		}
	}
	return nil
}

func replaceSpec[Spec any](ctx context.Context, hub client.Client, object client.Object, spec Spec) error {
	patch := client.RawPatch(types.JSONPatchType, []byte(`[{"op": "replace", "path": "/spec", "value": `+build.JSON(spec)+`}]`))
	return insist(ctx, func(ctx context.Context) error { return hub.Patch(ctx, object, patch) })
}
