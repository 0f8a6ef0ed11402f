# A folder with the two programs of the release that compat-save saves a fleet with.
RELEASE_BIN ?= bin

.PHONY: test-compat compat-save

test-compat: build terraform ## Fail on a change that would break a user of the last release, and open every saved fleet
	go test -count=1 -timeout 20m ./test/compat

# The fleet runs under a host name of its own, since Kubernetes stores that.
compat-save: test-compat ## At a release, save a fleet and renew the baselines; needs Linux
	unshare --map-root-user --uts sh -c 'hostname sealift && go test -count=1 -run "^TestSave$$" ./test/compat -save-with "$(abspath $(RELEASE_BIN))"'
	go test -count=1 -run '^Test(GoAPI|CRDs|Commands|JSON|Stored)$$' ./test/compat -renew
