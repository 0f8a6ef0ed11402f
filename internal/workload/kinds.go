package workload

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
)

// kind is all that Sealift knows of one workload kind.
type kind struct {
	// podSets finds the kind's pod templates. It is nil for a kind known only by its declared sets.
	podSets func(object cursor) []inferredSet
	// strict says that upstream infers the kind too, so declared sets must agree.
	strict bool
	// finishes says whether the object can come to an end. Nil means never.
	finishes func(object cursor) bool
	// ended reads the end from the object's status. Nil means that it has none.
	ended func(object cursor) (sealiftv1alpha1.ObjectState, string)
	// done says from the manifest that the pods, none of which runs or has failed, are all that it needs. Nil means that only ended can.
	done func(manifest cursor, pods []*corev1.Pod) bool
	// recovers says that the kind's controller deals with failed pods itself.
	recovers bool
	// strip lists fields that would delete the member's copy early, or keep it from running.
	strip [][]string
	// complete adds to the manifest a pod template that the kind's controller would make up.
	complete func(object map[string]any)
}

type inferredSet struct {
	template cursor
	replicas int64
	// together is how many of them are created without waiting for any pod to run.
	together int64
	hints    map[string]string
	// upstream is the count that upstream infers, where that is not replicas.
	upstream *int64
	// optional marks a set that upstream does not see, so it need not be declared.
	optional bool
}

func allTogether(template cursor, replicas int64) inferredSet {
	return inferredSet{template: template, replicas: replicas, together: replicas}
}

var kinds = map[schema.GroupKind]*kind{
	{Kind: "Pod"}:                                                podKind,
	{Group: "batch", Kind: "Job"}:                                jobKind,
	{Group: "apps", Kind: "Deployment"}:                          deploymentKind,
	{Group: "apps", Kind: "StatefulSet"}:                         statefulSetKind,
	{Group: "jobset.x-k8s.io", Kind: "JobSet"}:                   jobSetKind,
	{Group: "leaderworkerset.x-k8s.io", Kind: "LeaderWorkerSet"}: leaderWorkerSetKind,
	{Group: "kubeflow.org", Kind: "PyTorchJob"}:                  pyTorchJobKind,
	{Group: "kubeflow.org", Kind: "TFJob"}:                       tfJobKind,
	{Group: "kubeflow.org", Kind: "MPIJob"}:                      mpiJobKind,
	{Group: "ray.io", Kind: "RayCluster"}:                        rayClusterKind,
	{Group: "ray.io", Kind: "RayJob"}:                            rayJobKind,
}

// otherKind serves for every kind that is not in kinds. It reads the condition
// types that most operators use.
var otherKind = &kind{
	ended: endedBy([]string{"Complete", "Completed", "Succeeded"}, []string{"Failed"}),
	strip: [][]string{{"spec", "ttlSecondsAfterFinished"}},
}

func kindOf(object *unstructured.Unstructured) *kind {
	if k := kinds[object.GroupVersionKind().GroupKind()]; k != nil {
		return k
	}
	return otherKind
}

func always(cursor) bool { return true }

func endedBy(success, failure []string) func(cursor) (sealiftv1alpha1.ObjectState, string) {
	return func(object cursor) (sealiftv1alpha1.ObjectState, string) {
		if message, failed := object.condition(failure...); failed {
			return sealiftv1alpha1.ObjectFailed, message
		}
		if _, succeeded := object.condition(success...); succeeded {
			return sealiftv1alpha1.ObjectSucceeded, ""
		}
		return sealiftv1alpha1.ObjectActive, ""
	}
}

// Plural is the resource name of a workload kind that Sealift knows.
func Plural(kind schema.GroupVersionKind) (string, bool) {
	plural, _ := meta.UnsafeGuessKindToResource(kind) // The guess is right for each of them.
	return plural.Resource, kinds[kind.GroupKind()] != nil
}

// Ending says by its status alone whether an object of a known workload kind has ended, and how.
func Ending(object *unstructured.Unstructured) sealiftv1alpha1.ObjectState {
	state, k := sealiftv1alpha1.ObjectActive, kindOf(object)
	switch phase := corev1.PodPhase(read(object).at("status", "phase").text()); {
	case k == podKind && phase == corev1.PodSucceeded:
		state = sealiftv1alpha1.ObjectSucceeded
	case k == podKind && phase == corev1.PodFailed:
		state = sealiftv1alpha1.ObjectFailed
	case k != otherKind && k.ended != nil:
		state, _ = k.ended(read(object))
	}
	return state
}
