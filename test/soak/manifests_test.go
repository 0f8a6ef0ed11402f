package soak

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/test/build"
)

// jobLabel names the job of each pod that writes to the trace.
const jobLabel = "soak.sealift.dev/job"

// manifest is what a job's user submits. It has no more retries than its program needs, since no fault may cost it one.
func (j job) manifest(t trace) client.Object {
	retries := "0"
	if j.fate == failsOnce {
		retries = "1"
	}
	wrapper := build.With(build.Wrapper(j.name, j.components(t)...),
		"retryLimit", retries, "retryPausePeriodDuration", "0s", "failureGracePeriodDuration", "1s", "admissionGracePeriodDuration", "5m")
	wrapper.Annotations[sealiftv1alpha1.FailoverAnnotation], wrapper.Annotations[sealiftv1alpha1.FailoverAfterAnnotation] = string(j.failover), "5s"
	if j.member != "" {
		wrapper.Annotations[sealiftv1alpha1.MembersAnnotation] = j.member
	}
	wrapper.Namespace, wrapper.Labels = j.namespace, map[string]string{sealiftv1alpha1.QueueLabel: j.queue, sealiftv1alpha1.PriorityClassLabel: j.priority}

	switch j.form {
	case plainJob:
		plain := build.Job(j.name, int32(j.pods), j.rank(t, j.name, jobIndex))
		plain.ObjectMeta = wrapper.ObjectMeta
		return plain
	case jobArray:
		return &sealiftv1alpha1.JobArray{ObjectMeta: wrapper.ObjectMeta, Spec: sealiftv1alpha1.JobArraySpec{
			Indexes: "0-" + strconv.Itoa(arraySize-1), Limit: 3, Components: wrapper.Spec.Components,
		}}
	}
	return wrapper
}

const jobIndex = "$JOB_COMPLETION_INDEX"

func (j job) components(t trace) []any {
	name := j.name
	if j.form == jobArray {
		name += "-$(" + sealiftv1alpha1.EnvArrayIndex + ")"
	}
	main := build.Job(name, int32(j.pods), j.rank(t, name, jobIndex))
	switch j.form {
	case barePods:
		var pods []any
		for rank := range j.pods {
			pods = append(pods, build.Pod(name+"-"+strconv.Itoa(rank), j.rank(t, name, strconv.Itoa(rank))))
		}
		return pods
	case furnished:
		own := corev1.LocalObjectReference{Name: name}
		main.Spec.Template.Spec.Containers[0].EnvFrom = []corev1.EnvFromSource{
			{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: own}},
			{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: own}},
			{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: sharedSettings}}},
		}
		return []any{
			build.YAML("{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}, data: {RATE: fast}}"),
			build.YAML("{apiVersion: v1, kind: Secret, metadata: {name: " + name + "}, stringData: {WORD: open}}"),
			main,
		}
	case withServer:
		return []any{build.Deployment(name, 1), main}
	}
	return []any{main}
}

// rank makes a pod one of the job's.
func (j job) rank(t trace, name, rank string) build.Option {
	return func(template *corev1.PodTemplateSpec) {
		build.GPUs(j.gpus)(template)
		build.Script(t.script(j, name, rank))(template)
		metav1.SetMetaDataLabel(&template.ObjectMeta, jobLabel, name)
	}
}
