package local

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"k8s.io/apimachinery/pkg/api/equality"

	"sealift.dev/sealift/internal/local/fleet"
)

// The hidden commands under "sealift local" by which the fleet runs this same program.
const (
	SuperviseCommand = "supervise"
	NodesCommand     = "nodes"
	KeepCommand      = "keep"
)

// ErrNotRunning is what a command that needs the fleet gets without one.
var ErrNotRunning = errors.New(`no local fleet is running; start one with "sealift up"`)

// launch is what "up" hands to the supervisor.
type launch struct {
	Home  Home
	Fleet *fleet.Fleet
	// The paths of the two programs.
	Sealift, Kube string
}

// news is what the supervisor tells "up". The last has Ready or Failure.
type news struct {
	Progress string
	Failure  string
	Ready    bool
}

// Up starts a fleet in the background, and returns when it can take work. With
// no fleet given, it starts the one that was here before, or else the built-in one.
func (h Home) Up(ctx context.Context, wanted *fleet.Fleet, progress func(string)) (*fleet.Fleet, error) {
	if err := h.CheckDisk(); err != nil {
		return nil, err
	}
	started, err := h.up(ctx, wanted, progress)
	if err != nil {
		// Starting may have taken the last of the room, and then not even a log says so.
		return nil, errors.Join(err, h.CheckDisk())
	}
	return started, nil
}

func (h Home) up(ctx context.Context, wanted *fleet.Fleet, progress func(string)) (*fleet.Fleet, error) {
	l := launch{Home: h}
	var err error
	if l.Sealift, l.Kube, err = findPrograms(); err != nil && !h.Running() {
		return nil, err
	}
	if err := os.MkdirAll(string(h), 0o700); err != nil {
		return nil, fmt.Errorf("%w; set SEALIFT_HOME to a folder that you can write", err)
	}
	turn, err := lock(ctx, string(h), os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer turn.Close()
	if err := h.prepare(); err != nil {
		return nil, err
	}
	if l.Fleet, err = h.choose(wanted); err != nil {
		return nil, err
	}
	if h.Running() {
		progress("The fleet is already running.")
		// Its members were ready once. Since then, some may have been cut off or removed on purpose.
		return l.Fleet, h.awaitReady(ctx, nil)
	}
	return l.Fleet, l.start(ctx, progress)
}

func (h Home) choose(wanted *fleet.Fleet) (*fleet.Fleet, error) {
	stored, err := h.Fleet()
	switch {
	case err != nil:
		return nil, err
	case wanted == nil && stored == nil:
		return fleet.Default()
	case wanted == nil:
		return stored, nil
	case stored == nil:
		return wanted, nil
	}
	for _, m := range stored.Members {
		if !slices.ContainsFunc(wanted.Members, func(other fleet.Member) bool { return other.Name == m.Name }) {
			return nil, fmt.Errorf(`the fleet in %s has a member %s, which this file lacks; add it, or delete that fleet and its jobs with "sealift down --purge"`, h, m.Name)
		}
	}
	made, err := h.planeNames()
	if at := slices.IndexFunc(wanted.Members, func(m fleet.Member) bool { return slices.Contains(made, m.Name) }); err != nil || at >= 0 {
		return nil, cmp.Or(err, fmt.Errorf("the fleet in %s has made a Cluster %s; give the member another name", h, wanted.Members[max(at, 0)].Name))
	}
	if h.Running() && !equality.Semantic.DeepEqual(stored, wanted) {
		return nil, errors.New(`a different fleet is running; stop it with "sealift down" first, which keeps its jobs`)
	}
	return wanted, nil
}

func findPrograms() (sealift, kube string, err error) {
	const name = "sealift-kube"
	if sealift, err = os.Executable(); err != nil {
		return "", "", err
	}
	for _, candidate := range []string{filepath.Join(filepath.Dir(sealift), name), name} {
		if kube, err = exec.LookPath(candidate); err == nil {
			return sealift, kube, nil
		}
	}
	return "", "", fmt.Errorf(`%s is neither in %s nor on PATH; "make build" or "make install" puts it beside sealift`, name, filepath.Dir(sealift))
}

// start leaves nothing running unless it succeeds.
func (l launch) start(ctx context.Context, progress func(string)) error {
	order, err := json.Marshal(l)
	if err != nil {
		return err
	}
	log, err := os.Create(l.Home.log("supervisor"))
	if err != nil {
		return err
	}
	defer log.Close()
	supervisor := exec.Command(l.Sealift, "local", SuperviseCommand) //nolint:noctx // It outlives this command.
	supervisor.Dir, supervisor.Stdin, supervisor.Stderr = string(l.Home), bytes.NewReader(order), log
	supervisor.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	stdout, err := supervisor.StdoutPipe()
	if err != nil {
		return err
	}
	if err := supervisor.Start(); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = supervisor.Process.Signal(syscall.SIGTERM) })()

	failure := "the fleet's supervisor ended; see " + log.Name()
	for decoder := json.NewDecoder(stdout); ; {
		var n news
		if decoder.Decode(&n) != nil {
			break
		}
		switch {
		case n.Ready:
			return nil
		case n.Failure != "":
			failure = n.Failure
		default:
			progress(n.Progress)
		}
	}
	_ = supervisor.Wait() // It has said why.
	if ctx.Err() != nil {
		failure = "interrupted; nothing is left running"
	}
	return errors.Join(errors.New(failure), l.Home.awaitEmpty(context.WithoutCancel(ctx), stopWithin))
}
