package simulate

import (
	"encoding/xml"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/local/fleet"
)

func play(t *testing.T, nodes string, policy Policy, jobs []Job, queues ...sealiftv1alpha1.Queue) *Report {
	t.Helper()
	f, err := fleet.Parse("fleet", []byte("members: [{name: east, nodes: [{count: "+nodes+", capacity: {cpu: 64, nvidia.com/gpu: 8}}]}]"))
	if err != nil {
		t.Fatal(err)
	}
	report, err := Run(t.Context(), Scenario{Fleet: f, Setup: Setup{Queues: queues}, Jobs: jobs, Policy: policy})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func trace(t *testing.T, text string) []Job {
	t.Helper()
	jobs, _, err := ReadTrace("trace", []byte(text), nil)
	if err != nil {
		t.Fatal(err)
	}
	return jobs
}

func TestWeightsSplitSpareGPUs(t *testing.T) {
	weighted := func(name string, weight int32) sealiftv1alpha1.Queue {
		return sealiftv1alpha1.Queue{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: sealiftv1alpha1.QueueSpec{Weight: &weight}}
	}
	jobs := Generate(Recipe{Profile: Mixed, Seed: 1, Jobs: 8000, Load: 100, GPUs: 1024, Queues: []string{"heavy", "light"}})
	report := play(t, "128", Sealift, jobs, weighted("heavy", 2), weighted("light", 1))
	// Both have a backlog for about three quarters of the run. The first steps hold the jobs that found the fleet empty.
	var sums [2]float64
	for i, row := range report.Queues {
		for _, gpus := range row.Timeline[10 : timelineSteps*6/10] {
			sums[i] += gpus
		}
	}
	ratio := sums[0] / sums[1]
	if t.Logf("the split is %.3f to 1", ratio); math.Abs(ratio/2-1) > 0.05 {
		t.Fail()
	}
}

func TestSaturatedFleetStaysBusy(t *testing.T) {
	jobs := Generate(Recipe{Profile: Mixed, Seed: 1, Jobs: 6000, Load: 1.5, GPUs: 1024, Queues: []string{"default"}})
	report := play(t, "128", Sealift, jobs)
	if report.Utilisation < 0.95 || report.All.Started != len(jobs) {
		t.Errorf("utilisation is %.3f, and %d jobs started", report.Utilisation, report.All.Started)
	}
	if diff := cmp.Diff(report, play(t, "128", Sealift, jobs)); diff != "" {
		t.Errorf("a second run differs:\n%s", diff)
	}
}

func TestFiguresOfASmallTrace(t *testing.T) {
	jobs := trace(t, "name,submit,duration,pods,gpus,priority\nhalf,0,100,1,8,\nwhole,10,100,2,8,\nsmall,20,200,1,4,\nhuge,30,1,9,8,\n")
	for policy, want := range map[Policy][2]float64{Sealift: {90, 180}, FCFS: {90, 180}, FirstFit: {210, 0}} {
		report := play(t, "2", policy, jobs)
		if got := [2]float64{report.Sizes[2].WaitMax, report.Sizes[0].WaitMax}; got != want || len(report.NeverRan) != 1 || !strings.Contains(report.NeverRan[0], "huge needs 9 pods") {
			t.Errorf("%s: the whole and the small job waited %v, want %v; never ran: %v", policy, got, want, report.NeverRan)
		}
	}
	jobs[1].Priority = 1
	report := play(t, "2", Sealift, jobs)
	// Until the small job starts at 110 s: 8 GPUs for 10 s, lost, and then all 16.
	if report.All.Preemptions != 1 || math.Abs(report.Utilisation-1680.0/1760) > 1e-9 || math.Abs(report.Lost-80.0/1760) > 1e-9 {
		t.Errorf("got %d preemptions, utilisation %f, lost %f", report.All.Preemptions, report.Utilisation, report.Lost)
	}
	var picture struct {
		Polygons []struct{} `xml:"polygon"`
	}
	if err := xml.Unmarshal([]byte(report.SVG()), &picture); err != nil || len(picture.Polygons) != 1 {
		t.Errorf("the chart has %d areas: %v", len(picture.Polygons), err)
	}
}

func TestTraceFormats(t *testing.T) {
	want := []Job{{Name: "job-1", Queue: "default", Pods: 2, GPUs: 8, Duration: 90 * time.Minute, MaxRuntime: 2 * time.Hour}}
	for _, text := range []string{
		"pods,gpus,duration,max_runtime\n2,8,5400,2h",
		"\ufeffPods; GPUs; Duration; Max runtime\r\n2.0; 8; 1h30m; 7200\r\n;;;\r\n",
		"pods,gpus,duration,max_runtime,\r2,8,5400,2h,\r",
		"Jobs of December,,,\nExported on Monday, by the batch team\n\npods,gpus,duration,max_runtime\n2,8,90m,2h\n",
		"[May] jobs\npods,gpus,duration,max_runtime\n2,8,90m,2h\n",
		"Jobs on \"east\"\n\"Unclosed\npods,gpus,duration,max_runtime\n2,8,90m,2h\n",
		"# a comment\npods,gpus,duration,max_runtime,user\n\n2,8,90m,2h,\n",
		`{"pods": 2, "gpus": 8, "duration": "90m", "maxRuntime": 7200, "user": null}` + "\n\n",
	} {
		if diff := cmp.Diff(want, trace(t, text)); diff != "" {
			t.Errorf("%q:\n%s", text, diff)
		}
	}
}

func TestBadRowsNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"duration,gpu\n1,1":                   `trace:1: "gpu" is not a column of a trace; the nearest is gpus`,
		"duration,pods\n1,1\n\n1,0":           `trace:4: pods is "0", and must be a whole number from 1`,
		"duration,pods\n1,1,1":                "trace:2: it has 3 fields, and the header 2",
		"Jobs\nduration,gpu\n1,1":             `trace:2: "gpu" is not a column of a trace`,
		"durration\n1":                        `trace: no line names its columns: "durration" is not a column of a trace; the nearest is duration`,
		`{"durration": 1}`:                    `trace:1: "durration" is not a column of a trace`,
		"PK\x03\x04\x14\x00":                  "trace: it is a binary file, such as a workbook",
		"On \"east\"\nduration,pods\n1,0":     `trace:3: pods is "0"`,
		"name,duration\n#1,5\n":               "trace: it holds no jobs. Lines that look like rows",
		"duration\nNaN":                       `trace:2: duration is "NaN"`,
		"queue,duration\nResearch,1":          `trace:2: there is no queue "Research"; the nearest is research`,
		"pods\n1":                             "trace:2: duration must be given",
		"{\"duration\": 1}\n{\"duration\": 1": "trace:2: each line must be one JSON object",
		"duration\n":                          "trace: it holds no jobs",
	} {
		if _, _, err := ReadTrace("trace", []byte(text), []string{"research"}); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestACommentThatLooksLikeARowIsPointedOut(t *testing.T) {
	jobs, warning, err := ReadTrace("trace", []byte("# names, times\nname,duration\na,1\n# a remark\n#b,1\n\"#c\",1\n#d,1\n"), nil)
	if err != nil || len(jobs) != 2 || jobs[1].Name != "#c" || !strings.HasSuffix(warning, ": 2, from trace:5.") {
		t.Errorf("got %v, the warning %q and the error %v", jobs, warning, err)
	}
}
