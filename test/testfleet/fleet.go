// Package testfleet starts local fleets for tests and benchmarks, through the real command line.
package testfleet

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"sealift.dev/sealift/internal/local/process"
	"sealift.dev/sealift/internal/scheme"
)

// Patience is how long anything may take. It is no measure of speed: tests share two cores.
const Patience = 5 * time.Minute

// Root is the top of the repository.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Fleet is a local fleet in a folder of its own.
type Fleet struct {
	Home string
	// Bin is the folder of the two programs.
	Bin string

	clients sync.Map
}

// New returns a fleet that is not running yet, and is deleted when the test ends.
func New(tb testing.TB) *Fleet {
	tb.Helper()
	f := At(tb.TempDir())
	tb.Cleanup(func() {
		if tb.Failed() {
			tb.Logf("the hub's errors:\n%s", f.HubErrors())
		}
		if result := f.Run("down", "--purge", "--yes"); result.Code != 0 {
			tb.Errorf("stopping the fleet: %s", result)
		}
	})
	return f
}

// At returns a fleet in a folder. The caller stops it.
func At(dir string) *Fleet {
	log.SetLogger(logr.Discard())
	return &Fleet{Home: filepath.Join(dir, "home"), Bin: filepath.Join(Root(), "bin")}
}

// Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Code           int
}

func (r Result) String() string { return fmt.Sprintf("exit %d\n%s%s", r.Code, r.Stdout, r.Stderr) }

// Command is a run of sealift that can reach no other hub.
func (f *Fleet) Command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, filepath.Join(f.Bin, "sealift"), args...)
	command.Env = []string{"SEALIFT_HOME=" + f.Home, "HOME=" + filepath.Dir(f.Home), "PATH=/usr/bin:/bin"}
	return command
}

// Run runs sealift.
func (f *Fleet) Run(args ...string) Result { return f.Pipe("", args...) }

// Pipe runs sealift with some input.
func (f *Fleet) Pipe(stdin string, args ...string) Result {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	command := f.Command(ctx, args...)
	command.Stdin = strings.NewReader(stdin)
	return Finish(command)
}

// Finish runs a command to its end.
func Finish(command *exec.Cmd) Result {
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	err := command.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		return Result{Stderr: err.Error() + `; "make build" builds the programs`, Code: -1}
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: command.ProcessState.ExitCode()}
}

// Must runs sealift, and returns its output.
func (f *Fleet) Must(tb testing.TB, args ...string) string {
	tb.Helper()
	result := f.Run(args...)
	if result.Code != 0 {
		tb.Fatalf("sealift %s: %s", strings.Join(args, " "), result)
	}
	return result.Stdout
}

// Up starts the fleet from the text of a fleet file.
func (f *Fleet) Up(tb testing.TB, file string) *Fleet {
	tb.Helper()
	if result := f.Pipe(file, "up", "--fleet", "-"); result.Code != 0 {
		tb.Fatalf("sealift up: %s", result)
	}
	return f
}

// Kubeconfig is the administrator's for a member, or for the hub if the name is "hub".
func (f *Fleet) Kubeconfig(cluster string) string {
	if cluster == "hub" {
		return filepath.Join(f.Home, "kubeconfig")
	}
	return filepath.Join(f.Home, "members", cluster, "kubeconfig")
}

// Kubectl runs the real kubectl on a cluster.
func (f *Fleet) Kubectl(ctx context.Context, cluster, stdin string, args ...string) Result {
	command := exec.CommandContext(ctx, filepath.Join(f.Bin, "sealift-kube"), append([]string{"kubectl", "--kubeconfig", f.Kubeconfig(cluster)}, args...)...)
	command.Stdin, command.Env = strings.NewReader(stdin), []string{"HOME=" + filepath.Dir(f.Home)}
	return Finish(command)
}

// Config is the administrator's for a cluster.
func (f *Fleet) Config(tb testing.TB, cluster string) *rest.Config {
	tb.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", f.Kubeconfig(cluster))
	Check(tb, err)
	config.QPS, config.DisableCompression, config.WarningHandler = -1, true, rest.NoWarnings{}
	return config
}

// Client is the administrator's for a cluster.
func (f *Fleet) Client(tb testing.TB, cluster string) client.WithWatch {
	tb.Helper()
	if known, ok := f.clients.Load(cluster); ok {
		return known.(client.WithWatch) //nolint:forcetypeassert // Only this function stores.
	}
	c, err := client.NewWithWatch(f.Config(tb, cluster), client.Options{Scheme: scheme.Scheme})
	Check(tb, err)
	f.clients.Store(cluster, c)
	return c
}

// PID is that of one of the fleet's processes.
func (f *Fleet) PID(tb testing.TB, name string) int {
	tb.Helper()
	statuses := f.Processes(tb)
	at := slices.IndexFunc(statuses, func(s process.Status) bool { return s.Name == name })
	if at < 0 {
		tb.Fatalf("no process %s in %v", name, statuses)
	}
	return statuses[at].PID
}

// Processes lists those that the fleet runs now.
func (f *Fleet) Processes(tb testing.TB) (statuses []process.Status) {
	tb.Helper()
	Check(tb, json.Unmarshal([]byte(f.Must(tb, "local", "ps", "-o", "json")), &statuses))
	return statuses
}

// HubErrors is the error lines of the hub's log.
func (f *Fleet) HubErrors() string {
	text, _ := os.ReadFile(filepath.Join(f.Home, "logs", "hub.log"))
	lines := slices.DeleteFunc(strings.Split(string(text), "\n"), func(line string) bool { return strings.HasPrefix(line, "I") })
	return strings.Join(lines[:min(len(lines), 30)], "\n")
}

// Check ends the test on an error.
func Check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Eventually waits for a check to pass, and ends the test with its last error if it never does.
func Eventually(tb testing.TB, check func() error) {
	tb.Helper()
	for deadline := time.Now().Add(Patience); ; time.Sleep(100 * time.Millisecond) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting: %v", err)
		}
	}
}
