package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha1 "sealift.dev/sealift/api/work/v1alpha1"
	"sealift.dev/sealift/internal/member"
)

// undoWithin bounds the clearing up after a join that has failed.
const undoWithin = 30 * time.Second

// Join is one run of "member join". If it fails, it leaves the hub and the cluster as they were.
type Join struct {
	Hub     client.Client
	Cluster *Cluster
	// Member is what the hub is to hold, and Before what it holds now; nil for a new member.
	Member, Before *sealiftv1alpha1.MemberCluster
	CABundle       []byte
	Progress       func(string)

	undo []func(context.Context) error
}

// FromInside has a hub that runs in pods reach its own cluster as any pod does, whatever way the administrator has.
func (j *Join) FromInside(ctx context.Context) error {
	var service corev1.Service
	err := j.Cluster.Get(ctx, client.ObjectKey{Namespace: sealiftv1alpha1.SystemNamespace, Name: HubName}, &service)
	if err != nil || service.Spec.Type == corev1.ServiceTypeExternalName {
		return err
	}
	var root corev1.ConfigMap
	if err := j.Cluster.Get(ctx, client.ObjectKey{Namespace: sealiftv1alpha1.SystemNamespace, Name: "kube-root-ca.crt"}, &root); err != nil {
		return fmt.Errorf("reading the cluster's CA: %w", err)
	}
	j.Member.Spec.APIEndpoint, j.Member.Spec.TLSServerName, j.CABundle = "https://kubernetes.default.svc", "", []byte(root.Data[corev1.ServiceAccountRootCAKey])
	return nil
}

// Run returns once the hub itself has reached the member.
func (j *Join) Run(ctx context.Context) error {
	err := j.run(ctx)
	if err == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), undoWithin)
	defer cancel()
	for _, undo := range slices.Backward(j.undo) {
		if undoErr := client.IgnoreNotFound(undo(ctx)); undoErr != nil {
			err = errors.Join(err, fmt.Errorf("undoing the join: %w", undoErr))
		}
	}
	return err
}

func (j *Join) run(ctx context.Context) error {
	if err := j.check(ctx); err != nil {
		return err
	}
	hub, err := Identity(ctx, j.Hub)
	if err != nil {
		return err
	}
	j.Progress("Creating the hub's account on the cluster...")
	if apierrors.IsNotFound(j.Cluster.Get(ctx, client.ObjectKeyFromObject(anchor(hub)), anchor(hub))) && j.Before == nil {
		j.undo = append(j.undo, func(ctx context.Context) error {
			if err := j.Cluster.Get(ctx, client.ObjectKeyFromObject(anchor(hub)), anchor(hub)); err != nil {
				return err
			}
			return j.Cluster.Delete(ctx, anchor(hub))
		})
	}
	token, err := j.Cluster.Admit(ctx, hub)
	if err != nil {
		return err
	}
	// A new Secret each time leaves the old one to go back to, and makes the hub connect afresh.
	credential := Credential(j.Member.Name, token, j.CABundle)
	credential.Name, credential.GenerateName = "", credential.Name+"-"
	if err := j.Hub.Create(ctx, credential); err != nil {
		return fmt.Errorf("storing the credential on the hub: %w", err)
	}
	j.undo = append(j.undo, func(ctx context.Context) error { return j.Hub.Delete(ctx, credential) })
	j.Member.Spec.SecretRef.Name = credential.Name
	if err := j.store(ctx); err != nil {
		return err
	}
	j.Progress("Waiting for the hub to reach it...")
	if err := j.awaitHub(ctx); err != nil {
		return err
	}
	j.undo = nil
	return j.dropOldCredential(ctx)
}

