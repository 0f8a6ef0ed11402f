package node

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"sealift.dev/sealift/internal/local/process"
)

// HostImage marks a container that really runs, as a process of the user. Every other image is simulated.
const HostImage = "sealift.dev/host"

func isHost(image string) bool { return image == HostImage || strings.HasPrefix(image, HostImage+":") }

func (c container) hostTask(env *environment) (task, error) {
	command := process.Command{Env: env.list()}
	for _, arg := range append(append([]string(nil), c.spec.Command...), c.spec.Args...) {
		command.Args = append(command.Args, env.expand(arg))
	}
	if len(command.Args) == 0 {
		return nil, errors.New("a container with the image " + HostImage + " needs a command")
	}
	var err error
	if command.Dir, err = c.mount(); err != nil {
		return nil, err
	}
	return func(log *logWriter, _ time.Time) (int32, string) {
		running, err := process.StartContained(c.agent.Keeper, c.agent.token, command, process.Streams{Out: log, Err: log})
		if err != nil {
			fmt.Fprintln(log, err)
			return process.StartFailed, "StartError"
		}
		ended := make(chan struct{})
		defer close(ended)
		go func() {
			for _, step := range []struct {
				when <-chan struct{}
				send func()
			}{{c.stopping, running.Terminate}, {c.graceOver, running.Kill}} {
				select {
				case <-step.when:
					step.send()
				case <-ended:
					return
				}
			}
		}()
		return running.Wait(), ""
	}, nil
}
