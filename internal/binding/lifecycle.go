package binding

import (
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	"sealift.dev/sealift/internal/lifecycle"
	"sealift.dev/sealift/internal/propagation"
	"sealift.dev/sealift/internal/workload"
)

// Describe is the binding as the lifecycle of its job sees it.
func (g *Gang) Describe(job *workload.Gang) *lifecycle.Binding {
	described := &lifecycle.Binding{
		Attempt: g.Attempt, Plan: g.Plan, Grant: g.Terms(), Eviction: g.Eviction, History: g.History, Report: g.Report(), Deleting: g.DeletionTimestamp != nil,
		Outdated: !equality.Semantic.DeepEqual(g.Spec.Components, job.Demand()),
	}
	if g.Plan != nil {
		described.Member = g.Member()
	}
	if g.Moving() {
		described.MoveTo = g.Move.Member
	}
	if verdict := meta.FindStatusCondition(g.Status.Conditions, workv1alpha2.Scheduled); verdict != nil && g.Seeking() &&
		verdict.Status == metav1.ConditionFalse && verdict.ObservedGeneration == g.Generation {
		described.Wait = verdict.Message
	}
	return described
}

// Apply enters a decision's record of an ended attempt, its move and its claim on room.
func (g *Gang) Apply(decision lifecycle.Decision, job *workload.Gang, needed propagation.Resolved, now time.Time) {
	if decision.End != nil {
		g.History = append(g.History, *decision.End)
	}
	if decision.Move == "" {
		g.Move = nil
	} else if g.Move == nil && g.Plan != nil {
		g.Move = &sealiftv1alpha1.Move{Reason: decision.Move}
	}
	if decision.Claim.Room != lifecycle.RoomKeep {
		g.claim(decision.Claim, job, needed, now)
	}
}

func (g *Gang) claim(claim lifecycle.Claim, job *workload.Gang, needed propagation.Resolved, now time.Time) {
	move := g.Move
	moving := g.Moving() && claim.Attempt == g.Attempt+1 && equality.Semantic.DeepEqual(g.Spec.Components, job.Demand())
	g.Plan, g.Grant, g.Eviction, g.Move, g.Spec.Suspension = nil, nil, nil, nil, &workv1alpha2.Suspension{Scheduling: new(true)}
	if claim.Room == lifecycle.RoomRelease {
		return
	}
	if g.Attempt, g.Spec.Clusters = claim.Attempt, nil; claim.Room != lifecycle.RoomSeek {
		return
	}
	g.Spec.Suspension, g.Spec.Components, g.Spec.Replicas = nil, job.Demand(), 0
	for _, set := range g.Spec.Components {
		g.Spec.Replicas += set.Replicas
	}
	g.Needs, g.Dependencies, g.Spec.PropagateDeps = needed.AddTo(job.Needs()), needed.Dependencies, len(needed.Dependencies) > 0
	if g.Needs.Barred, g.Needs.Avoided = claim.Barred, claim.Avoided; moving {
		grant := move.Grant
		grant.Since = metav1.NewTime(now)
		g.Place(move.Member, move.Plan, grant)
	}
}
