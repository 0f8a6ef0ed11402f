package simulate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/sheet"
	"sealift.dev/sealift/internal/spelling"
	"sealift.dev/sealift/internal/workload"
)

// Job is one row of a trace.
type Job struct {
	Name, Queue, User string
	Priority          int32
	// Submit is counted from the start of the trace. MaxRuntime is zero for none.
	Submit, Duration, MaxRuntime time.Duration
	Pods                         int32
	// GPUs, CPU and Memory are for each pod.
	GPUs        int32
	CPU, Memory resource.Quantity
}

// columns has a reader for each column of a trace.
var columns = map[string]func(job *Job, value string) error{
	"name":        func(j *Job, v string) error { j.Name = v; return nil },
	"queue":       func(j *Job, v string) error { j.Queue = v; return nil },
	"user":        func(j *Job, v string) error { j.User = v; return nil },
	"priority":    func(j *Job, v string) error { return readNumber(v, math.MinInt32, math.MaxInt32, &j.Priority) },
	"pods":        func(j *Job, v string) error { return readNumber(v, 1, workload.MaxPods, &j.Pods) },
	"gpus":        func(j *Job, v string) error { return readNumber(v, 0, 1<<20, &j.GPUs) },
	"cpu":         func(j *Job, v string) error { return readQuantity(v, &j.CPU) },
	"memory":      func(j *Job, v string) error { return readQuantity(v, &j.Memory) },
	"submit":      func(j *Job, v string) error { return readTime(v, &j.Submit) },
	"duration":    func(j *Job, v string) error { return readTime(v, &j.Duration) },
	"max_runtime": func(j *Job, v string) error { return readTime(v, &j.MaxRuntime) },
}

func readNumber(text string, least, most int64, into *int32) error {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || number != math.Trunc(number) || number < float64(least) || number > float64(most) {
		return fmt.Errorf("must be a whole number from %d to %d", least, most)
	}
	*into = int32(number)
	return nil
}

func readQuantity(text string, into *resource.Quantity) (err error) {
	*into, err = workload.ParseAmount(text)
	return err
}

func readTime(text string, into *time.Duration) error {
	const longest = 100 * 365 * 24 * time.Hour
	duration, err := time.ParseDuration(text)
	if seconds, numberErr := strconv.ParseFloat(text, 64); numberErr == nil && math.Abs(seconds) <= longest.Seconds() {
		duration, err = time.Duration(seconds*float64(time.Second)), nil
	}
	if *into = duration; err != nil || duration < 0 || duration > longest {
		return errors.New("must be seconds or a duration, such as 90 or 1h30m, and not negative")
	}
	return nil
}

// ReadTrace reads CSV with a header, or one JSON object to a line. It returns the jobs in the order of their submission.
// A row may name the default queue, or one of queues. The warning is that of package sheet.
func ReadTrace(file string, data []byte, queues []string) (jobs []Job, warning string, err error) {
	queues = append(slices.Clone(queues), sealiftv1alpha1.DefaultQueue)
	// stray is why the first line that was passed over is no header.
	var stray error
	headed := false
	warning, err = sheet.Format{Header: func(record []string) ([]string, error) {
		header, err := readHeader(record)
		if isTitle(record) {
			stray = cmp.Or(stray, err)
			return nil, nil
		}
		headed = true
		return header, err
	}, Row: func(row map[string]string) error {
		if len(row) == 0 && stray != nil {
			return stray
		}
		job, err := readRow(row)
		if err == nil && !slices.Contains(queues, job.Queue) {
			err = fmt.Errorf("there is no queue %q; the nearest is %s, and --queues defines more", job.Queue, spelling.Nearest(job.Queue, queues))
		}
		job.Name = cmp.Or(job.Name, "job-"+strconv.Itoa(len(jobs)+1))
		jobs = append(jobs, job)
		return err
	}}.Read(file, data)
	switch {
	case err != nil:
		return nil, "", err
	case !headed && stray != nil:
		return nil, "", fmt.Errorf("%s: no line names its columns: %w", file, stray)
	case len(jobs) == 0 && warning != "":
		return nil, "", fmt.Errorf("%s: it holds no jobs. %s", file, warning)
	case len(jobs) == 0:
		return nil, "", fmt.Errorf("%s: it holds no jobs", file)
	}
	slices.SortStableFunc(jobs, func(a, b Job) int { return cmp.Compare(a.Submit, b.Submit) })
	return jobs, warning, nil
}

// column finds the one that a heading means: "Max runtime" and "maxRuntime" are both max_runtime.
func column(heading string) (string, error) {
	names := slices.Sorted(maps.Keys(columns))
	for _, name := range names {
		if sheet.Squeeze(heading) == sheet.Squeeze(name) {
			return name, nil
		}
	}
	return "", fmt.Errorf("%q is not a column of a trace; the nearest is %s", heading, spelling.Nearest(heading, names))
}

// isTitle reports whether a line names no column at all.
func isTitle(record []string) bool {
	return !slices.ContainsFunc(record, func(heading string) bool {
		_, err := column(heading)
		return err == nil
	})
}

func readRow(row map[string]string) (Job, error) {
	job := Job{Queue: sealiftv1alpha1.DefaultQueue, Pods: 1}
	for _, name := range slices.Sorted(maps.Keys(row)) {
		if value := row[name]; value != "" {
			if err := columns[name](&job, value); err != nil {
				return job, fmt.Errorf("%s is %q, and %w", name, value, err)
			}
		}
	}
	if job.Duration == 0 {
		return job, errors.New("duration must be given, and above zero")
	}
	return job, nil
}

func readHeader(record []string) ([]string, error) {
	var header []string
	for _, heading := range record {
		name, err := column(heading)
		if err == nil && slices.Contains(header, name) {
			err = fmt.Errorf("%s is given twice", name)
		}
		if header = append(header, name); err != nil {
			return nil, err
		}
	}
	return header, nil
}
