// Package binding reads and writes what a ResourceBinding and its Works hold, for a
// gang or for a propagated object: its demand, its place and delivery's reports. It has no client.
package binding

import (
	"encoding/json"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/scheduler"
)

const (
	// NameSuffix turns a wrapper's name into its binding's, as Karmada would.
	NameSuffix = "-appwrapper"
	// KeptAttempts is how many ended attempts a binding remembers.
	KeptAttempts = 20
)

// Gang is a gang's binding with its annotations decoded.
type Gang struct {
	*workv1alpha2.ResourceBinding

	Attempt int32
	// Plan is nil unless the attempt holds room.
	Plan sealiftv1alpha1.Plan
	// Grant, Eviction and Move are nil without a plan, and may be with one.
	Grant        *sealiftv1alpha1.Grant
	Eviction     *sealiftv1alpha1.Eviction
	Move         *sealiftv1alpha1.Move
	Needs        sealiftv1alpha1.Needs
	Dependencies []sealiftv1alpha1.Dependency
	History      []sealiftv1alpha1.Attempt
}

// Key names the binding of a wrapper.
func Key(wrapper types.NamespacedName) types.NamespacedName {
	return types.NamespacedName{Namespace: wrapper.Namespace, Name: wrapper.Name + NameSuffix}
}

// IsGang reports whether a binding was made for an AppWrapper.
func IsGang(b metav1.Object) bool {
	return b.GetLabels()[workv1alpha2.BindingManagedByLabel] == workloadv1beta2.AppWrapperKind
}

// New returns the binding for a wrapper, with no demand yet.
func New(wrapper *workloadv1beta2.AppWrapper) *Gang {
	key := Key(types.NamespacedName{Namespace: wrapper.Namespace, Name: wrapper.Name})
	kind := workloadv1beta2.GroupVersion.WithKind(workloadv1beta2.AppWrapperKind)
	return &Gang{ResourceBinding: &workv1alpha2.ResourceBinding{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: key.Namespace, Name: key.Name,
			Labels: map[string]string{
				workv1alpha2.BindingManagedByLabel:           workloadv1beta2.AppWrapperKind,
				workv1alpha2.ResourceBindingPermanentIDLabel: sealiftv1alpha1.AttemptID(wrapper.UID, 0),
				sealiftv1alpha1.JobIDLabel:                   string(wrapper.UID),
			},
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(wrapper, kind)},
			Finalizers:      []string{workv1alpha2.BindingFinalizer},
		},
		Spec: workv1alpha2.ResourceBindingSpec{Resource: workv1alpha2.ObjectReference{
			APIVersion: kind.GroupVersion().String(), Kind: kind.Kind,
			Namespace: wrapper.Namespace, Name: wrapper.Name, UID: wrapper.UID, ResourceVersion: wrapper.ResourceVersion,
		}},
	}}
}

// Read decodes a binding, which the result shares.
func Read(b *workv1alpha2.ResourceBinding) (*Gang, error) {
	g := &Gang{ResourceBinding: b, Attempt: AttemptOf(b)}
	if err := g.annotations().read(b); err != nil {
		return nil, err
	}
	if len(b.Spec.Clusters) == 0 {
		g.Plan = nil
	}
	if g.Plan == nil {
		g.Grant, g.Eviction, g.Move = nil, nil, nil
	}
	return g, nil
}

// Encode returns the binding with the decoded fields written back into it.
func (g *Gang) Encode() *workv1alpha2.ResourceBinding {
	g.History = g.History[max(len(g.History)-KeptAttempts, 0):]
	metav1.SetMetaDataLabel(&g.ObjectMeta, sealiftv1alpha1.AttemptLabel, strconv.Itoa(int(g.Attempt)))
	g.annotations().write(g.ResourceBinding)
	return g.ResourceBinding
}

func (g *Gang) annotations() annotated {
	return annotated{
		sealiftv1alpha1.MoveAnnotation:         &g.Move,
		sealiftv1alpha1.DependenciesAnnotation: &g.Dependencies,
		sealiftv1alpha1.PlanAnnotation:         &g.Plan,
		sealiftv1alpha1.GrantAnnotation:        &g.Grant,
		sealiftv1alpha1.EvictionAnnotation:     &g.Eviction,
		sealiftv1alpha1.NeedsAnnotation:        &g.Needs,
		sealiftv1alpha1.AttemptsAnnotation:     &g.History,
	}
}

