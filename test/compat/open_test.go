package compat

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	"sealift.dev/sealift/test/testfleet"
)

// TestSavedFleets starts today's programs on each folder that a release has left, and carries on where that stopped.
func TestSavedFleets(t *testing.T) {
	archives, err := filepath.Glob(filepath.Join(savedDir, "*.tar.gz"))
	testfleet.Check(t, err)
	covered, newest := map[int]bool{}, 1
	for _, archive := range archives {
		t.Run(filepath.Base(archive), func(t *testing.T) {
			w := world{t, testfleet.New(t)}
			saved := w.unpack(archive)
			covered[w.format()] = true
			w.up("")
			newest = w.format()

			w.says("running", "at attempt 1: all pods are ready")
			w.says("waiting", "It waits for room")
			for _, problem := range losses(saved.Objects, w.objects()) {
				t.Error(problem)
			}
			w.answersAsBefore(saved.Answers)
			w.keepsItsHistory(saved)
			w.goesOn(saved)
			w.keepsTerraformsState()
			w.deletesAll()
		})
	}
	for format := 1; format <= newest; format++ {
		if !covered[format] {
			t.Errorf(`no saved fleet has format %d; "make compat-save" saves one`, format)
		}
	}
}

func (w world) unpack(archive string) (saved record) {
	w.check(os.MkdirAll(w.fleet.Home, 0o700))
	if result := testfleet.Finish(exec.CommandContext(w.Context(), "tar", "-xzmf", archive, "-C", w.fleet.Home)); result.Code != 0 {
		w.Fatalf("unpacking %s: %s", archive, result)
	}
	text, err := os.ReadFile(filepath.Join(w.fleet.Home, recordFile))
	w.check(err)
	return decode[record](w, text)
}

func decode[T any](w world, text []byte) (value T) {
	w.Helper()
	w.check(json.Unmarshal(text, &value))
	return value
}

func (w world) format() int {
	text, err := os.ReadFile(filepath.Join(w.fleet.Home, "format"))
	number, numberErr := strconv.Atoi(strings.TrimSpace(string(text)))
	w.check(cmp.Or(err, numberErr))
	return number
}

// kept are the fields whose saved values must still be there. A release may add to them.
var kept = []string{"metadata.labels", "spec", "data", "status.phase", "status.succeededIndexes", "status.outputs"}

func losses(saved, now []unstructured.Unstructured) (problems []string) {
	for _, old := range saved {
		name := old.GetKind() + " " + old.GetName()
		at := slices.IndexFunc(now, func(o unstructured.Unstructured) bool { return o.GetUID() == old.GetUID() })
		if at < 0 {
			problems = append(problems, name+" has gone")
			continue
		}
		for _, field := range kept {
			before, _, _ := unstructured.NestedFieldNoCopy(old.Object, strings.Split(field, ".")...)
			after, _, _ := unstructured.NestedFieldNoCopy(now[at].Object, strings.Split(field, ".")...)
			if !equality.Semantic.DeepDerivative(before, after) {
				problems = append(problems, fmt.Sprintf("%s has another %s:\n%s", name, field, gocmp.Diff(before, after)))
			}
		}
	}
	return problems
}

// keepsItsHistory shows that nothing has run again, and that the totals of a deleted job are still in the books.
func (w world) keepsItsHistory(saved record) {
	for _, question := range []string{"describe finished", "describe failed", "describe running"} {
		before, after := decode[viewsv1alpha1.Gang](w, saved.Answers[question]), decode[viewsv1alpha1.Gang](w, w.answer(question))
		if len(before.Attempts) == 0 || !equality.Semantic.DeepEqual(before.Attempts, after.Attempts) {
			w.Errorf("%s: the attempts were %+v, and are %+v", question, before.Attempts, after.Attempts)
		}
	}
	if time.Now().After(saved.Saved.AddDate(2, 0, 0)) {
		w.Log("Usage is kept for 24 months, and this fleet is older.")
		return
	}
	type total struct {
		Queue    string  `json:"queue"`
		GPUHours float64 `json:"gpu_hours"`
	}
	const question = "usage --by queue"
	before, after := decode[[]total](w, saved.Answers[question]), decode[[]total](w, w.answer(question))
	if !slices.ContainsFunc(before, func(t total) bool { return t.Queue == "archive" && t.GPUHours > 0 && slices.Contains(after, t) }) {
		w.Errorf("the usage of queue archive was in %v, and is not in %v", before, after)
	}
}

// goesOn edits every object, those past today's limits too, and has the work that was held back run.
func (w world) goesOn(saved record) {
	var objects []string
	held := []string{"suspended"}
	for _, object := range saved.Objects {
		objects = append(objects, object.GetKind()+"/"+object.GetName())
		if name := object.GetName(); name == "crowded" || name == "bulky" {
			held = append(held, name)
		}
	}
	w.kubectl("hub", append(append([]string{"label"}, objects...), "opened=yes")...)

	w.fleet.Must(w, "delete", "running", "sweep-"+century)
	w.says("sweep-876001", "all pods are ready")
	w.fleet.Must(w, append([]string{"resume"}, held...)...)
	w.fleet.Must(w, append([]string{"wait", "waiting"}, held...)...)

	w.kubectl("hub", "scale", "deployment/web", "--replicas=2")
	w.shows("deployment/web", "{.status.readyReplicas}", "2")
}

// keepsTerraformsState changes the resource in place, though the repository of its module has gone.
func (w world) keepsTerraformsState() {
	id := w.kubectl("hub", "get", "cloudresource/note", "-o", "jsonpath={.status.outputs.id}")
	w.apply(note("second"))
	w.shows("cloudresource/note", "{.status.outputs.text} {.status.outputs.id}", "second "+id)
}

func (w world) deletesAll() {
	w.kubectl("hub", "delete", "--all", "jobarrays,jobs,appwrappers,deployments,cloudresources")
	for _, left := range [][]string{
		{"hub", "get", "appwrappers,works,resourcebindings", "--all-namespaces"},
		{"hub", "get", "secrets", "--namespace", sealiftv1alpha1.RunnerNamespace, "--selector", "tfstate"},
		{member, "get", "pods,jobs,deployments,secrets,configmaps", "--field-selector", "metadata.name!=kube-root-ca.crt"},
	} {
		testfleet.Eventually(w, func() error {
			if names := w.kubectl(left[0], append(left[1:], "-o", "name")...); names != "" {
				return fmt.Errorf("%s still has:\n%s", left[0], names)
			}
			return nil
		})
	}
}

func TestTheStorageGuardTellsLossesFromAdditions(t *testing.T) {
	const stored = `[{"kind": "Queue", "metadata": {"name": "q", "uid": "1"}, "spec": {"weight": 2}, "status": {"phase": "Succeeded"}}]`
	objects := func(text string) []unstructured.Unstructured {
		return decode[[]unstructured.Unstructured](world{T: t}, []byte(text))
	}
	for name, c := range map[string]struct{ from, to, want string }{
		"a new default":  {`"weight"`, `"backfill": true, "weight"`, ""},
		"a pruned field": {`"weight": 2`, "", "Queue q has another spec"},
		"another value":  {"2", "3", "Queue q has another spec"},
		"another phase":  {"Succeeded", "Running", "Queue q has another status.phase"},
		"made again":     {`"1"`, `"2"`, "Queue q has gone"},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, losses(objects(stored), objects(strings.Replace(stored, c.from, c.to, 1))), c.want)
		})
	}
}
