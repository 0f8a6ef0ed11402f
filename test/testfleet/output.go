package testfleet

import (
	"context"
	"fmt"
	"strings"
	"testing"
)

// MustKubectl runs kubectl on a cluster, and returns its output. It works in a test's cleanup too.
func (f *Fleet) MustKubectl(tb testing.TB, cluster, stdin string, args ...string) string {
	tb.Helper()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(tb.Context()), Patience)
	defer cancel()
	result := f.Kubectl(ctx, cluster, stdin, args...)
	if result.Code != 0 {
		tb.Fatalf("kubectl %s on %s: %s", strings.Join(args, " "), cluster, result)
	}
	return result.Stdout
}

// Lacks names the first part that is not in a text; nil if all are.
func Lacks(text string, parts ...string) error {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			return fmt.Errorf("want %q in:\n%s", part, text)
		}
	}
	return nil
}
