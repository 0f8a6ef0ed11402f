//go:build browser

package browser

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"sigs.k8s.io/yaml"

	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/local/fleet"
	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/testfleet"
)

// The tests share one fleet, and take turns: some change what the whole of it shows.
var (
	sharedFleet *testfleet.Fleet
	started     sync.Once
)

// world is a test's hold on that fleet, with a namespace of its own.
type world struct {
	*testing.T
	fleet     *testfleet.Fleet
	namespace string
}

func enter(t *testing.T, namespace string) world {
	t.Helper()
	started.Do(func() {
		var file fleet.Fleet
		testfleet.Check(t, yaml.Unmarshal([]byte(testdata(t, "fleet.yaml")), &file))
		file.Runner = testfleet.Runner(t)
		sharedFleet.Up(t, build.JSON(file))
	})
	w := world{t, sharedFleet, namespace}
	w.apply("{apiVersion: v1, kind: Namespace, metadata: {name: " + namespace + "}}")
	t.Cleanup(func() { w.kubectl("delete", "jobarrays,appwrappers", "--all") })
	return w
}

func TestMain(m *testing.M) {
	testfleet.Main(m, "sealift-browser-", func(f *testfleet.Fleet) { sharedFleet = f })
}

func testdata(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	testfleet.Check(t, err)
	return string(text)
}

func (w world) sealift(args ...string) string {
	w.Helper()
	return w.fleet.Must(w, append([]string{"-n", w.namespace}, args...)...)
}

func (w world) kubectlOn(cluster, stdin string, args ...string) string {
	w.Helper()
	return w.fleet.MustKubectl(w, cluster, stdin, args...)
}

func (w world) kubectl(args ...string) string {
	w.Helper()
	return w.kubectlOn("hub", "", append([]string{"-n", w.namespace}, args...)...)
}

func (w world) apply(manifests string) {
	w.Helper()
	w.kubectlOn("hub", manifests, "apply", "-f", "-")
}

// submit takes flags such as --as. With no queue, the job names none.
func (w world) submit(job *workloadv1beta2.AppWrapper, queue string, flags ...string) {
	w.Helper()
	if job.Namespace = w.namespace; queue != "" {
		job.Labels = map[string]string{"sealift.dev/queue": queue}
	}
	if result := w.fleet.Pipe(build.JSON(job), append([]string{"submit", "-n", w.namespace, "-f", "-"}, flags...)...); result.Code != 0 {
		w.Fatalf("submitting %s: %s", job.Name, result)
	}
}

// open has a browser show a dashboard that starts in the test's namespace.
func (w world) open(flags ...string) Tab {
	w.Helper()
	return Open(w, Serve(w, w.fleet, append([]string{"-n", w.namespace}, flags...)...).URL)
}

// lacks must follow a wait for what would have come with the text.
func (w world) lacks(tab Tab, selector, text string) {
	w.Helper()
	if shown := tab.Text(selector); strings.Contains(shown, text) {
		w.Errorf("%s has %q: %s", selector, text, shown)
	}
}

func (w world) equal(what, got, want string) {
	w.Helper()
	if got != want {
		w.Errorf("%s: got %q, want %q", what, got, want)
	}
}

// job runs for an hour, unless options say otherwise.
func job(name string, pods int32, gpus int, options ...build.Option) *workloadv1beta2.AppWrapper {
	return build.Wrapper(name, build.Job(name, pods, append([]build.Option{build.GPUs(gpus), build.RunFor("1h")}, options...)...))
}

// as gives the flags of an administrator with another name.
func as(user string) []string { return []string{"--as", user, "--as-group", "system:masters"} }

// panel selects one by its title.
func panel(title string) string { return `section[aria-label="` + title + `"]` }
