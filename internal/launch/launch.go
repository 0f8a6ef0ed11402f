// Package launch makes the manifests of a distributed training job from a few choices. They are the same for
// a real fleet and the local one. It has no client, goroutine or clock.
package launch

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/workload"
)

// MaxFileBytes bounds a job's files in all. They are stored with each attempt.
const MaxFileBytes = 256 << 10

// SharedMemory is where every job has a volume in memory.
const SharedMemory = "/dev/shm"

// Job is what a user has chosen.
type Job struct {
	// Name may hold an array's placeholder.
	Name, Image    string
	Command        []string
	Nodes          int32
	Resources      corev1.ResourceList
	Env            []corev1.EnvVar
	EnvFromSecrets []string
	// GPUs are the labels that a node must have one of; empty for any node.
	GPUs           []viewsv1alpha1.GPUModel
	Claims         []Claim
	PullSecrets    []string
	ServiceAccount string
	// WorkDir is empty for the image's own. It must be given with Files.
	WorkDir string
	Files   []File
}

// Claim is a PersistentVolumeClaim, and where it is mounted.
type Claim struct{ Name, Path string }

// File is one for the working directory.
type File struct {
	Path       string
	Content    []byte
	Executable bool
}

// Components gives the Job, its Service, and a ConfigMap if it has files.
func (j Job) Components() (components []workloadv1beta2.AppWrapperComponent, err error) {
	named := metav1.ObjectMeta{Name: j.Name}
	objects := []runtime.Object{
		&batchv1.Job{TypeMeta: metav1.TypeMeta{APIVersion: "batch/v1", Kind: "Job"}, ObjectMeta: named, Spec: batchv1.JobSpec{
			Parallelism: &j.Nodes, Completions: &j.Nodes, CompletionMode: new(batchv1.IndexedCompletion), BackoffLimit: new(int32(0)),
			Template: corev1.PodTemplateSpec{Spec: j.pod()},
		}},
		// The ranks must find each other before any is ready.
		&corev1.Service{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Service"}, ObjectMeta: named, Spec: corev1.ServiceSpec{
			ClusterIP: corev1.ClusterIPNone, PublishNotReadyAddresses: true, Selector: map[string]string{batchv1.JobNameLabel: j.Name},
		}},
	}
	if len(j.Files) > 0 {
		files := &corev1.ConfigMap{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"}, ObjectMeta: metav1.ObjectMeta{Name: j.filesName()}, BinaryData: map[string][]byte{}}
		for i, file := range j.Files {
			files.BinaryData[fileKey(i)] = append([]byte{}, file.Content...)
		}
		objects = append(objects, files)
	}
	for _, object := range objects {
		fields, convertErr := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
		delete(fields, "status")
		raw, encodeErr := json.Marshal(fields)
		components, err = append(components, workloadv1beta2.AppWrapperComponent{Template: runtime.RawExtension{Raw: raw}}), errors.Join(err, convertErr, encodeErr)
	}
	return components, err
}

func (j Job) filesName() string { return j.Name + "-files" }

func fileKey(i int) string { return "file-" + strconv.Itoa(i) }

// literal keeps a kubelet from expanding anything in a text.
func literal(text string) string { return strings.ReplaceAll(text, "$", "$$") }

func (j Job) pod() corev1.PodSpec {
	c := corev1.Container{Name: "main", Image: j.Image, WorkingDir: j.WorkDir, Env: j.environment(), Resources: corev1.ResourceRequirements{Requests: j.Resources, Limits: maps.Clone(j.Resources)}}
	// A limit would throttle the data loaders on a node that is otherwise idle.
	delete(c.Resources.Limits, corev1.ResourceCPU)
	for _, arg := range j.Command {
		c.Command = append(c.Command, literal(arg))
	}
	for _, name := range j.EnvFromSecrets {
		c.EnvFrom = append(c.EnvFrom, corev1.EnvFromSource{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: name}}})
	}
	pod := corev1.PodSpec{RestartPolicy: corev1.RestartPolicyNever, Subdomain: j.Name, ServiceAccountName: j.ServiceAccount, Affinity: affinityFor(j.GPUs)}
	for _, name := range j.PullSecrets {
		pod.ImagePullSecrets = append(pod.ImagePullSecrets, corev1.LocalObjectReference{Name: name})
	}
	pod.Volumes, c.VolumeMounts = j.volumes()
	pod.Containers = []corev1.Container{c}
	return pod
}

// environment lets the user's own variables replace ours, before those are copied for torchrun and after.
func (j Job) environment() (env []corev1.EnvVar) {
	// Jobs that share a network, as on the local fleet, then seldom share a port.
	port := 16_000 + crc32.ChecksumIEEE([]byte(j.Name))%4000
	rank := &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.annotations['" + batchv1.JobCompletionIndexAnnotation + "']"}}
	env = []corev1.EnvVar{
		{Name: "NODE_RANK", ValueFrom: rank}, {Name: "NNODES", Value: fmt.Sprint(j.Nodes)},
		{Name: "MASTER_ADDR", Value: j.Name + "-0." + j.Name}, {Name: "MASTER_PORT", Value: fmt.Sprint(port)},
	}
	set := func(variable corev1.EnvVar) {
		env = append(slices.DeleteFunc(env, func(other corev1.EnvVar) bool { return other.Name == variable.Name }), variable)
	}
	own := func() {
		for _, variable := range j.Env {
			set(corev1.EnvVar{Name: variable.Name, Value: literal(variable.Value)})
		}
	}
	own()
	for _, variable := range slices.Clone(env) {
		if slices.Contains([]string{"NODE_RANK", "NNODES", "MASTER_ADDR", "MASTER_PORT"}, variable.Name) {
			variable.Name = "PET_" + variable.Name
			set(variable)
		}
	}
	processes := int64(1)
	for name, amount := range j.Resources {
		if workload.IsGPU(name) {
			processes = max(processes, amount.Value())
		}
	}
	set(corev1.EnvVar{Name: "PET_NPROC_PER_NODE", Value: fmt.Sprint(processes)})
	own()
	return env
}

func (j Job) volumes() (volumes []corev1.Volume, mounts []corev1.VolumeMount) {
	// A runtime's own 64 MiB is too little for data loaders and NCCL.
	volumes = []corev1.Volume{{Name: "shm", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{Medium: corev1.StorageMediumMemory}}}}
	mounts = []corev1.VolumeMount{{Name: "shm", MountPath: SharedMemory}}
	for i, claim := range j.Claims {
		first := slices.IndexFunc(j.Claims, func(other Claim) bool { return other.Name == claim.Name })
		if mounts = append(mounts, corev1.VolumeMount{Name: "claim-" + strconv.Itoa(first), MountPath: claim.Path}); first == i {
			volumes = append(volumes, corev1.Volume{Name: "claim-" + strconv.Itoa(i), VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name}}})
		}
	}
	if len(j.Files) == 0 {
		return volumes, mounts
	}
	// Each is mounted by itself, which leaves the folder writable and hides nothing else in it.
	files := &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: j.filesName()}}
	for i, file := range j.Files {
		item := corev1.KeyToPath{Key: fileKey(i), Path: fileKey(i)}
		if file.Executable {
			item.Mode = new(int32(0o755))
		}
		files.Items, mounts = append(files.Items, item), append(mounts, corev1.VolumeMount{Name: "files", MountPath: path.Join(j.WorkDir, file.Path), SubPath: item.Path})
	}
	return append(volumes, corev1.Volume{Name: "files", VolumeSource: corev1.VolumeSource{ConfigMap: files}}), mounts
}
