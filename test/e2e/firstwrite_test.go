package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/client"

	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/testfleet"
)

const rushed = 150

// These need a fleet where no other gang waits.
func TestJobsThatHaveRoomAtOnce(t *testing.T) {
	t.Parallel()
	fleet := testfleet.New(t).Up(t, "members: [{name: east, nodes: [{count: 20, capacity: {cpu: 64, memory: 256Gi, nvidia.com/gpu: 8}}]}]")
	t.Run("a large rush loses no news", func(t *testing.T) { aLargeRushLosesNoNews(world{t, fleet}) })
	t.Run("the binding is created with its placement", func(t *testing.T) { oneWritePlaces(world{t, fleet}) })
	t.Run("a refused binding keeps no room", func(t *testing.T) { aRefusedBindingKeepsNoRoom(world{t, fleet}) })
}

func oneWritePlaces(w world) {
	j := w.submit(build.Wrapper("prompt", build.Job("prompt", 2, build.GPUs(8), build.RunFor("1h"))))
	j.ready(1)
	equal(w, "the binding's generation and member", w.kubectl("hub", "get", "rb", "prompt-appwrapper", "-o", "jsonpath={.metadata.generation} {.spec.clusters[0].name}"), "1 east")
	w.contains(w.fleet.HubPage(w, "/metrics"), fmt.Sprintln(`sealift_member_placements_total{member="east"}`, rushed+1))
}

func aRefusedBindingKeepsNoRoom(w world) {
	w.apply("hub", `{apiVersion: v1, kind: Namespace, metadata: {name: capped}}
---
{apiVersion: v1, kind: ResourceQuota, metadata: {namespace: capped, name: none}, spec: {hard: {count/resourcebindings.work.karmada.io: "0"}}}`)
	w.kubectl("hub", "wait", "resourcequota", "-n", "capped", "none", "--for=jsonpath={.status.used}", "--timeout=2m")
	whole := func(name string) client.Object {
		return build.Wrapper(name, build.Job(name, 20, build.GPUs(8), build.RunFor("100ms")))
	}
	refused := whole("refused")
	refused.SetNamespace("capped")
	w.create("hub", refused)
	w.eventually(func() error { return testfleet.Lacks(w.fleet.HubErrors(), "capped/refused: creating its binding") })

	w.create("hub", whole("next"))
	w.job("next").reaches(succeeded)
	w.kubectl("hub", "delete", "resourcequota", "-n", "capped", "none")
	job{w, client.ObjectKeyFromObject(refused)}.reaches(succeeded)
}

func aLargeRushLosesNoNews(w world) {
	const namespace, count = "rushed", rushed
	w.kubectl("hub", "create", "namespace", namespace)
	hub := w.fleet.Client(w, "hub")
	var sending errgroup.Group
	sending.SetLimit(16)
	for i := range count {
		name := fmt.Sprint("job-", i)
		wrapper := build.Wrapper(name, build.Job(name, 1, build.GPUs(1), build.RunFor("1s")))
		wrapper.Namespace = namespace
		sending.Go(func() error { return hub.Create(w.Context(), wrapper) })
	}
	w.check(sending.Wait())

	for _, reason := range []string{"Placed", "Succeeded"} {
		w.eventually(func() error {
			if told := strings.Count(w.kubectl("hub", "get", "events", "-n", namespace, "--field-selector", "reason="+reason, "-o", "name"), "\n"); told != count {
				return fmt.Errorf("%d jobs have the Event %s", told, reason)
			}
			return nil
		})
	}
	if strings.Contains(w.fleet.HubPage(w, "/metrics"), fmt.Sprintf("appwrapper_phase_total{namespace=%q,phase=\"Suspended\"} %d\n", namespace, count)) {
		w.Error("every job was written as Suspended, so no first phase has waited")
	}
	finalizers := w.kubectl("hub", "get", "appwrappers", "-n", namespace, "-o", "jsonpath={.items[*].metadata.finalizers}")
	equal(w, "the wrappers with a finalizer", strings.Count(finalizers, workloadv1beta2.AppWrapperFinalizer), count)
	var bindings workv1alpha2.ResourceBindingList
	w.check(hub.List(w.Context(), &bindings, client.InNamespace(namespace)))
	for i := range bindings.Items {
		gang, err := binding.Read(&bindings.Items[i])
		w.check(err)
		// Usage is counted from this record.
		if ran := gang.History[0].Ended.Sub(gang.History[0].Started.Time); len(gang.History) != 1 || ran < time.Second {
			w.Errorf("%s has %d attempts, and the first lasted %s of its pod's 1s", gang.Name, len(gang.History), ran)
		}
	}
}
