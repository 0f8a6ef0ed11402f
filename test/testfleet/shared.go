package testfleet

import (
	"fmt"
	"os"
	"testing"
)

// Main is the TestMain of a package whose tests share a fleet. It hands one that is not running yet to keep,
// runs the tests, and deletes the fleet. The name of its folder has a prefix.
func Main(m *testing.M, prefix string, keep func(*Fleet)) {
	dir, err := os.MkdirTemp("", prefix)
	if err != nil {
		panic(err)
	}
	f := At(dir)
	keep(f)
	code := m.Run()
	if code != 0 {
		fmt.Println("the shared hub's errors:\n" + f.HubErrors())
	}
	if result := f.Run("down", "--purge", "--yes"); result.Code != 0 {
		fmt.Println("stopping the shared fleet:", result)
		code = 1
	}
	_ = os.RemoveAll(dir)
	os.Exit(code)
}
