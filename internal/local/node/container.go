package node

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// Exit codes after SIGKILL and SIGTERM.
	killed, terminated = 137, 143
	// A kubelet restarts a container at once the first time, and then backs off.
	firstBackOff, longestBackOff = 10 * time.Second, 5 * time.Minute
)

type container struct {
	*podRun

	spec   corev1.Container
	init   bool
	policy corev1.RestartPolicy
}

// task is a container that is ready to run. It returns how it ended.
type task func(log *logWriter, since time.Time) (code int32, reason string)

// keepRunning runs the container as often as its restart policy says, from
// wherever its status left off, and reports whether it succeeded.
func (c container) keepRunning() bool {
	for {
		status := c.status.container(c.spec.Name, nil)
		if end := status.State.Terminated; end != nil {
			again := c.policy == corev1.RestartPolicyAlways || (c.policy == corev1.RestartPolicyOnFailure && end.ExitCode != 0)
			if !again || !c.backOff(status) {
				return end.ExitCode == 0
			}
		}
		run := c.await()
		if run == nil {
			return false
		}
		c.runOnce(run)
	}
}

// backOff reports whether the container may start again.
func (c container) backOff(status corev1.ContainerStatus) bool {
	if closed(c.stopping) {
		return false
	}
	var wait time.Duration
	if status.RestartCount > 0 {
		wait = min(firstBackOff<<min(status.RestartCount-1, 10), longestBackOff)
	}
	c.status.container(c.spec.Name, func(s *corev1.ContainerStatus) {
		s.LastTerminationState, s.State = s.State, waiting("CrashLoopBackOff", fmt.Sprintf("back-off %s before container %s is restarted", wait, c.spec.Name))
	})
	return sleep(c.stopping, wait)
}

// await waits until the container can start, and returns nil if the pod stops first.
func (c container) await() task {
	for told := ""; ; {
		run, reason, err := c.plan()
		if err == nil {
			return run
		}
		if err.Error() != told {
			told = err.Error()
			c.status.container(c.spec.Name, func(s *corev1.ContainerStatus) { s.State = waiting(reason, told) })
		}
		if !sleep(c.stopping, time.Second) {
			return nil
		}
	}
}

// plan gives, with an error, the reason for which a kubelet would hold the container back.
func (c container) plan() (task, string, error) {
	if message := c.pod.Annotations[pullErrorAnnotation]; message != "" && !isHost(c.spec.Image) {
		return nil, "ErrImagePull", errors.New(message)
	}
	// A simulated container needs its ConfigMaps and Secrets as much as a real one.
	env, err := c.environment()
	var run task
	switch {
	case err != nil:
	case isHost(c.spec.Image):
		run, err = c.hostTask(env)
	default:
		run, err = c.simulatedTask()
	}
	return run, "CreateContainerConfigError", err
}

func (c container) runOnce(run task) {
	var log *logWriter
	status := c.status.container(c.spec.Name, func(s *corev1.ContainerStatus) {
		if s.State.Running == nil {
			if s.LastTerminationState.Terminated != nil {
				s.RestartCount++
			}
			s.State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.Now()}}
		}
		s.Ready, s.Started = !c.init || c.policy == corev1.RestartPolicyAlways, new(true)
		s.ContainerID = fmt.Sprintf("sealift://%s-%s-%d", c.pod.UID, c.spec.Name, s.RestartCount)
		// The log exists before anyone hears that the container runs.
		log = openLog(c.agent.logFile(c.pod.UID, c.spec.Name, s.RestartCount))
	})
	code, reason := run(log, status.State.Running.StartedAt.Time)
	log.close()
	c.status.container(c.spec.Name, func(s *corev1.ContainerStatus) {
		terminate(s, code, reason)
		s.Ready = c.init && code == 0
	})
}

func terminate(s *corev1.ContainerStatus, code int32, reason string) {
	usual := "Error"
	if code == 0 {
		usual = "Completed"
	}
	s.Ready, s.Started = false, new(false)
	s.State = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
		ExitCode: code, Reason: cmp.Or(reason, usual), StartedAt: s.State.Running.StartedAt, FinishedAt: metav1.Now(),
	}}
}
