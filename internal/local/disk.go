package local

import (
	"fmt"
	"path/filepath"
	"syscall"
)

// leastFreeMiB is the step by which etcd's log grows.
const leastFreeMiB = 64

// CheckDisk refuses a disk that has too little room for the fleet to go on. The folder need not exist yet.
func (h Home) CheckDisk() error {
	var disk syscall.Statfs_t
	for dir := string(h); syscall.Statfs(dir, &disk) != nil && dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
	}
	// Some file systems give no size.
	if free := disk.Bavail * uint64(disk.Bsize) >> 20; disk.Blocks > 0 && free < leastFreeMiB {
		return fmt.Errorf("the disk that holds %s is full: %d MiB are free, and the local fleet needs %d; make room, and it can go on with all that it had stored", h, free, leastFreeMiB)
	}
	return nil
}
