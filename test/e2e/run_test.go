package e2e

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/creack/pty"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sealift.dev/sealift/internal/local/node"
	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/testfleet"
)

// TestWithoutYAML has a fleet of its own, whose hub some steps kill. Those go first, one at a time.
func TestWithoutYAML(t *testing.T) {
	t.Parallel()
	f := testfleet.New(t).Up(t, `members:
  - name: east
    region: local-1
    nodes:
      - {count: 2, capacity: {cpu: 64, memory: 512Gi, nvidia.com/gpu: 8}, labels: {nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3, node.kubernetes.io/instance-type: gpu-8}}
      - {capacity: {cpu: 64, memory: 512Gi, nvidia.com/gpu: 8}, labels: {cloud.google.com/gke-accelerator: nvidia-l4}}
      - {capacity: {cpu: 8, example.com/seat: 1}}
      - {capacity: {cpu: 8, example.com/fenced: 8}, taints: ["site=private:NoSchedule"]}`)
	step := func(name string, alone bool, run func(space)) {
		t.Run(name, func(t *testing.T) {
			if !alone {
				t.Parallel()
			}
			run(world{t, f}.space(name))
		})
	}
	step("sweep", true, arrayKeepsItsLimit)
	step("books", true, usageOutlivesJobs)
	step("bystander", true, otherJobsNeedNoHub)
	step("cut", true, outputOutlastsACut)
	step("defaults", true, memberAddsDefaults)
	for name, run := range map[string]func(space){
		"ranks": ranksMeet, "typed": argumentsArriveAsTyped, "refused": badFlagsNameThemselves, "inside": execAndForward,
		"unlucky": arrayPausesAndReruns, "chain": jobsFollowOthers, "plain": plainJobsRun, "missed": followerGetsWhatWasKept,
	} {
		step(name, false, run)
	}
}

// attempt runs a command in the namespace.
func (s space) attempt(command string, args ...string) testfleet.Result {
	return s.fleet.Run(append([]string{command, "-n", s.name}, args...)...)
}

func (s space) do(command string, args ...string) string {
	s.Helper()
	return s.sealift(append([]string{command, "-n", s.name}, args...)...)
}

// onHost gives the arguments of a "run" of a script.
func onHost(flags, script string) []string {
	return append(strings.Fields(flags), "--image", node.HostImage, "--", "sh", "-c", script)
}

func (s space) named(name string) job {
	return job{s.world, client.ObjectKey{Namespace: s.name, Name: name}}
}

func (s space) prints(want, command string, args ...string) {
	s.Helper()
	s.eventually(func() error {
		return testfleet.Lacks(strings.Join(strings.Fields(s.attempt(command, args...).Stdout), " "), want)
	})
}

// TestRank is no test, but the program of each rank: the others send rank 0 a line, and it answers.
func TestRank(t *testing.T) {
	address := net.JoinHostPort(os.Getenv("MASTER_ADDR"), os.Getenv("MASTER_PORT"))
	var connection net.Conn
	switch os.Getenv("NODE_RANK") {
	case "":
		t.Skip("it runs only in a job")
	case "0":
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", address)
		testfleet.Check(t, err)
		connection, err = listener.Accept()
		testfleet.Check(t, err)
	default:
		testfleet.Eventually(t, func() (err error) {
			connection, err = new(net.Dialer).DialContext(t.Context(), "tcp", address)
			return err
		})
	}
	fmt.Fprintln(connection, "hello from", os.Getenv("NODE_RANK"))
	line, err := bufio.NewReader(connection).ReadString('\n')
	testfleet.Check(t, err)
	fmt.Print(os.Getenv("NODE_RANK"), " heard ", line)
}

func rankProgram(s space) string {
	self, err := os.Executable()
	s.check(err)
	return self + " -test.run='^TestRank$'"
}