// Copy returns a gang whose fields can be replaced without changing this one.
func (g *Gang) Copy() *Gang {
	clone := *g
	clone.ResourceBinding, clone.History = g.DeepCopy(), append([]sealiftv1alpha1.Attempt(nil), g.History...)
	return &clone
}

// AttemptOf reads the attempt label of a binding or a Work.
func AttemptOf(object metav1.Object) int32 {
	number, _ := strconv.ParseInt(object.GetLabels()[sealiftv1alpha1.AttemptLabel], 10, 32)
	return int32(number)
}

// ID identifies the binding's current attempt.
func (g *Gang) ID() string { return sealiftv1alpha1.AttemptID(g.Spec.Resource.UID, g.Attempt) }

// Member is where the current attempt was placed, even if it has given its room back.
func (g *Gang) Member() string {
	if len(g.Spec.Clusters) == 0 {
		return ""
	}
	return g.Spec.Clusters[0].Name
}

// HasEnded reports whether the end of an attempt, or of a later one, is on record.
func (g *Gang) HasEnded(attempt int32) bool {
	return len(g.History) > 0 && g.History[len(g.History)-1].Number >= attempt
}

// Seeking reports whether the gang is in line for room.
func (g *Gang) Seeking() bool {
	suspended := g.Spec.Suspension != nil && ptr.Deref(g.Spec.Suspension.Scheduling, false)
	return g.Plan == nil && !suspended && g.DeletionTimestamp == nil
}

// Place gives the gang room on a member.
func (g *Gang) Place(member string, plan sealiftv1alpha1.Plan, grant sealiftv1alpha1.Grant) {
	g.Grant, g.Spec.SchedulePriority = &grant, &workv1alpha2.SchedulePriority{Priority: grant.Priority}
	target := workv1alpha2.TargetCluster{Name: member, Replicas: g.Spec.Replicas}
	for _, set := range g.Spec.Components {
		target.Components = append(target.Components, workv1alpha2.TargetComponent{Name: set.Name, Replicas: set.Replicas})
	}
	g.Spec.Clusters, g.Plan = []workv1alpha2.TargetCluster{target}, plan
}

// Terms is the grant. A gang that was placed before there were queues is in the default one.
func (g *Gang) Terms() sealiftv1alpha1.Grant {
	return ptr.Deref(g.Grant, sealiftv1alpha1.Grant{Queue: sealiftv1alpha1.DefaultQueue, Since: g.CreationTimestamp})
}

// Demand is the gang as the scheduler sees it.
func (g *Gang) Demand() scheduler.Gang {
	// Creation times are whole seconds. Within one, the wrapper's version tells who came first.
	sequence, _ := strconv.ParseInt(g.Spec.Resource.ResourceVersion, 10, 64)
	return scheduler.Gang{
		ID: g.ID(), Job: g.Spec.Resource.UID, Namespace: g.Namespace, Name: g.Spec.Resource.Name, Since: g.CreationTimestamp.Time, Sequence: sequence,
		Sets: g.Spec.Components, Needs: g.Needs,
	}
}

// Next is the Demand of the attempt after this one.
func (g *Gang) Next() scheduler.Gang {
	next := g.Demand()
	next.ID, next.Needs.Barred = sealiftv1alpha1.AttemptID(g.Spec.Resource.UID, g.Attempt+1), nil
	return next
}

// Moving reports whether room is held for the next attempt on another member.
func (g *Gang) Moving() bool { return g.Move != nil && g.Move.Member != "" }

// Report is what delivery last said. It is empty if it has said nothing of the current attempt.
func (g *Gang) Report() sealiftv1alpha1.Report {
	for _, item := range g.Status.AggregatedStatus {
		var report sealiftv1alpha1.Report
		if item.Status != nil && json.Unmarshal(item.Status.Raw, &report) == nil && report.Attempt == g.Attempt {
			return report
		}
	}
	return sealiftv1alpha1.Report{}
}
