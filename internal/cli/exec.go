package cli

import (
	"context"
	"errors"
	"net/http"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	corev1 "k8s.io/api/core/v1"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/remotecommand"
	clientexec "k8s.io/client-go/util/exec"

	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
)

func (a *app) exec() *cobra.Command {
	var rank int
	var container string
	var stdin, tty bool
	command := &cobra.Command{
		Use:     "exec NAME [--rank N] [-it] -- COMMAND [ARG...]",
		Short:   "Run a command in one of a job's pods, and exit with its code",
		Example: "  sealift exec train --rank 1 -- nvidia-smi\n  sealift exec train -it -- bash",
		Args:    takes(2, -1),
		RunE: a.withHub(func(ctx context.Context, h *hub, args []string) error {
			request, config, err := a.streamTo(ctx, h, args[0], viewsv1alpha1.ExecSubresource, rank)
			if err != nil {
				return err
			}
			streams := remotecommand.StreamOptions{Stdout: a.Out, Stderr: a.ErrOut, Tty: tty}
			if stdin {
				streams.Stdin = a.In
			}
			if tty {
				restore, sizes := takeTerminal(stdin)
				defer restore()
				streams.Stderr, streams.TerminalSizeQueue = nil, sizes
			}
			to := request.SpecificallyVersionedParams(&corev1.PodExecOptions{Container: container, Command: args[1:], Stdin: stdin, Stdout: true, Stderr: !tty, TTY: tty},
				clientgoscheme.ParameterCodec, corev1.SchemeGroupVersion).URL()
			newer, newerErr := remotecommand.NewWebSocketExecutor(config, http.MethodGet, to.String())
			older, olderErr := remotecommand.NewSPDYExecutor(config, http.MethodPost, to)
			executor, err := remotecommand.NewFallbackExecutor(newer, older, notWebSocket)
			if err = errors.Join(newerErr, olderErr, err); err == nil {
				err = executor.StreamWithContext(ctx, streams)
			}
			if exit, ended := errors.AsType[clientexec.CodeExitError](err); ended {
				return exitError{code: exit.Code}
			}
			return refusal(err)
		}),
		ValidArgsFunction: a.completeJobs,
	}
	addRankFlag(command, &rank)
	command.Flags().StringVarP(&container, "container", "c", "", "the container; the pod's first if absent")
	command.Flags().BoolVarP(&stdin, "stdin", "i", false, "pass the input on")
	command.Flags().BoolVarP(&tty, "tty", "t", false, "give the command a terminal")
	return command
}

// terminalSizes gives this terminal's size at first, and then whenever it changes.
type terminalSizes chan os.Signal

func (changes terminalSizes) Next() *remotecommand.TerminalSize {
	<-changes
	width, height, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil {
		return nil
	}
	return &remotecommand.TerminalSize{Width: uint16(width), Height: uint16(height)}
}

// takeTerminal has every key, Ctrl-C too, go to the command, if its input is this terminal.
func takeTerminal(stdin bool) (restore func(), sizes terminalSizes) {
	sizes = make(terminalSizes, 1)
	sizes <- syscall.SIGWINCH
	signal.Notify(sizes, syscall.SIGWINCH)
	if in := int(os.Stdin.Fd()); stdin {
		if before, err := term.MakeRaw(in); err == nil {
			return func() { _ = term.Restore(in, before) }, sizes
		}
	}
	return func() {}, sizes
}
