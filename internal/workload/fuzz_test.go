package workload

import (
	"encoding/json"
	"reflect"
	"regexp"
	"strings"
	"testing"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/test/build"
)

// mapsIn walks a manifest, and files each map that a path can name.
func mapsIn(at cursor, found map[string]map[string]any) {
	if fields, isMap := at.value.(map[string]any); isMap {
		found[at.path] = fields
		for name := range fields {
			if name != "" && !strings.ContainsAny(name, ".[]") {
				mapsIn(at.at(name), found)
			}
		}
	}
	for _, item := range at.items() {
		mapsIn(item, found)
	}
}

var leadingZeros = regexp.MustCompile(`\[0+([0-9])`)

// FuzzPath wants a path to lead to the very map that a walk finds there, and to an error where a walk finds none.
func FuzzPath(f *testing.F) {
	for _, path := range []string{"template", "template.spec.jobs[1].pod", "template.spec.jobs[01]", "template.spec.jobs[2]", "template..spec", "spec", "template.spec.jobs[99999999999999999999]"} {
		f.Add(`{"spec": {"jobs": [3, {"pod": {"a.b": {}}}]}}`, path)
	}
	f.Fuzz(func(t *testing.T, text, path string) {
		var object map[string]any
		if json.Unmarshal([]byte(text), &object) != nil {
			return
		}
		walked := map[string]map[string]any{}
		mapsIn(cursor{path: pathRoot, value: object}, walked)
		check := func(path string) {
			got, err := resolve(object, path)
			want, there := walked[leadingZeros.ReplaceAllString(path, "[$1")]
			if (err == nil) != there || reflect.ValueOf(got).Pointer() != reflect.ValueOf(want).Pointer() {
				t.Errorf("%q leads to %v, %v; want %v", path, got, err, want)
			}
		}
		check(path)
		for path := range walked {
			check(path)
		}
	})
}

// FuzzComponent wants each gang that is taken to be within the limits, and fit to deliver.
func FuzzComponent(f *testing.F) {
	f.Add(build.JSON(build.Pod("x", build.GPUs(1))), "template", int32(1))
	f.Add(build.JSON(build.Job("x", 4)), "", int32(0))
	f.Add(build.JSON(build.StatefulSet("x", MaxPods+1)), "", int32(0))
	f.Add(build.JSON(manifest("example.com/v1", "Thing", "workers: [{pod: T}]")), "template.spec.workers[0].pod", int32(3))
	f.Add(build.JSON(manifest("ray.io/v1", "RayCluster", "headGroupSpec: {template: T}, workerGroupSpecs: [{replicas: 3, numOfHosts: 2, template: T}]")), "", int32(0))
	f.Add(build.JSON(manifest("jobset.x-k8s.io/v1alpha2", "JobSet", "replicatedJobs: [{replicas: 2, template: {spec: {parallelism: 3, template: T}}}]")), "", int32(0))
	f.Fuzz(func(t *testing.T, template, path string, replicas int32) {
		wrapper := build.Wrapper("x", nil)
		component := &wrapper.Spec.Components[0]
		if component.Template.Raw = []byte(template); path != "" {
			component.DeclaredPodSets = []workloadv1beta2.AppWrapperPodSet{{Path: path, Replicas: &replicas}}
		}
		gang, errs := Parse(wrapper)
		if len(errs) > 0 {
			return
		}
		if pods, _ := Size(gang.Demand()); pods < 1 || pods > MaxPods || len(gang.PodSets()) > MaxPodSets {
			t.Fatalf("took %d pods in %d sets", pods, len(gang.PodSets()))
		}
		plan := make(sealiftv1alpha1.Plan, len(gang.PodSets()))
		for i, set := range gang.PodSets() {
			plan[i] = []sealiftv1alpha1.NodeShare{{Node: "east-1", Pods: set.Replicas}}
		}
		if _, err := gang.Render(Delivery{Attempt: 1, Member: "east", Plan: plan, PodGroupVersion: "v1beta1"}); err != nil {
			t.Errorf("took a gang that cannot be delivered: %v", err)
		}
	})
}
