package simulate

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"sealift.dev/sealift/internal/workload"
	"sealift.dev/sealift/test/saved"
)

func jsonLines(jobs []Job) string {
	var text bytes.Buffer
	for _, j := range jobs {
		_ = json.NewEncoder(&text).Encode(map[string]string{ // Strings always encode.
			"name": j.Name, "queue": j.Queue, "user": j.User, "priority": fmt.Sprint(j.Priority), "pods": fmt.Sprint(j.Pods), "gpus": fmt.Sprint(j.GPUs),
			"cpu": j.CPU.String(), "memory": j.Memory.String(), "submit": j.Submit.String(), "duration": j.Duration.String(), "max_runtime": j.MaxRuntime.String(),
		})
	}
	return text.String()
}

// FuzzTrace wants jobs that can be played, in order, and the same ones from their own JSON and from each way to save the file.
func FuzzTrace(f *testing.F) {
	f.Add("name,queue,user,priority,submit,duration,pods,gpus,max_runtime\na,research,lab,-1,10m,6h,32,8,\nb,,,,0.5,90,1,0,1h\n")
	f.Add("December\nDuration;CPU;Memory\n1e3;500m;16Gi\n;;\n")
	f.Add(`[{"duration": "90m", "pods": 2}, {"duration": 1, "memory": "1e30"}]`)
	f.Fuzz(func(t *testing.T, text string) {
		read := func(text string) ([]Job, error) {
			jobs, _, err := ReadTrace("trace", []byte(text), []string{"research"})
			return jobs, err
		}
		jobs, err := read(text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "trace:") {
				t.Fatalf("the error does not name the file: %v", err)
			}
			return
		}
		for i, j := range jobs {
			if j.Name == "" || j.Duration <= 0 || j.Submit < jobs[max(i-1, 0)].Submit || min(j.Submit, j.MaxRuntime) < 0 || j.Pods < 1 || j.Pods > workload.MaxPods || j.GPUs < 0 {
				t.Fatalf("took %+v", j)
			}
			if math.Abs(float64(j.CPU.MilliValue())/1000-j.CPU.AsApproximateFloat64()) > 1 || math.Abs(float64(j.Memory.Value())-j.Memory.AsApproximateFloat64()) > 1024 {
				t.Fatalf("took %s CPUs and %s of memory, which count as %dm and %d", &j.CPU, &j.Memory, j.CPU.MilliValue(), j.Memory.Value())
			}
		}
		same := func(name, form string) {
			if again, err := read(form); err != nil || !cmp.Equal(jobs, again) {
				t.Errorf("%s: %v\n%s", name, err, cmp.Diff(jobs, again))
			}
		}
		if utf8.ValidString(text) {
			same("as JSON", jsonLines(jobs))
		}
		for name, form := range saved.Forms(text) {
			same(name, form)
		}
	})
}