// check finds what it can before anything is changed.
func (j *Join) check(ctx context.Context) error {
	id, err := member.Identify(ctx, j.Cluster.typed)
	if err != nil {
		return fmt.Errorf("reaching the cluster: %w", err)
	}
	if running, err := j.Cluster.Version(ctx); err == nil && TooOld(running, OldestMember) {
		return fmt.Errorf("it has Kubernetes %s, and a member needs %s or later", running, OldestMember)
	}
	var members sealiftv1alpha1.MemberClusterList
	if err := j.Hub.List(ctx, &members); err != nil {
		return err
	}
	for _, other := range members.Items {
		switch known := other.Status.ID; {
		case other.Name != j.Member.Name && known == id:
			return fmt.Errorf("that cluster has joined already, as member %s", other.Name)
		case other.Name == j.Member.Name && known != "" && known != id:
			return fmt.Errorf(`member %s is another cluster; "sealift member remove %[1]s" frees the name`, other.Name)
		}
	}
	if j.Before != nil {
		return nil
	}
	// An earlier member of this name may have been removed a moment ago.
	space := &corev1.Namespace{}
	err = wait.PollUntilContextCancel(ctx, 200*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		err := j.Hub.Get(ctx, client.ObjectKey{Name: workv1alpha1.ExecutionSpacePrefix + j.Member.Name}, space)
		return err != nil || space.DeletionTimestamp == nil, nil
	})
	if err != nil {
		return fmt.Errorf("waiting for the hub's namespace %s to go: %w", space.Name, err)
	}
	return j.Hub.Create(ctx, j.Member.DeepCopy(), client.DryRunAll)
}

func (j *Join) store(ctx context.Context) error {
	if j.Before == nil {
		err := j.Hub.Create(ctx, j.Member)
		if err == nil {
			j.undo = append(j.undo, j.dropMember)
		}
		return err
	}
	wanted := j.Member.DeepCopy()
	err := j.Hub.Patch(ctx, j.Member, client.MergeFrom(j.Before))
	if err == nil {
		j.undo = append(j.undo, func(ctx context.Context) error { return j.Hub.Patch(ctx, j.Before, client.MergeFrom(wanted)) })
	}
	return err
}

func (j *Join) dropMember(ctx context.Context) error {
	if err := j.Hub.Delete(ctx, j.Member); err != nil {
		return err
	}
	return wait.PollUntilContextCancel(ctx, 100*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		return false, j.Hub.Get(ctx, client.ObjectKeyFromObject(j.Member), j.Member)
	})
}

// awaitHub lets the hub try a few times, since a member's API servers learn of a new account one by one.
func (j *Join) awaitHub(ctx context.Context) error {
	const patience = 3 * time.Second
	written, problem := j.Member.Generation, errors.New(`the hub has not tried to reach it; is "sealift hub" running?`)
	var failing time.Time
	err := wait.PollUntilContextCancel(ctx, 100*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		now := &sealiftv1alpha1.MemberCluster{}
		if err := j.Hub.Get(ctx, client.ObjectKeyFromObject(j.Member), now); err != nil {
			return false, err
		}
		ready := meta.FindStatusCondition(now.Status.Conditions, sealiftv1alpha1.MemberReady)
		switch {
		case ready == nil || ready.ObservedGeneration < written:
			return false, nil
		case ready.Status == metav1.ConditionTrue:
			*j.Member = *now
			return true, nil
		}
		problem = fmt.Errorf("the hub cannot use %s: %s; --server or --proxy-url gives it another way", now.Spec.APIEndpoint, member.WithoutFix(ready.Message))
		if failing = cmp.Or(failing, time.Now()); time.Since(failing) < patience {
			return false, nil
		}
		return false, problem
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return problem
	}
	return err
}

// dropOldCredential leaves one that someone made by hand.
func (j *Join) dropOldCredential(ctx context.Context) error {
	if j.Before == nil {
		return nil
	}
	old := &corev1.Secret{}
	err := j.Hub.Get(ctx, client.ObjectKey{Namespace: sealiftv1alpha1.SystemNamespace, Name: j.Before.Spec.SecretRef.Name}, old)
	if err == nil && old.Labels[sealiftv1alpha1.MemberLabel] == j.Member.Name {
		err = j.Hub.Delete(ctx, old)
	}
	return client.IgnoreNotFound(err)
}
