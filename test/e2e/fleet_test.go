package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/testfleet"
)

// processesOf lists the live processes that have a fleet's folder in their environment, as its servers and its jobs' children do.
func processesOf(f *testfleet.Fleet) []string {
	var found []string
	files, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, file := range files {
		if environment, _ := os.ReadFile(file); strings.Contains(string(environment), f.Home) {
			command, _ := os.ReadFile(filepath.Join(filepath.Dir(file), "cmdline"))
			found = append(found, strings.ReplaceAll(string(command), "\x00", " "))
		}
	}
	return found
}

func nothingRuns(w world) {
	w.Helper()
	if left := processesOf(w.fleet); len(left) > 0 {
		w.Fatalf("still running:\n%s", strings.Join(left, "\n"))
	}
}

// TestLocalFleet runs beside the other fleets, so it shows too that they keep out of each other's way.
func TestLocalFleet(t *testing.T) {
	t.Parallel()
	const file = `{"hub": {"keepFinished": "1h"}, "members": [{"name": "solo", "nodes": [{"count": 2, "capacity": {"cpu": 8, "nvidia.com/gpu": 8}}]}]}`
	w := world{t, testfleet.New(t).Up(t, file)}
	info, err := os.Stat(w.fleet.Home)
	w.check(err)
	equal(w, "the folder's mode", info.Mode().Perm(), 0o700)

	hub := w.fleet.PID(t, "hub")
	w.fleet.Up(t, file).Must(t, "up")
	equal(w, "the hub's process after two more ups", w.fleet.PID(t, "hub"), hub)
	w.refused(w.fleet.Pipe(strings.Replace(file, `"count": 2`, `"count": 3`, 1), "up", "--fleet", "-"), "a different fleet is running")
	w.refused(w.fleet.Pipe(strings.Replace(file, "solo", "other", 1), "up", "--fleet", "-"), "has a member solo, which this file lacks")

	done := w.job("done")
	w.create("hub", build.Wrapper("done", build.Job("done", 1, build.Script("echo finished once"))))
	done.reaches(succeeded)
	// Its child leaves the process group and ignores signals.
	escapes := build.Script(`setsid sh -c 'trap "" TERM HUP; echo escaped $SEALIFT_ATTEMPT; sleep 3600' & wait`)
	w.create("hub", build.With(build.Wrapper("real", build.Job("real", 1, escapes)), "retryLimit", "0"))
	w.create("hub", build.Wrapper("pretend", build.Job("pretend", 1, build.RunFor("1h"))))
	w.eventually(func() error { return testfleet.Lacks(w.fleet.Run("logs", "real").Stdout, "escaped 1") })
	w.job("pretend").ready(1)

	anIdleHubWritesOnlyLeases(w)
	for _, name := range []string{"solo/kube-scheduler", "hub/kube-apiserver", "etcd"} {
		before := w.fleet.PID(t, name)
		w.check(syscall.Kill(before, syscall.SIGKILL))
		w.eventually(func() error {
			if w.fleet.PID(t, name) == before {
				return errors.New(name + " has not been restarted")
			}
			return nil
		})
		w.contains(w.sealift("why", "pretend"), "runs on solo, at attempt 1")
	}

	w.sealift("down")
	nothingRuns(w)
	w.refused(w.fleet.Run("list"), `no local fleet is running; start one with "sealift up"`)
	w.fleet.Up(t, strings.Replace(file, `"count": 2`, `"count": 3`, 1))
	w.contains(w.sealift("member", "list"), "3/3")
	equal(w, "the finished job's log", strings.Count(done.do("logs"), "finished once"), 1)
	w.job("pretend").ready(1)
	w.job("real").withdrawn(1, "TerminationByKubelet")
	w.eventually(func() error { return testfleet.Lacks(w.fleet.Run("logs", "real").Stdout, "escaped 2") })

	// Even a supervisor that is killed takes everything with it.
	text, err := os.ReadFile(filepath.Join(w.fleet.Home, "state", "supervisor.lock"))
	w.check(err)
	supervisor, err := strconv.Atoi(string(text))
	w.check(err)
	w.check(syscall.Kill(supervisor, syscall.SIGKILL))
	w.sealift("down")
	nothingRuns(w)

	w.fleet.Up(t, strings.Replace(file, "1h", "1s", 1))
	w.eventually(func() error { return testfleet.Lacks(w.fleet.Run("list", "done").Stderr, "there is no job done") })
	w.refused(w.fleet.Run("down", "--purge"), "nothing was stopped or deleted")
	w.sealift("down", "--purge", "--yes")
	if _, err := os.Stat(w.fleet.Home); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the folder is still there: %v", err)
	}
}

// anIdleHubWritesOnlyLeases looks for a stretch longer than any of the hub's own periods.
func anIdleHubWritesOnlyLeases(w world) {
	w.create("hub", build.Wrapper("waits", build.Job("waits", 9, build.GPUs(8))))
	w.job("waits").says("can never fit")
	w.eventually(func() error {
		before := w.fleet.Writes(w)
		time.Sleep(12 * time.Second)
		if writes := w.fleet.Writes(w).Since(before); len(writes) > 0 {
			return fmt.Errorf("an idle hub wrote %v", writes)
		}
		return nil
	})
}

func TestUpFailsClearlyAndLeavesNothing(t *testing.T) {
	t.Parallel()
	w := world{t, testfleet.New(t)}
	built := w.fleet.Bin
	program, err := os.ReadFile(filepath.Join(built, "sealift"))
	w.check(err)
	w.fleet.Bin = t.TempDir()
	install := func(name string, content []byte) {
		// A program that is open for writing cannot be run, and a fork in another test would keep it open.
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
		w.check(os.WriteFile(filepath.Join(w.fleet.Bin, name), content, 0o700))
	}
	install("sealift", program)
	w.refused(w.fleet.Run("up"), "sealift-kube is neither in", "make build")

	install("sealift-kube", fmt.Appendf(nil, "#!/bin/sh\n[ $1 != kube-scheduler ] || { echo 'no room at the inn' >&2; exit 3; }\nexec '%s/sealift-kube' \"$@\"\n", built))
	w.refused(w.fleet.Pipe("members: [{name: solo}]", "up", "--fleet", "-"), "solo/kube-scheduler failed to start (exit status 3: no room at the inn); see ")
	nothingRuns(w)

	w.refused(w.fleet.Pipe("members:\n- name: east\n  nodes:\n  - cuont: 2\n", "up", "--fleet", "-"), "stdin:4: members[0].nodes[0].cuont: unknown field; the nearest is count")
	w.check(os.WriteFile(filepath.Join(w.fleet.Home, "format"), []byte("2\n"), 0o600))
	w.refused(w.fleet.Run("up"), `has format "2", and this sealift reads format 1`)
}
