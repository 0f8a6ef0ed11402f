package soak

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/soak/audit"
	"sealift.dev/sealift/test/testfleet"
)

// patch replaces a text that a file of the product has exactly once.
type patch struct{ file, old, new string }

// sabotages are the faults that are built into a hub on purpose, and what the audit must then find.
var sabotages = []struct {
	name    string
	patches []patch
	want    audit.Kind
}{
	{"the ledger forgets pods that are not bound yet", []patch{
		{"internal/scheduler/ledger.go", "t.member.occupy(o, pods)", "t.member.occupy(o, 0)"},
	}, audit.OverBooked},
	{"a report of an older attempt is believed", []patch{
		{"internal/binding/gang.go", " && report.Attempt == g.Attempt", ""},
		{"internal/lifecycle/report.go", " || m.Binding.Report.Attempt != m.Binding.Attempt", ""},
		// Either of these mostly takes the old report away before it is believed.
		{"internal/controller/resourcebinding/controller.go", "status.AggregatedStatus = nil", ""},
		{"internal/controller/appwrapper/controller.go", "r.newsOnItsWay(ctx, j)", "false"},
	}, audit.Lost},
}

// overlay writes patched copies of the files, and returns the argument for "go build -overlay".
func overlay(t *testing.T, patches []patch) string {
	dir, replaced := t.TempDir(), map[string]string{}
	for _, p := range patches {
		path := filepath.Join(testfleet.Root(), p.file)
		source, err := os.ReadFile(path)
		testfleet.Check(t, err)
		if count := strings.Count(string(source), p.old); count != 1 {
			t.Fatalf("the sabotage no longer applies: %s has %q %d times, want once; patch the code that now does its job", p.file, p.old, count)
		}
		replaced[path] = filepath.Join(dir, strings.ReplaceAll(p.file, "/", "-"))
		testfleet.Check(t, os.WriteFile(replaced[path], []byte(strings.Replace(string(source), p.old, p.new, 1)), 0o600))
	}
	path := filepath.Join(dir, "overlay.json")
	testfleet.Check(t, os.WriteFile(path, []byte(build.JSON(struct{ Replace map[string]string }{replaced})), 0o600))
	return path
}

func TestSabotagesApply(t *testing.T) {
	for _, sabotage := range sabotages {
		overlay(t, sabotage.patches)
	}
}

// sabotagedFleet runs a build of sealift that has some patches.
func sabotagedFleet(t *testing.T, patches []patch) *testfleet.Fleet {
	bin := t.TempDir()
	compile := exec.CommandContext(t.Context(), "go", "build", "-overlay", overlay(t, patches), "-ldflags", "-s -w", "-o", bin, "./cmd/sealift")
	compile.Dir = testfleet.Root()
	if result := testfleet.Finish(compile); result.Code != 0 {
		t.Fatalf("building the sabotaged hub: %s", result)
	}
	f := testfleet.New(t)
	testfleet.Check(t, os.Symlink(filepath.Join(f.Bin, "sealift-kube"), filepath.Join(bin, "sealift-kube")))
	f.Bin = bin
	return f
}

// calmRun submits a few of the soak's jobs with no fault, and returns at the first violation or once they have ended.
func calmRun(t *testing.T, f *testfleet.Fleet) (found []audit.Violation) {
	r := start(t, f)
	jobs := mix(dice(0), 3*burst)
	for i := range jobs {
		if jobs[i].seconds = 1; jobs[i].form == wrappedJob {
			jobs[i].fate = failsOnce
		}
	}
	r.check(r.submit(t.Context(), dice(1), jobs))
	dwindle(t.Context(), func() int {
		if found = audit.SoFar(r.evidence()); len(found) > 0 {
			return 0
		}
		return r.open()
	})
	if len(found) > 0 {
		return found
	}
	return audit.AtEnd(r.evidence())
}

func TestSabotageIsFound(t *testing.T) {
	needsFleet(t)
	t.Run("nothing is broken", func(t *testing.T) {
		for _, violation := range calmRun(t, testfleet.New(t)) {
			t.Error(violation)
		}
	})
	for _, sabotage := range sabotages {
		t.Run(sabotage.name, func(t *testing.T) {
			found := calmRun(t, sabotagedFleet(t, sabotage.patches))
			if t.Logf("the audit found %q", found); !slices.ContainsFunc(found, func(v audit.Violation) bool { return v.Kind == sabotage.want }) {
				t.Errorf("want something %s", sabotage.want)
			}
		})
	}
}
