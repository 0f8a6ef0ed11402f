// Package local runs the local fleet: a hub and some members on loopback, each
// a real Kubernetes control plane, with stand-ins for their nodes.
package local

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/google/renameio/v2"
	"k8s.io/client-go/rest"

	"sealift.dev/sealift/internal/local/fleet"
)

// format is the version of a fleet's folder. Raise it only together with a migration from the one before.
const format = 1

// Home is a fleet's folder. Sealift touches only the entries in ownEntries.
type Home string

var ownEntries = []string{"kubeconfig", "members", "logs", "state", "format"}

// FindHome returns $SEALIFT_HOME, or else Sealift's folder in the user's state folder.
func FindHome() (Home, error) {
	dir := os.Getenv("SEALIFT_HOME")
	if dir == "" {
		state := os.Getenv("XDG_STATE_HOME")
		if state == "" {
			user, err := os.UserHomeDir()
			if err != nil {
				return "", fmt.Errorf("%w; set SEALIFT_HOME to a folder for the local fleet", err)
			}
			state = filepath.Join(user, ".local", "state")
		}
		dir = filepath.Join(state, "sealift")
	}
	dir, err := filepath.Abs(dir)
	return Home(dir), err
}

func (h Home) path(parts ...string) string {
	return filepath.Join(append([]string{string(h)}, parts...)...)
}

func (h Home) state(parts ...string) string { return h.path(append([]string{"state"}, parts...)...) }

// Kubeconfig is the administrator's kubeconfig for the hub.
func (h Home) Kubeconfig() string { return h.path("kubeconfig") }

// memberKubeconfig is the administrator's kubeconfig for a member.
func (h Home) memberKubeconfig(name string) string { return h.path("members", name, "kubeconfig") }

func (h Home) log(process string) string {
	return h.path("logs", strings.ReplaceAll(process, "/", ".")+".log")
}

// Exists reports whether the folder holds a fleet, running or not.
func (h Home) Exists() bool {
	_, err := os.Stat(h.path("format"))
	return err == nil
}

// prepare makes the folder a fleet's, or checks that this release can read the one that is there.
func (h Home) prepare() error {
	text, err := os.ReadFile(h.path("format"))
	if errors.Is(err, fs.ErrNotExist) {
		for _, name := range ownEntries {
			if _, err := os.Lstat(h.path(name)); err == nil {
				return fmt.Errorf("%s is not a fleet's folder, and already holds %q; set SEALIFT_HOME to another", h, name)
			}
		}
		text = []byte(strconv.Itoa(format) + "\n")
		err = renameio.WriteFile(h.path("format"), text, 0o600)
	}
	if err != nil {
		return err
	}
	if found := strings.TrimSpace(string(text)); found != strconv.Itoa(format) {
		return fmt.Errorf("the fleet in %s has format %q, and this sealift reads format %d; use a newer sealift, or set SEALIFT_HOME to another folder", h, found, format)
	}
	return errors.Join(os.Chmod(string(h), 0o700), os.MkdirAll(h.state(), 0o700), os.MkdirAll(h.path("logs"), 0o700)) //nolint:gosec // A folder needs its x bit.
}

// Fleet returns the fleet that last started here, or nil if none has.
func (h Home) Fleet() (*fleet.Fleet, error) {
	var stored *fleet.Fleet
	err := readJSON(h.state("fleet.json"), &stored)
	return stored, err
}

// purge removes the format last, so that a purge that is cut short can be run again.
func (h Home) purge() error {
	for _, name := range ownEntries {
		if err := os.RemoveAll(h.path(name)); err != nil {
			return err
		}
	}
	_ = os.Remove(string(h)) // It stays if the user keeps other files there.
	return nil
}

// readJSON leaves into as it is if there is no such file.
func readJSON(path string, into any) error {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = json.Unmarshal(text, into)
	}
	if err != nil {
		return fmt.Errorf("reading %s: %w", path, err)
	}
	return nil
}

func writeJSON(path string, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, append(text, '\n'), 0o600)
}

// IsHub reports whether a connection leads to this fleet's hub.
func (h Home) IsHub(config *rest.Config) bool {
	own, err := restConfig(h.Kubeconfig(), "")
	return err == nil && own.Host == config.Host
}