func ranksMeet(s space) {
	// A name that the stand-in had not mapped would be looked up, so the ranks check it first.
	script := `test $MASTER_ADDR = 127.0.0.1 && env | grep ^PET_ | sort | xargs && ` + rankProgram(s)
	s.contains(s.do("run", onHost("--name pair --nodes 2 --gpus h100:2", script)...), "0 heard hello from 1", "1 heard hello from 0", "PET_NNODES=2 PET_NODE_RANK=1 PET_NPROC_PER_NODE=2")
	if second := s.do("logs", "pair", "--rank", "1", "--tail", "2"); strings.Count(second, "[pair-1-") != 2 || strings.Count(second, "\n") != 2 {
		s.Errorf("want the last two lines of rank 1, got:\n%s", second)
	}
	equal(s.world, "the lines of the future", s.do("logs", "pair", "--since", "2099-01-01"), "")
	s.refused(s.attempt("logs", "pair", "--rank", "2"), "it has 0 to 1")
	s.refused(s.attempt("logs", "pair", "--tail", "-3"), `--tail "-3": must be 0 or more`)

	manifest := s.do("run", append([]string{"--dry-run", "-o", "yaml"}, onHost("--name lonely", "echo $MASTER_ADDR")...)...)
	s.contains(manifest, "completionMode: Indexed", "publishNotReadyAddresses: true", "medium: Memory", "value: lonely-0.lonely")
	s.put("hub", strings.Replace(manifest, "publishNotReadyAddresses: true", "publishNotReadyAddresses: false", 1))
	s.contains(s.do("logs", "lonely", "-f"), "lonely-0.lonely")

	failure := s.attempt("run", onHost("--name seven", "echo trying; exit 7")...)
	equal(s.world, "the exit code and the output", fmt.Sprint(failure.Code, " ", failure.Stdout), "7 trying\n")
	equal(s.world, "the attempts", len(s.named("seven").view().Attempts), 1)
	equal(s.world, "the output of a retry", s.do("run", onHost("--retries 1", "echo $SEALIFT_ATTEMPT; sleep 1; test $SEALIFT_ATTEMPT = 2")...), "1\n2\n")

	s.contains(s.interruptAt("there is no Queue absent", "--name patient --queue absent"), `"sealift logs -f patient -n ranks" attaches again, and "sealift delete patient -n ranks" stops it`)
	s.named("patient").reaches(suspended)
	s.interruptAt("there is no Queue absent", "--name many --array 0-9 --queue absent")
	s.interruptAt("it runs once patient has succeeded", "--name later --array 0-9 --after patient")
}

// interruptAt presses Ctrl-C once a "run" has given a reason for waiting, and returns all that it said.
func (s space) interruptAt(reason, flags string) (said string) {
	s.Helper()
	ctx, cancel := context.WithTimeout(s.Context(), testfleet.Patience)
	defer cancel()
	waiting := s.fleet.Command(ctx, append([]string{"run", "-n", s.name}, onHost(flags, "true")...)...)
	stderr, err := waiting.StderrPipe()
	s.check(errors.Join(err, waiting.Start()))
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if said += lines.Text() + "\n"; strings.Contains(lines.Text(), reason) && !strings.HasPrefix(lines.Text(), "Warning") {
			s.check(waiting.Process.Signal(os.Interrupt))
		}
	}
	_ = waiting.Wait()
	s.contains(said, "Detached")
	return said
}

// outputOutlastsACut wants each line once, though the stream loses those that are written while the link is cut.
func outputOutlastsACut(s space) {
	whenCut, cut := s.gate()
	whenHealed, healed := s.gate()
	written := filepath.Join(s.TempDir(), "written")
	ctx, cancel := context.WithTimeout(s.Context(), testfleet.Patience)
	defer cancel()
	run := s.fleet.Command(ctx, append([]string{"run", "-n", s.name}, onHost("", "echo before; "+whenCut+"; echo during; sleep 1; touch "+written+"; "+whenHealed+"; echo after")...)...)
	stdout, err := run.StdoutPipe()
	s.check(errors.Join(err, run.Start()))
	lines := bufio.NewReader(stdout)
	first, err := lines.ReadString('\n')
	s.check(err)
	s.sealift("local", "cut", "east")
	cut()
	s.eventually(func() error { return os.Remove(written) })
	s.sealift("local", "heal", "east")
	healed()
	rest, err := io.ReadAll(lines)
	s.check(errors.Join(err, run.Wait()))
	equal(s.world, "the output", first+string(rest), "before\nduring\nafter\n")
}

// followerGetsWhatWasKept comes too late for an attempt's pods, as it can for one that fails at once.
func followerGetsWhatWasKept(s space) {
	s.do("run", onHost("--name brief --detach", "echo attempt $SEALIFT_ATTEMPT; test $SEALIFT_ATTEMPT = 2 || sleep 1000")...)
	s.prints("attempt 1", "logs", "brief")
	s.do("suspend", "brief")
	s.named("brief").reaches(suspended)
	ctx, cancel := context.WithTimeout(s.Context(), testfleet.Patience)
	defer cancel()
	follower := s.fleet.Command(ctx, "logs", "-n", s.name, "-f", "brief")
	stdout, err := follower.StdoutPipe()
	s.check(errors.Join(err, follower.Start()))
	lines := bufio.NewScanner(stdout)
	lines.Scan()
	s.contains(lines.Text(), "attempt 1")
	s.do("resume", "brief")
	lines.Scan()
	s.contains(lines.Text(), "attempt 2")
	s.check(follower.Wait())
}

