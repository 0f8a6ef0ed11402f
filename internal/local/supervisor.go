package local

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/klog/v2"

	"sealift.dev/sealift/internal/local/process"
)

const startWithin = 3 * time.Minute

// supervisor starts a fleet's processes and keeps them running.
type supervisor struct {
	launch

	group  *process.Group
	ports  *ports
	planes *planes

	mu   sync.Mutex
	tell *json.Encoder
}

// Supervise is the supervisor's whole program. It reads its orders from "up" on in, and answers on out.
func Supervise(ctx context.Context, in io.Reader, out io.Writer) error {
	s := &supervisor{tell: json.NewEncoder(out), ports: &ports{byName: map[string]int{}, held: map[int]io.Closer{}}}
	s.planes = &planes{s: s, names: map[types.UID]string{}, running: map[types.UID]*plane{}}
	err := json.NewDecoder(in).Decode(&s.launch)
	if err == nil {
		err = s.run(ctx)
	}
	if err != nil {
		s.say(news{Failure: err.Error()})
	}
	return err
}

// say goes on whether or not "up" is still there to hear it.
func (s *supervisor) say(n news) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.tell.Encode(n)
}

func (s *supervisor) run(ctx context.Context) error {
	starting, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	deadline := time.AfterFunc(startWithin, func() {
		abort(fmt.Errorf("the fleet was not ready after %s; see the logs in %s", startWithin, s.Home.path("logs")))
	})
	defer deadline.Stop()

	own, err := lock(starting, s.Home.state(supervisorLock), os.O_CREATE|os.O_WRONLY|os.O_TRUNC)
	if err != nil {
		return err
	}
	defer own.Close()
	if _, err := own.WriteString(strconv.Itoa(os.Getpid())); err != nil {
		return err
	}
	alive, err := lock(starting, s.Home.state(aliveLock), os.O_CREATE|os.O_RDONLY)
	if err != nil {
		return err
	}
	defer alive.Close()
	defer s.ports.release("", false)

	s.group = &process.Group{Token: alive, OnChange: s.record, OnExit: func(spec process.Spec, err error) {
		klog.Background().Error(err, "A process ended", "name", spec.Name)
		abort(fmt.Errorf("%s failed to start (%w%s); see %s", spec.Name, err, lastWords(spec.Log), spec.Log))
	}}
	defer s.group.Stop("")
	s.record(nil)
	s.clearLogs()
	if err := s.boot(starting); err != nil {
		if cause := context.Cause(starting); cause != nil {
			return cause
		}
		return err
	}
	if err := writeJSON(s.Home.state("fleet.json"), s.Fleet); err != nil {
		return err
	}
	s.say(news{Ready: true})
	s.provide(ctx)
	<-ctx.Done()
	return nil
}

func (s *supervisor) record(statuses []process.Status) {
	if err := writeJSON(s.Home.state("processes.json"), append([]process.Status{}, statuses...)); err != nil {
		klog.Background().Error(err, "Recording the processes")
	}
}

// clearLogs keeps each process's log from growing over many starts.
func (s *supervisor) clearLogs() {
	logs, _ := filepath.Glob(s.Home.log("*"))
	for _, log := range logs {
		if log != s.Home.log("supervisor") {
			_ = os.Remove(log)
		}
	}
}

func (s *supervisor) start(name string, stateless bool, command ...string) {
	s.group.Start(process.Spec{Name: name, Command: command, Log: s.Home.log(name), Stateless: stateless})
}

// lastWords is the last line of a log, as the end of a sentence.
func lastWords(log string) string {
	const longest = 300
	text, err := os.ReadFile(log)
	if text = bytes.TrimSpace(text); errors.Is(err, os.ErrNotExist) || len(text) == 0 {
		return ""
	}
	line := text[bytes.LastIndexByte(text, '\n')+1:]
	return ": " + strings.ToValidUTF8(string(line[max(len(line)-longest, 0):]), "")
}

// Processes lists the fleet's servers.
func (h Home) Processes() ([]process.Status, error) {
	if !h.Running() {
		return nil, ErrNotRunning
	}
	statuses := []process.Status{}
	err := readJSON(h.state("processes.json"), &statuses)
	return statuses, err
}
