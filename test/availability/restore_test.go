package availability

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"syscall"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha1 "sealift.dev/sealift/api/work/v1alpha1"
	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/testfleet"
)

const settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {RATE: fast}}"

func usesSettings(t *corev1.PodTemplateSpec) {
	t.Spec.Containers[0].EnvFrom = []corev1.EnvFromSource{{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "settings"}}}}
}

// whileStopped changes the hub's store while neither the hub nor the garbage collector runs.
func (w world) whileStopped(change func()) {
	hub, collector := w.process("hub").pause(), w.process("hub/kube-controller-manager").pause()
	change()
	hub.endsAfter(syscall.SIGKILL)
	collector.endsAfter(syscall.SIGKILL)
}

// reports waits for a member's condition to name just some strays, and returns its message.
func (w world) reports(member string, strays ...string) string {
	w.Helper()
	var condition metav1.Condition
	w.eventually(func() error {
		condition = w.condition(member, sealiftv1alpha1.MemberWorkRecognised)
		if strings.Count(condition.Message, "kubectl delete") != len(strays) || (len(strays) > 0) != (condition.Status == metav1.ConditionFalse) {
			return fmt.Errorf("%s has %+v, want %q", member, condition, strays)
		}
		return testfleet.Lacks(condition.Message, strays...)
	})
	return condition.Message
}

// obey runs on a member the commands that its condition gives for some strays, or with no name for all.
func (w world) obey(member, message, name string) {
	for _, found := range regexp.MustCompile(`[:;] ([^:;]*), which "kubectl ([^"]*)" removes`).FindAllStringSubmatch(message, -1) {
		if strings.Contains(found[1], name) {
			w.kubectl(member, "", strings.Fields(found[2])...)
		}
	}
}

// works waits for the names of the hub's Works on a member to start with just these.
func (w world) works(member string, names ...string) {
	w.Helper()
	w.eventually(func() error {
		var works workv1alpha1.WorkList
		w.check(w.hub().List(w.Context(), &works, client.InNamespace(workv1alpha1.ExecutionSpacePrefix+member)))
		var have []string
		for _, work := range works.Items {
			have = append(have, work.Name[:strings.LastIndex(work.Name, "-")])
		}
		if !slices.Equal(have, names) {
			return fmt.Errorf("the hub has Works %v for %s, want %v", have, member, names)
		}
		return nil
	})
}

func olderBackupIsRestored(w world) {
	w.alone()
	w.apply(web(east) + "\n---\n" + settings)
	w.submit(long("steady", 8, east), long("gone", 8, east, usesSettings), long("again", 8, west), long("roams", 8, west))
	w.runs(1, "steady", "gone", "again", "roams")
	w.serves("web", east)
	w.submit(long("brief", 8, "", build.RunFor("0s")), long("queued", 8, ""))
	w.says("queued", "It waits for room")
	backup := w.store().read()

	// Life goes on: a job goes, one moves, two that waited get their turn, one starts afresh where it was, a new one comes, and the service moves.
	w.submit(long("later", 0, east, usesSettings))
	w.sealift("suspend", "roams")
	w.runs(1, "later", "queued")
	w.says("brief", "succeeded on west")
	w.sealift("delete", "gone")
	w.kubectl("hub", "", "annotate", "--overwrite", "appwrapper", "roams", sealiftv1alpha1.MembersAnnotation+"="+east)
	w.sealift("suspend", "again")
	w.says("again", "is suspended")
	w.sealift("resume", "roams", "again")
	w.apply(web(west))
	w.runs(2, "roams", "again")
	w.serves("web", west)
	w.works(east, "later", "roams", "settings", "steady")

	still := w.stillness()
	w.whileStopped(func() { w.store().write(backup) })
	w.route(first)
	w.says("brief", "succeeded on west, at attempt 1")
	w.says("gone", "default/gone failed: ", " was deleted")
	w.runs(1, "steady", "queued")
	for job, member := range map[string]string{"roams": east, "again": west} {
		view := w.says(job, "runs on "+member+", at attempt 2: all pods are ready")
		if lost := view.Attempts[0]; lost.Reason != sealiftv1alpha1.ReasonSuperseded || lost.Retries != 0 {
			w.Errorf("the attempt of %s in the backup ended as %+v; want it superseded, with no retry used", job, lost)
		}
	}
	onEast := w.reports(east, "attempt 1 of job default/later (running, jobs.batch/later", "a copy of configmaps/settings")
	onWest := w.reports(west, "a copy of deployments.apps/web")
	w.check(testfleet.Lacks(w.sealift("member", "list", "-o", "wide"), "Ready,UnrecognisedWork", "job default/later"))
	w.eventually(func() error {
		text, _ := w.view("namespaces/default/propagations/web-deployment", "")
		return testfleet.Lacks(text, "member west has a copy of deployments.apps/web")
	})

	// Its owner misses the job, and submits it again.
	const held = "member east has attempt 1 of job default/later, which the hub has no record of"
	w.submit(long("later", 0, west))
	w.says("later", held)
	w.eventually(func() error {
		return testfleet.Lacks(w.kubectl("hub", "", "get", "appwrapper", "later", "-o", "jsonpath={.status.conditions[*].message}"), held)
	})
	still()

	w.obey(east, onEast, "")
	w.obey(west, onWest, "")
	w.says("later", "runs on west, at attempt 1: all pods are ready")
	w.serves("web", east)
	// What was taken up is the hub's again, to the last object.
	w.clear()
}

