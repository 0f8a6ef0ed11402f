package views

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/duration"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/propagation"
	"sealift.dev/sealift/internal/scheduler"
	"sealift.dev/sealift/internal/workload"
)

func (s *server) dryRun(r *http.Request) (runtime.Object, error) {
	const largestBody = 3 << 20
	j := job{AppWrapper: &workloadv1beta2.AppWrapper{}}
	if err := json.NewDecoder(io.LimitReader(r.Body, largestBody)).Decode(j.AppWrapper); err != nil {
		return nil, apierrors.NewBadRequest("the body must be an AppWrapper in JSON: " + err.Error())
	}
	j.Namespace, j.Status = r.PathValue("namespace"), workloadv1beta2.AppWrapperStatus{}
	gang, invalid := workload.Parse(j.AppWrapper)
	if len(invalid) > 0 {
		return nil, apierrors.NewBadRequest(invalid.ToAggregate().Error())
	}
	view := &viewsv1alpha1.Gang{ObjectMeta: metav1.ObjectMeta{Namespace: j.Namespace, Name: j.Name}, Needs: scheduler.DescribeDemand(gang.Demand()), Notes: gang.Caveats()}
	if view.Summary = summary(j, true, gang, view); view.Summary != "" {
		return view, nil
	}
	return view, s.explain(r.Context(), view, j, gang)
}

func (s *server) explain(ctx context.Context, view *viewsv1alpha1.Gang, j job, gang *workload.Gang) error {
	demand := scheduler.Gang{Job: j.UID, Namespace: j.Namespace, Name: j.Name, Since: time.Now(), Sets: gang.Demand(), Needs: gang.Needs()}
	if j.binding != nil && j.binding.Seeking() {
		demand = j.binding.Demand()
	} else {
		needed, err := propagation.ResolveGang(gang, s.Templates.Live(ctx))
		if err != nil {
			return err
		}
		needed.Await(gang, s.Resources(ctx, j.Namespace))
		demand.Needs = needed.AddTo(demand.Needs)
	}
	s.explainResources(ctx, view, j.AppWrapper, demand.Needs.Lacking)
	explanation, err := s.Placer.Explain(ctx, demand)
	view.Summary = explanation.Summary(client.ObjectKeyFromObject(j).String())
	view.Queue, view.Priority, view.Place = explanation.Queue, explanation.Priority, explanation.Place
	for _, verdict := range explanation.Verdicts {
		view.Members = append(view.Members, s.fit(ctx, verdict))
	}
	return errors.Join(err, s.explainClusters(ctx, view, demand, explanation))
}

// explainMove says why no other member takes a job that must leave its own.
func (s *server) explainMove(ctx context.Context, view *viewsv1alpha1.Gang, j job) error {
	if j.binding == nil || j.binding.Move == nil || j.binding.Moving() {
		return nil
	}
	explanation, err := s.Placer.Explain(ctx, j.binding.Next())
	for _, verdict := range explanation.Verdicts {
		if verdict.Member != j.binding.Member() {
			view.Members = append(view.Members, s.fit(ctx, verdict))
		}
	}
	return errors.Join(err, s.explainClusters(ctx, view, j.binding.Next(), explanation))
}

func (s *server) fit(ctx context.Context, verdict scheduler.Verdict) viewsv1alpha1.MemberFit {
	fit := viewsv1alpha1.MemberFit{Name: verdict.Member, Pods: verdict.Pods, Never: verdict.Never}
	fit.Reason = verdict.Reason(func(other *scheduler.Gang) bool {
		return s.mayRead(ctx, client.ObjectKey{Namespace: other.Namespace, Name: other.Name})
	})
	if verdict.Fits >= 0 {
		fit.Fits = &verdict.Fits
	}
	if lost := s.Members.State(verdict.Member).Lost; !lost.IsZero() {
		fit.Reason += " (for " + duration.HumanDuration(time.Since(lost)) + ")"
	}
	return fit
}

// explainClusters adds what a gang's queue would do about it, where no member has room.
func (s *server) explainClusters(ctx context.Context, view *viewsv1alpha1.Gang, gang scheduler.Gang, e scheduler.Explanation) error {
	if !e.Provisions || e.Member != "" || e.Leaving > 0 {
		return nil
	}
	outlook, err := s.Provisioner.Outlook(ctx, gang)
	view.Summary, view.Clusters = strings.TrimSpace(view.Summary+" "+outlook.Summary), outlook.Options
	return err
}

// explainResources says how each resource stands that a gang waits for.
func (s *server) explainResources(ctx context.Context, view *viewsv1alpha1.Gang, job metav1.Object, lacking []sealiftv1alpha1.Dependency) {
	for _, d := range lacking {
		var resource sealiftv1alpha1.CloudResource
		if d.Resource == "" || s.Live.Get(ctx, client.ObjectKey{Namespace: view.Namespace, Name: d.Resource}, &resource) != nil {
			continue
		}
		note := fmt.Sprintf("CloudResource %s is %s: %s", resource.Name, cmp.Or(resource.Status.Status, "new"), cmp.Or(resource.Status.Message, "the hub has yet to look at it"))
		if owner := metav1.GetControllerOf(&resource); resource.Usable() && owner != nil && owner.UID != job.GetUID() {
			note = fmt.Sprintf(`CloudResource %s belongs to job %s; "sealift delete %[2]s" frees the name, or else give this job's another`, resource.Name, owner.Name)
		} else if resource.Usable() && owner == nil {
			note += "; it is not this job's own, and a job that brings one of that name waits for it to go"
		}
		view.Notes = append(view.Notes, note)
	}
}
