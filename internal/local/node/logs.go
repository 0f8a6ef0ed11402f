package node

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/klog/v2"
)

// followEvery is how often a follower looks for more in a log file.
const followEvery = 50 * time.Millisecond

func (a *agent) logFile(pod types.UID, container string, run int32) string {
	return filepath.Join(a.folder(pod), fmt.Sprintf("%s.%d.log", container, run))
}

// logWriter starts each line with its time. It never fails: a full disk must not stop a job.
type logWriter struct {
	file    *os.File
	midLine bool
}

func openLog(path string) *logWriter {
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	file, openErr := os.Create(path)
	if err := errors.Join(err, openErr); err != nil {
		klog.Background().Error(err, "A container's log is lost")
	}
	return &logWriter{file: file}
}

func (w *logWriter) Write(text []byte) (int, error) {
	var stamped []byte
	for line := range bytes.Lines(text) {
		if !w.midLine {
			stamped = append(time.Now().UTC().AppendFormat(stamped, time.RFC3339Nano), ' ')
		}
		stamped, w.midLine = append(stamped, line...), !bytes.HasSuffix(line, []byte("\n"))
	}
	_, _ = w.file.Write(stamped)
	return len(text), nil
}

func (w *logWriter) close() { _ = w.file.Close() }

func (a *agent) serveLog(w http.ResponseWriter, r *http.Request) {
	options, run, name := parseOptions(r.URL.Query()), a.answering(w, r), r.PathValue("container")
	if run == nil {
		return
	}
	status := run.status.container(name, nil)
	number := status.RestartCount
	if options.previous && status.State.Waiting == nil {
		number--
	}
	file, err := os.Open(a.logFile(run.pod.UID, name, number))
	if err != nil {
		http.Error(w, fmt.Sprintf("container %q in pod %q has no such run yet", name, run.pod.Name), http.StatusBadRequest)
		return
	}
	defer file.Close()
	copyLog(w, file, options, func() bool {
		now := run.status.container(name, nil)
		return options.follow && now.RestartCount == number && now.State.Running != nil && run.life.Err() == nil &&
			http.NewResponseController(w).Flush() == nil && sleep(r.Context().Done(), followEvery)
	})
}

// logOptions are those of "kubectl logs". A number that is not given is -1.
type logOptions struct {
	follow, previous, timestamps bool
	tailLines, limitBytes        int64
	since                        time.Time
}

// parseOptions reads a query that the API server has checked.
func parseOptions(query url.Values) logOptions {
	number := func(name string) int64 {
		value, _ := strconv.ParseInt(cmp.Or(query.Get(name), "-1"), 10, 64)
		return value
	}
	options := logOptions{
		follow: query.Has("follow"), previous: query.Has("previous"), timestamps: query.Has("timestamps"),
		tailLines: number("tailLines"), limitBytes: number("limitBytes"),
	}
	if options.since, _ = time.Parse(time.RFC3339, query.Get("sinceTime")); query.Has("sinceSeconds") {
		options.since = time.Now().Add(-time.Duration(number("sinceSeconds")) * time.Second)
	}
	return options
}

// copyLog sends a log file's lines. At its end it calls more, which waits and says whether more may come.
func copyLog(w io.Writer, file io.ReadSeeker, options logOptions, more func() bool) {
	var skip, sent int64
	if options.tailLines >= 0 {
		for counter := bufio.NewReader(file); ; skip++ {
			if line, _ := counter.ReadBytes('\n'); len(line) == 0 {
				break
			}
		}
		skip -= options.tailLines
		_, _ = file.Seek(0, io.SeekStart)
	}

	lines := bufio.NewReader(file)
	var line []byte
	for last := false; ; {
		piece, err := lines.ReadBytes('\n')
		// The container may write its last words between this read and its end, so the file is read once more.
		if line = append(line, piece...); err != nil && !last {
			last = !more()
			continue
		}
		stamp, text, _ := bytes.Cut(line, []byte(" "))
		if options.timestamps {
			text = line
		}
		if options.limitBytes >= 0 {
			text = text[:min(int64(len(text)), options.limitBytes-sent)]
		}
		if when, _ := time.Parse(time.RFC3339Nano, string(stamp)); skip <= 0 && !when.Before(options.since) {
			_, _ = w.Write(text)
			sent += int64(len(text))
		}
		if skip, line = skip-1, nil; err != nil {
			return
		}
	}
}