// backupGetsNewUIDs also restores the bindings and the Works, which the manual says to leave out, and no status.
func backupGetsNewUIDs(w world) {
	w.alone()
	w.apply(web(east) + "\n---\n" + settings)
	w.submit(long("steady", 8, "", usesSettings), long("ended", 8, west, build.RunFor("0s")), long("full", 8, east))
	w.runs(1, "full")
	home := w.says("steady", "all pods are ready").Member
	w.says("ended", "succeeded")
	w.serves("web", east)

	var backup unstructured.UnstructuredList
	kinds := []string{"memberclusters", "appwrappers", "deployments", "propagationpolicies", "resourcebindings", "works"}
	registrations := "mutatingwebhookconfigurations,validatingwebhookconfigurations"
	w.check(backup.UnmarshalJSON([]byte(w.kubectl("hub", "", "get", strings.Join(kinds, ",")+","+registrations, "-A", "-o", "json"))))
	still := w.stillness()
	w.whileStopped(func() {
		w.kubectl("hub", "", "delete", registrations, "--all")
		emptied := w.store().read()
		maps.DeleteFunc(emptied, func(key string, _ []byte) bool {
			return slices.ContainsFunc(kinds, func(kind string) bool { return strings.Contains(key, "/"+kind+"/") })
		})
		w.store().write(emptied)
		for _, object := range backup.Items {
			object.SetUID("")
			object.SetResourceVersion("")
			delete(object.Object, "status")
			// The API server takes a moment to drop its webhooks.
			w.eventually(func() error { return client.IgnoreAlreadyExists(w.hub().Create(w.Context(), &object)) })
		}
	})
	w.route(first)
	strays := map[string][]string{east: {"job default/full (running"}, west: {"job default/ended (no pod runs"}}
	strays[home] = append(strays[home], "job default/steady (running", "configmaps/settings")
	for _, job := range []string{"steady", "ended", "full"} {
		w.says(job, "has attempt 1 of job default/"+job+", which the hub has no record of")
	}
	w.works(east, "web")
	w.works(west)
	onEast, onWest := w.reports(east, strays[east]...), w.reports(west, strays[west]...)
	w.eventually(func() error {
		text, _ := w.view("namespaces/default/propagations/web-deployment", "")
		return testfleet.Lacks(text, "is healthy")
	})

	// The hold outlasts both the link and the process.
	w.sealift("local", "cut", west)
	w.process("hub").endsAfter(syscall.SIGKILL)
	w.submit(long("unrelated", 9, ""))
	w.eventually(func() error {
		return testfleet.Lacks(w.kubectl("hub", "", "get", "appwrapper", "unrelated", "-o", "jsonpath={.status.conditions[*].message}"), "needs 1 pod")
	})
	w.says("ended", "member west has attempt 1 of job default/ended")
	w.sealift("local", "heal", west)
	still()

	w.sealift("delete", "ended", "steady")
	w.obey(east, onEast, "default/full")
	w.runs(1, "full")
	w.obey(east, onEast, "")
	w.obey(west, onWest, "")
	w.runs(1, "full")
	w.clear()
}

func identityIsLost(w world) {
	w.alone()
	w.submit(long("steady", 8, ""))
	w.runs(1, "steady")
	const key = "/hub/configmaps/sealift-system/hub-identity"
	still, identity := w.stillness(), w.store().read()[key]
	w.store().call("deleterange", pair{Key: []byte(key)})
	w.process("hub").endsAfter(syscall.SIGKILL)
	for _, member := range members {
		w.eventually(func() error {
			return testfleet.Lacks(w.condition(member, sealiftv1alpha1.MemberReady).Message, "bring back the ConfigMap hub-identity")
		})
	}

	w.store().call("deleterange", pair{Key: []byte(key)})
	w.store().call("put", pair{Key: []byte(key), Value: identity})
	w.process("hub").endsAfter(syscall.SIGKILL)
	w.route(first)
	w.runs(1, "steady")
	still()
	w.clear()
}