func argumentsArriveAsTyped(s space) {
	program := filepath.Join(s.TempDir(), "show")
	s.check(os.WriteFile(program, []byte("#!/bin/sh\nprintf '<%s>' \"$@\" \"$NOTE\" \"$word\"; echo\n"), 0o700))
	s.kubectl("hub", "create", "secret", "generic", "-n", s.name, "words", "--from-literal=word=secret")
	args := []string{"a b", `"q" 'r'`, "$(NNODES) $$ $HOME", "", "--name", "$(SEALIFT_ARRAY_INDEX)", "\\n\n"}
	flags := []string{"--image", node.HostImage, "--file", program, "--env", "NOTE=$(NNODES),=x", "--env-from-secret", "words", "--", "./show"}
	want := "<" + strings.Join(args, "><") + "><$(NNODES),=x><secret>\n"
	equal(s.world, "the arguments", s.do("run", slices.Concat(flags, args)...), want)
	s.contains(s.do("run", slices.Concat([]string{"--array", "5"}, flags, args)...), strings.Split(want, "\n")[0])

	j := s.run(build.Wrapper("noisy", build.Job("noisy", 1, build.Simulate("pull-error", "bell\a back\b \x1b[2J \u009b31m"))))
	j.says(`bell\a back\b \x1b[2J \u009b31m`)
	terminal, err := pty.Start(s.fleet.Command(s.Context(), "why", "-n", s.name, "noisy", "-o", "jsonpath={.troubles}"))
	s.check(err)
	defer terminal.Close()
	screen, _ := io.ReadAll(terminal)
	s.contains(string(screen), `\u009b31m`)
}

func badFlagsNameThemselves(s space) {
	large := filepath.Join(s.TempDir(), "large")
	s.check(os.WriteFile(large, make([]byte, 300<<10), 0o600))
	for flags, cause := range map[string]string{
		"--array 9-1":                          `--array "9-1": "9-1" must go upwards`,
		"--array 0-9%0":                        "such as 0-99%8",
		"--memory 64":                          `--memory "64": must be an amount with its unit, such as 512Mi`,
		"--cpu many":                           `--cpu "many"`,
		"--gpus 1.5":                           "such as 8 or h100:8",
		"--gpus a10:1":                         "the fleet has no GPU model a10; it has NVIDIA-H100-80GB-HBM3, nvidia-l4",
		"--volume data":                        "must be CLAIM:PATH",
		"--max-runtime 60":                     "such as 90m",
		"--after nothing":                      "there is no job nothing",
		"--file " + large:                      "may have 256 KiB in all",
		"--gpus h100:0":                        "such as 8 or h100:8",
		"--gpus 1 --resource nvidia.com/gpu=2": "another flag gives that amount too",
		"--volume a:/data --volume b:/data/":   "another volume is mounted at /data",
		"--file a=run_test.go --file a/b=run_test.go": "another file is in the way of a/b",
		"--queue Vision":    `--queue "Vision": must be the name of a Queue`,
		"--env A=\xff":      "not UTF-8",
		"--member wset":     "the fleet has no member wset; it has east",
		"--resource pods=3": "must be NAME=N",
		"--nodes two":       `--nodes "two": must be a whole number, such as 2`,
		"--gpus 9":          "no node has 9 GPUs",
	} {
		s.refused(s.attempt("run", onHost(flags, "true")...), cause)
	}
	equal(s.world, "what was submitted", s.do("list"), "")
	s.contains(s.attempt("run", onHost("--detach --gpus l4:8 --nodes 2", "true")...).Stderr, "It can never fit")
}

// tenant may edit one namespace.
func (s space) tenant(name string) string {
	s.kubectl("hub", "create", "rolebinding", "tenant", "-n", s.name, "--clusterrole=edit", "--user="+name)
	s.eventually(func() error { return testfleet.Lacks(s.attempt("usage", "--as", name).Stdout, "GPU-HOURS") })
	return name
}

