package compat

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/array"
	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/testfleet"
)

const (
	member    = "east"
	fleetFile = "members: [{name: " + member + ", region: us-east, nodes: [{count: 2, capacity: {cpu: 64, memory: 512Gi, nvidia.com/gpu: 8}}]}]"
	// century is in hours. What runs for so long still runs whenever the fleet is opened.
	century = "876000"
)

// setScene leaves the fleet with one of each thing that it can store, all of it at rest.
func (w world) setScene() {
	settings, err := os.ReadFile("testdata/settings.yaml")
	w.check(err)
	w.apply(strings.ReplaceAll(string(settings), "${REPO}", testfleet.NewRepository(w, "test/compat/testdata/module").Dir))
	w.kubectl("hub", "apply", "-f", example("service.yaml"))
	w.fleet.Must(w, "catalog", "import", example("prices.csv"), "--cloud", "local")
	w.shows("cloudresourceplan/note", "{.status.status}", "Success")
	w.apply(note("first"))
	w.shows("cloudresource/note", "{.status.outputs.text}", "first")

	brief := build.RunFor("2s")
	w.create(
		in("research", build.Wrapper("finished", build.Job("finished", 2, brief, build.GPUs(2)))),
		in("archive", build.Wrapper("deleted", build.Pod("deleted", brief, build.GPUs(8)))),
		in("research", build.Job("plain", 1, brief)),
		build.With(build.Wrapper("failed", build.Pod("failed", brief, build.Simulate("exit-code", "3"))), "retryLimit", "0", "failureGracePeriodDuration", "0s"),
	)
	w.fleet.Must(w, "wait", "finished", "deleted", "plain")
	w.fleet.Must(w, "delete", "deleted")
	w.shows("appwrapper/failed", "{.status.phase}", "Failed")

	w.create(in("research", build.Wrapper("running", build.Job("running", 1, build.RunFor(century+"h"), build.GPUs(8), readsNote))))
	w.shows("appwrapper/running", "{.status.phase}", "Running")
	w.create(
		in("research", build.Wrapper("waiting", build.Job("waiting", 2, brief, build.GPUs(8)))),
		suspended(build.Wrapper("suspended", build.Pod("suspended", brief))),
		// Its first index ends at once, its second goes on, and its third is not made yet.
		arrayOf("sweep", "0,"+century+",876001", build.Pod("sweep-"+array.Placeholder, build.RunFor(array.Placeholder+"h"))),
	)
	w.createOutsized()
	w.shows("jobarray/sweep", "{.status.succeededIndexes} {.status.running}", "0 1")
	w.shows("deployment/web", "{.status.readyReplicas}", "4")
	w.says("waiting", "It waits for room")
	w.says("sweep-"+century, "all pods are ready")
}

// createOutsized adds jobs that are past today's limits, if the release is old enough to take them.
func (w world) createOutsized() {
	configMap := func(name string, size int) *corev1.ConfigMap {
		return &corev1.ConfigMap{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"}, ObjectMeta: metav1.ObjectMeta{Name: name}, Data: map[string]string{"text": strings.Repeat("x", size)}}
	}
	crowd := []any{build.Pod("crowded", build.RunFor("0s"))}
	for i := range 256 {
		crowd = append(crowd, configMap("crowded-"+strconv.Itoa(i), 1))
	}
	deep := build.YAML("{apiVersion: example.com/v1, kind: Tree, metadata: {name: deep}, spec: " + strings.Repeat("[", 100) + strings.Repeat("]", 100) + "}")
	name := "bulky-" + array.Placeholder
	bulky := arrayOf("bulky", "0", build.Pod(name, build.RunFor("0s")), configMap(name+"-a", 650<<10), configMap(name+"-b", 650<<10))
	bulky.Spec.Suspend = true
	for _, job := range []client.Object{suspended(build.Wrapper("crowded", crowd...)), suspended(build.Wrapper("deep", build.Pod("deep"), deep)), bulky} {
		if err := w.fleet.Client(w, "hub").Create(w.Context(), job); err != nil && !strings.Contains(err.Error(), "the limit is") {
			w.Fatal(err)
		}
	}
}

func example(name string) string { return filepath.Join(testfleet.Root(), "examples", name) }

func note(text string) string {
	return "{apiVersion: sealift.dev/v1alpha1, kind: CloudResource, metadata: {name: note}, spec: {plan: note, variables: {text: " + text + "}}}"
}

func readsNote(t *corev1.PodTemplateSpec) {
	t.Spec.Containers[0].EnvFrom = []corev1.EnvFromSource{{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "note"}}}}
}

func in(queue string, job client.Object) client.Object {
	job.SetNamespace(metav1.NamespaceDefault)
	job.SetLabels(map[string]string{sealiftv1alpha1.QueueLabel: queue})
	return job
}

func suspended(job *workloadv1beta2.AppWrapper) *workloadv1beta2.AppWrapper {
	job.Spec.Suspend = true
	return job
}

func arrayOf(name, indexes string, components ...any) *sealiftv1alpha1.JobArray {
	job := build.Wrapper(name, components...)
	return &sealiftv1alpha1.JobArray{ObjectMeta: job.ObjectMeta, Spec: sealiftv1alpha1.JobArraySpec{Indexes: indexes, Limit: 1, Components: job.Spec.Components}}
}
