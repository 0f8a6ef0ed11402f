package cli

import (
	"flag"
	"fmt"
	"io"
	"log/slog"
	"strconv"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// logged gives a long-running command --log-format and -v. Its RunE must be set already.
func (a *app) logged(command *cobra.Command) *cobra.Command {
	var format string
	var verbosity uint8
	command.Flags().StringVar(&format, "log-format", "text", "text, or json for one object a line")
	command.Flags().Uint8VarP(&verbosity, "v", "v", 0, "how much to log; 6 adds every request to an API server")
	_ = command.RegisterFlagCompletionFunc("log-format", cobra.FixedCompletions([]string{"text", "json"}, cobra.ShellCompDirectiveNoFileComp)) // The flag exists.
	run := command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		settings := flag.NewFlagSet("klog", flag.ContinueOnError)
		klog.InitFlags(settings)
		if err := settings.Set("v", strconv.Itoa(int(verbosity))); err != nil {
			return err
		}
		switch format {
		case "text":
			return run(command, args)
		case "json":
			logJSON(a.ErrOut, verbosity)
			// The last line is the one that matters most, so it is JSON too.
			if err := run(command, args); err != nil {
				klog.Background().Error(err, "Stopped")
				return exitError{code: 1}
			}
			return nil
		}
		return fmt.Errorf("there is no log format %q; use text or json", format)
	}
	return command
}

// logJSON takes over klog, which controller-runtime is given, and the standard logger, which net/http uses.
func logJSON(to io.Writer, verbosity uint8) {
	handler := slog.NewJSONHandler(to, &slog.HandlerOptions{
		Level: -slog.Level(verbosity),
		ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
			// Log stores know no level such as DEBUG+3.
			if level, ok := attr.Value.Any().(slog.Level); ok && level < slog.LevelInfo {
				attr.Value = slog.AnyValue(slog.LevelDebug)
			}
			return attr
		},
	})
	slog.SetDefault(slog.New(handler))
	klog.SetLoggerWithOptions(logr.FromSlogHandler(handler), klog.ContextualLogger(true))
}

// quiet keeps the libraries' logs out of a command's output.
func quiet() {
	log.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
}