func execAndForward(s space) {
	as := s.tenant("researcher")
	s.do("run", onHost("--name shell --nodes 2 --detach --as "+as, "echo $NODE_RANK > rank; sleep 1000")...)
	s.named("shell").ready(1)
	s.prints("1", "exec", "shell", "--as", as, "--rank", "1", "--", "cat", "rank")
	piped := s.fleet.Pipe("shout", "exec", "-n", s.name, "shell", "-i", "--", "sh", "-c", "tr a-z A-Z; echo $NODE_RANK >&2; exit 3")
	equal(s.world, "the result", piped, testfleet.Result{Stdout: "SHOUT", Stderr: "0\n", Code: 3})
	s.refused(s.attempt("exec", "shell", "--rank", "2", "--", "true"), "error: rank 2 of shell is not running; it has ranks 0 to 1")
	s.refused(s.attempt("exec", "nobody", "--", "true"), "error: there is no job nobody")
	s.refused(s.attempt("port-forward", "shell", "http"), `"http": a port is from 1 to 65535`)

	terminal, err := pty.StartWithSize(s.fleet.Command(s.Context(), "exec", "-n", s.name, "shell", "-it", "--", "sh"), &pty.Winsize{Rows: 33, Cols: 99})
	s.check(err)
	defer terminal.Close()
	fmt.Fprintln(terminal, `until test "$(stty size)" = "33 99"; do sleep 0.1; done; echo size $(stty size < /dev/tty); exit`)
	screen, _ := io.ReadAll(terminal)
	s.contains(string(screen), "size 33 99")

	s.forwardOutlastsARefusal(as)

	// Each has a right of its own, and none holds in another namespace.
	s.kubectl("hub", "create", "rolebinding", "viewer", "-n", s.name, "--clusterrole=view", "--user=viewer")
	s.put("hub", "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: reader}, rules: [{apiGroups: [views.sealift.dev], resources: ['*'], verbs: [get]}]}")
	s.kubectl("hub", "create", "rolebinding", "reader", "-n", s.name, "--role=reader", "--user=reader")
	for _, user := range []string{"viewer", "reader", s.space("outside").tenant("outsider")} {
		s.refused(s.attempt("exec", "shell", "--as", user, "--", "true"), "gangs/exec", "forbidden")
		s.refused(s.attempt("port-forward", "shell", "--as", user, ":80"), "gangs/portforward", "forbidden")
	}
}

// forwardOutlastsARefusal connects before the pod's server listens, as a browser does that is opened too soon.
func (s space) forwardOutlastsARefusal(as string) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "the dashboard") }))
	address := server.Listener.Addr().String()
	s.check(server.Listener.Close())
	forward := s.fleet.Command(s.Context(), "port-forward", "-n", s.name, "--as", as, "shell", address[strings.LastIndex(address, ":"):])
	stdout, err := forward.StdoutPipe()
	s.check(errors.Join(err, forward.Start()))
	line, err := bufio.NewReader(stdout).ReadString('\n')
	s.check(err)
	page, err := rest.UnversionedRESTClientFor(&rest.Config{Host: "http://" + strings.Fields(line)[2], ContentConfig: rest.ContentConfig{NegotiatedSerializer: clientgoscheme.Codecs}})
	s.check(err)
	if text, err := page.Get().MaxRetries(0).DoRaw(s.Context()); err == nil {
		s.Fatalf("a closed port answered with %s", text)
	}
	s.eventually(func() (err error) {
		server.Listener, err = new(net.ListenConfig).Listen(s.Context(), "tcp", address)
		return err
	})
	server.Start()
	defer server.Close()
	s.eventually(func() error {
		text, err := page.Get().MaxRetries(0).DoRaw(s.Context())
		return errors.Join(err, testfleet.Lacks(string(text), "the dashboard"))
	})
	s.check(errors.Join(forward.Process.Signal(os.Interrupt), forward.Wait()))
}

func memberAddsDefaults(s space) {
	s.do("run", onHost("--name fenced --detach --resource example.com/fenced=1 --env OWN=mine", "echo $SITE $OWN")...)
	j := s.named("fenced")
	j.says("site=private")
	east := s.member("east").patch(`{spec: {podDefaults: {runtimeClassName: sandboxed, tolerations: [{key: site, operator: Exists}], env: [{name: SITE, value: east}, {name: OWN, value: theirs}],
		volumes: [{name: scratch, emptyDir: {}}], volumeMounts: [{name: scratch, mountPath: /scratch}], registries: [{from: docker.io, to: mirror.example.com/hub}]}}}`)
	j.says("has no RuntimeClass sandboxed")
	s.apply("east", "{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: sandboxed}, handler: sandboxed}")
	j.reaches(succeeded)
	s.contains(j.do("logs"), "east mine")

	web := build.Deployment("web", 1)
	web.Spec.Template.Spec.Containers[0].Image = "nginx:1"
	s.put("hub", web, policyFor("apps/v1", "Deployment", "web", "placement: {}"))
	const added = "{.spec.template.spec.runtimeClassName} {..containers[0].image} {..volumeMounts[0].mountPath}"
	s.thing("deployment", "web").on("east").has(added, "sandboxed mirror.example.com/hub/library/nginx:1 /scratch")
	east.patch("{spec: {podDefaults: null}}")
	s.thing("deployment", "web").on("east").has(added, " nginx:1 ")
}
