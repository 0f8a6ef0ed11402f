package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"sealift.dev/sealift/test/testfleet"
)

// arrayKeepsItsLimit lets one index end at a time, and wants exactly three to be running before each.
func arrayKeepsItsLimit(s space) {
	dir := s.TempDir()
	s.do("run", onHost("--name sweep --array 0-11%3 --gpus 1 --detach",
		"cd "+dir+"; i=$SEALIFT_ARRAY_INDEX; echo $i >> began; until test -e $i; do sleep 0.1; done; echo result $i")...)
	began := func() []string {
		text, _ := os.ReadFile(filepath.Join(dir, "began"))
		return strings.Fields(string(text))
	}
	for index := range 12 {
		running := min(3, 12-index)
		s.prints(fmt.Sprintf("sweep Running (%d of 12 succeeded, %d running", index, running), "list")
		s.eventually(func() error {
			return testfleet.Lacks(fmt.Sprintf("[%d]", len(began())), fmt.Sprintf("[%d]", index+running))
		})
		equal(s.world, "the wrappers", len(strings.Fields(s.kubectl("hub", "get", "appwrappers", "-n", s.name, "-o", "name"))), index+running)
		s.check(os.WriteFile(filepath.Join(dir, strconv.Itoa(index)), nil, 0o600))
		if index == 2 || index == 6 {
			s.killHub()
		}
	}
	s.contains(s.do("wait", "sweep"), "12 of 12 succeeded")
	equal(s.world, "the rows", strings.Count(s.do("list", "--no-headers"), "\n"), 1)
	s.contains(s.do("logs", "sweep"), "result 0\n[sweep-1-0-", "result 11\n")
	s.refused(s.attempt("logs", "sweep", "--rank", "1"), "sweep-0: has no rank 1", "no log of sweep could be read")
	s.refused(s.attempt("exec", "sweep", "--", "true"), "sweep is an array")

	// Its record outlasts an index's wrapper.
	s.do("delete", "sweep-4")
	s.contains(s.do("why", "sweep"), "is Succeeded: 12 of 12")
	equal(s.world, "the runs", fmt.Sprint(len(began()), sets.New(began()...).Len()), "12 12")
	s.do("delete", "sweep")
	equal(s.world, "what is left", s.kubectl("hub", "get", "appwrappers,jobarrays", "-n", s.name, "-o", "name"), "")
}

func arrayPausesAndReruns(s space) {
	dir := s.TempDir()
	s.do("run", onHost("--name unlucky --array 0-9,20-26:2%10 --detach",
		"cd "+dir+"; i=$SEALIFT_ARRAY_INDEX; test $i -lt 10 || until test -e go; do sleep 0.1; done; echo $i >> ran; test $i -ge 10 -o -e mended")...)
	s.prints("its first 10 indexes have all failed, so it has paused", "why", "unlucky")
	s.contains(s.do("why", "unlucky"), "These have failed: 0-9.", "unlucky-0 failed", "exit code 1")
	s.do("resume", "unlucky")
	s.prints("10 failed, 4 running", "list")
	s.do("suspend", "unlucky")
	s.prints("Suspended (0 of 14 succeeded, 10 failed, 4 waiting)", "list")
	s.check(errors.Join(os.WriteFile(filepath.Join(dir, "go"), nil, 0o600), os.WriteFile(filepath.Join(dir, "mended"), nil, 0o600)))
	s.do("resume", "unlucky")
	s.refused(s.attempt("wait", "unlucky"), "has failed (4 of 14 succeeded, 10 failed)")
	s.do("rerun", "--failed", "--watch", "unlucky")
	ran, err := os.ReadFile(filepath.Join(dir, "ran"))
	s.check(err)
	equal(s.world, "the runs", strings.Join(slices.Sorted(slices.Values(strings.Fields(string(ran)))), " "), "0 0 1 1 2 2 20 22 24 26 3 3 4 4 5 5 6 6 7 7 8 8 9 9")

	// The hub creates its indexes, and gives its user no right by that.
	s.put("hub", "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: sweeper}, rules: [{apiGroups: [sealift.dev, workload.codeflare.dev], resources: ['*'], verbs: ['*']}]}")
	s.kubectl("hub", "create", "rolebinding", "sweeper", "-n", s.name, "--role=sweeper", "--user=sweeper")
	s.eventually(func() error {
		return testfleet.Lacks(s.attempt("run", onHost("--array 0-1 --detach --as sweeper", "true")...).Stderr, "cannot create jobs.batch")
	})
}

func jobsFollowOthers(s space) {
	script, finish := s.gate()
	s.do("run", onHost("--name first --array 0-1 --detach", script)...)
	s.do("run", onHost("--name second --after first --gpus 1 --detach", "exit 1")...)
	s.do("run", onHost("--name third --after second --array 0-9999 --detach", "true")...)
	s.do("run", onHost("--name fourth --after first,third --detach", "true")...)
	s.contains(s.do("run", onHost("--after first --dry-run", "true")...), "it starts only after the success of first")
	s.named("second").says("it runs once first has succeeded, and takes no room until then")
	s.thing("resourcebinding", "second-appwrapper").goes()
	s.prints("it runs once second has succeeded", "why", "third")
	finish()
	s.refused(s.attempt("wait", "fourth"), "it was to run after third, which failed")
	s.refused(s.attempt("wait", "third"), "it was to run after second, which failed")
	equal(s.world, "the attempts", len(s.named("second").view().Attempts), 1)
}
