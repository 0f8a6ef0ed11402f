package soak

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/kubernetes/scheme"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/test/soak/audit"
)

const wrapperKeys = "/hub/workload.codeflare.dev/appwrappers/"

// componentKinds are the resources that the soak's jobs are made of.
var componentKinds = []string{"jobs", "pods", "podgroups", "deployments", "configmaps", "secrets"}

// history turns the clusters' writes into evidence.
type history struct {
	mu      sync.Mutex
	through audit.Revision
	pods    []audit.Pod
	// live has, by key, the place in pods of each that has not ended.
	live    map[string]int
	objects []audit.Object
	claims  map[string]audit.Claim
	err     error
}

func (h *history) see(writes []write) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, w := range writes {
		if err := h.record(w); err != nil {
			h.err = errors.Join(h.err, fmt.Errorf("reading %s: %w", w.Entry.Key, err))
		}
		h.through = w.Entry.Changed
	}
}

func (h *history) record(w write) error {
	key, now := string(w.Entry.Key), w.Entry.Changed
	member, name, _ := strings.Cut(key[1:], "/")
	resource, _, _ := strings.Cut(name, "/")
	switch {
	case w.deletes():
		h.end(key, now)
		return nil
	case strings.HasPrefix(key, wrapperKeys):
		return h.recordClaim(w.Entry)
	case member == hub || !slices.Contains(componentKinds, resource):
		return nil
	}
	decoded, _, err := scheme.Codecs.UniversalDeserializer().Decode(w.Entry.Value, nil, nil)
	if err != nil {
		return err
	}
	object, err := meta.Accessor(decoded)
	if err != nil {
		return err
	}
	labels, created := object.GetLabels(), w.Entry.Created == now
	number, _ := strconv.Atoi(labels[sealiftv1alpha1.AttemptLabel])
	if job := labels[workloadv1beta2.AppWrapperLabel]; created && job != "" && len(object.GetOwnerReferences()) == 0 {
		h.objects = append(h.objects, audit.Object{Attempt: audit.Attempt{Job: job, Number: number}, Name: name, Member: member, Created: now})
	}
	pod, isPod := decoded.(*corev1.Pod)
	if !isPod || labels[jobLabel] == "" {
		return nil
	}
	if created {
		h.live[key], h.pods = len(h.pods), append(h.pods, audit.Pod{
			Attempt: audit.Attempt{Job: labels[jobLabel], Number: number}, Name: pod.Name, Member: member, Created: now,
			GPUs: int(pod.Spec.Containers[0].Resources.Limits.Name(gpu, "").Value()),
		})
	}
	h.followPod(key, pod, now)
	return nil
}

func (h *history) followPod(key string, pod *corev1.Pod, now audit.Revision) {
	at, live := h.live[key]
	if !live {
		return
	}
	known := &h.pods[at]
	if known.Node != pod.Spec.NodeName {
		known.Node, known.Bound = pod.Spec.NodeName, now
	}
	known.Crowded = known.Crowded || slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodScheduled && strings.Contains(c.Message, "Insufficient "+gpu)
	})
	// A pod that is being deleted can no longer be bound.
	if pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed || (pod.DeletionTimestamp != nil && pod.Spec.NodeName == "") {
		h.end(key, now)
	}
}

func (h *history) end(key string, now audit.Revision) {
	if at, live := h.live[key]; live {
		h.pods[at].Ended = now
		delete(h.live, key)
	}
}

func (h *history) recordClaim(stored entry) error {
	var wrapper workloadv1beta2.AppWrapper
	err := json.Unmarshal(stored.Value, &wrapper)
	if phase := wrapper.Status.Phase; phase.Final() && h.claims[wrapper.Name].At == 0 {
		h.claims[wrapper.Name] = audit.Claim{Succeeded: phase == workloadv1beta2.AppWrapperSucceeded, At: stored.Changed}
	}
	return err
}

// addTo gives the revision that its evidence reaches to.
func (h *history) addTo(e *audit.Evidence) (audit.Revision, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	e.Pods, e.Objects, e.Claims = slices.Clone(h.pods), slices.Clone(h.objects), maps.Clone(h.claims)
	return h.through, h.err
}

func (h *history) started(job string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.ContainsFunc(h.objects, func(o audit.Object) bool { return o.Job == job })
}
