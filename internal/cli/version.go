package cli

import (
	"runtime"

	"github.com/spf13/cobra"
)

// version is set by the Makefile.
var version = "unknown"

func (a *app) version() *cobra.Command {
	var format string
	command := &cobra.Command{
		Use:   "version",
		Short: "Print this program's version",
		Args:  takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			build := struct {
				Version   string `json:"version"`
				GoVersion string `json:"goVersion"`
				Platform  string `json:"platform"`
			}{version, runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
			return a.printValue(format, build, func() error {
				say(a.Out, "sealift %s (%s, %s)", build.Version, build.GoVersion, build.Platform)
				return nil
			})
		},
	}
	addFormatFlag(command, &format)
	return command
}
