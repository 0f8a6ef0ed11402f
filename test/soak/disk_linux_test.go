package soak

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"sealift.dev/sealift/internal/local/pki"
	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/soak/audit"
	"sealift.dev/sealift/test/testfleet"
)

// disk is the folder of a small file system in memory.
type disk struct {
	t   *testing.T
	dir string
}

// onSmallDisk runs the test again in user and mount namespaces of its own, where it can mount a disk without root and nobody else sees it.
func onSmallDisk(t *testing.T, test func(disk)) {
	const inside = "SOAK_IN_NAMESPACE"
	if os.Getenv(inside) != "" {
		dir := t.TempDir()
		if err := syscall.Mount("soak", dir, "tmpfs", 0, "size=512m"); err != nil {
			t.Skipf("this machine lets no user mount a disk: %v", err)
		}
		t.Cleanup(func() { testfleet.Check(t, syscall.Unmount(dir, syscall.MNT_DETACH)) })
		test(disk{t, dir})
		return
	}
	again := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$", "-soak", fmt.Sprint("-seed=", *seed)) //nolint:gosec // It is this program.
	again.Env, again.SysProcAttr = append(os.Environ(), inside+"=true"), &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWUSER, Unshareflags: syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	output, err := again.CombinedOutput()
	switch _, ran := errors.AsType[*exec.ExitError](err); {
	case ran:
		t.Fatalf("%s", output)
	case err != nil || strings.Contains(string(output), "--- SKIP"):
		t.Skipf("this machine gives the test no disk of its own: %v\n%s", err, output)
	}
	t.Logf("%s", output)
}

// fill takes all the room but a few pages. It may be called again.
func (d disk) fill(sparePages int) {
	file, err := os.OpenFile(filepath.Join(d.dir, "ballast"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	testfleet.Check(d.t, err)
	defer file.Close()
	for chunk := make([]byte, 1<<20); err == nil; {
		_, err = file.Write(chunk)
	}
	if !errors.Is(err, syscall.ENOSPC) {
		d.t.Fatal(err)
	}
	info, err := file.Stat()
	testfleet.Check(d.t, err)
	testfleet.Check(d.t, file.Truncate(info.Size()-int64(sparePages*os.Getpagesize())))
}

func (d disk) free() { testfleet.Check(d.t, os.Remove(filepath.Join(d.dir, "ballast"))) }

func (d disk) wantBlamed(f *testfleet.Fleet, result testfleet.Result) {
	d.t.Helper()
	d.t.Log(result)
	if want := "error: the disk that holds " + f.Home + " is full"; result.Code == 0 || !strings.Contains(result.Stderr, want) {
		d.t.Errorf("want a failure with %q", want)
	}
}

// submitUntilRefused gives etcd more than its files have room for. The jobs are suspended, and deleted afterwards.
func (d disk) submitUntilRefused(r *run) (result testfleet.Result) {
	for i := 0; i < 200 && result.Code == 0; i++ {
		// An etcd that restarts gives back its spare log file, which has room for them all.
		d.fill(0)
		j := job{name: fmt.Sprint("bulky", len(r.jobs)), namespace: "default", fate: cancelled}
		wrapper := build.Wrapper(j.name, build.Job(j.name, 1, build.Script(strings.Repeat("#", 100_000))))
		wrapper.Spec.Suspend = true
		r.expect(j)
		result = r.fleet.Pipe(build.JSON(wrapper), "submit", "-f", "-")
	}
	return result
}

func TestFullDisk(t *testing.T) {
	needsFleet(t)
	onSmallDisk(t, func(d disk) {
		f := testfleet.At(d.dir)
		t.Cleanup(func() { f.Must(t, "down", "--purge", "--yes") })
		d.fill(0)
		d.wantBlamed(f, f.Pipe(fleetFile(), "up", "--fleet", "-"))
		d.free()
		r, jobs := start(t, f), mix(dice(0), 2*burst)

		r.logf("the disk fills under a running fleet, and is freed")
		r.check(r.submit(t.Context(), dice(1), jobs[:len(jobs)/2]))
		d.wantBlamed(f, d.submitUntilRefused(r))
		d.free()

		r.check(r.submit(t.Context(), dice(1), jobs[len(jobs)/2:]))
		r.logf("the disk fills again, and the fleet is stopped")
		d.wantBlamed(f, d.submitUntilRefused(r))
		f.Must(t, "down")
		d.wantBlamed(f, f.Run("up"))
		d.free()
		f.Must(t, "up")

		for _, violation := range audit.AtEnd(r.settle()) {
			t.Error(violation)
		}
	})
}

// The keys that a fleet makes once and then keeps must not be left half written.
func TestKeysSurviveFullDisk(t *testing.T) {
	onSmallDisk(t, func(d disk) {
		for sparePages := range 3 {
			dir := filepath.Join(d.dir, fmt.Sprint(sparePages))
			makeKeys := func() error {
				_, err := pki.LoadOrCreate(filepath.Join(dir, "ca"))
				return errors.Join(err, pki.EnsureKey(filepath.Join(dir, "tokens.key")))
			}
			d.fill(sparePages)
			if err := makeKeys(); !errors.Is(err, syscall.ENOSPC) {
				t.Errorf("with %d pages free: got %v, want no space", sparePages, err)
			}
			d.free()
			if err := makeKeys(); err != nil {
				t.Errorf("after a try with %d pages free: %v", sparePages, err)
			}
		}
	})
}
