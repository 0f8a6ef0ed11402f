package node

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// Pod annotations that say how its simulated containers behave.
const (
	runForAnnotation     = "local.sealift.dev/run-for"
	exitCodeAnnotation   = "local.sealift.dev/exit-code"
	exitReasonAnnotation = "local.sealift.dev/exit-reason"
	pullErrorAnnotation  = "local.sealift.dev/pull-error"
)

const (
	defaultRunFor = 5 * time.Second
	forEver       = time.Duration(math.MaxInt64)
)

func (c container) simulatedTask() (task, error) {
	runFor, code, reason := defaultRunFor, int64(0), ""
	switch {
	case c.policy == corev1.RestartPolicyAlways:
		runFor = forEver
	case c.init:
		runFor = 0
	}
	if annotations := c.pod.Annotations; !c.init {
		var err error
		if text, set := annotations[runForAnnotation]; set {
			if runFor, err = time.ParseDuration(text); err != nil {
				return nil, fmt.Errorf("annotation %s must be a duration, such as 30s, and not %q", runForAnnotation, text)
			}
		}
		if code, err = strconv.ParseInt(cmp.Or(annotations[exitCodeAnnotation], "0"), 10, 32); err != nil {
			return nil, fmt.Errorf("annotation %s must be a number, and not %q", exitCodeAnnotation, annotations[exitCodeAnnotation])
		}
		reason = annotations[exitReasonAnnotation]
	}
	return func(log *logWriter, since time.Time) (int32, string) {
		fmt.Fprintf(log, "(simulated: the local fleet does not run the image %s; only %s really runs)\n", c.spec.Image, HostImage)
		if sleep(c.stopping, runFor-time.Since(since)) {
			return int32(code), reason
		}
		if c.node.Pool.SlowStop && closed(c.deleted) {
			<-c.graceOver
			return killed, ""
		}
		return terminated, ""
	}, nil
}
