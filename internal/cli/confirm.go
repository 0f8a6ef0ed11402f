package cli

import (
	"bufio"
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/printers"
)

func addYesFlag(command *cobra.Command, yes *bool) {
	command.Flags().BoolVarP(yes, "yes", "y", false, "do not ask first")
}

func (a *app) confirm(ctx context.Context, question string) bool {
	a.tell("%s [y/N]", question)
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.In).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case word := <-answer:
		return word == "y" || word == "yes"
	case <-ctx.Done():
		return false
	}
}

// sure asks only a person. A script has said what it wants.
func (a *app) sure(ctx context.Context, yes bool, question string) error {
	if yes || !printers.IsTerminal(a.In) || a.confirm(ctx, question) {
		return nil
	}
	return errors.New("nothing was changed; --yes skips the question")
}
