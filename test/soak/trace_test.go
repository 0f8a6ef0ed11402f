package soak

import (
	"fmt"
	"os"
	"strings"

	"sealift.dev/sealift/test/soak/audit"
)

// trace is the one file that all the jobs' processes append to. The kernel puts their lines in order, so no clock is needed.
type trace string

// script is the program of one of a job's ranks. Rank 0 fails at its end, in the attempts that the job's fate says.
func (t trace) script(j job, name, rank string) string {
	fails := "false"
	switch j.fate {
	case failsOnce:
		fails = `[ "$SEALIFT_ATTEMPT" = 1 ]`
	case doomed:
		fails = "true"
	}
	return fmt.Sprintf(`say() { echo "%s $SEALIFT_ATTEMPT %[2]s $1" >> '%s'; }
trap 'say stopped; exit 143' TERM
say started
sleep %d & wait
if [ %[2]s = 0 ] && %[5]s; then say failed; exit 3; fi
say finished`, name, rank, t, j.seconds, fails)
}

func (t trace) read() ([]audit.Line, error) {
	text, err := os.ReadFile(string(t))
	var lines []audit.Line
	// The last may be half written.
	for row := range strings.Lines(string(text[:strings.LastIndexByte(string(text), '\n')+1])) {
		var line audit.Line
		if _, err := fmt.Sscan(row, &line.Job, &line.Number, &line.Rank, &line.Step); err != nil {
			return nil, fmt.Errorf("the trace has the line %q: %w", row, err)
		}
		lines = append(lines, line)
	}
	return lines, err
}
