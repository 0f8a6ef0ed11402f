.PHONY: soak soak-fleet test-audit

SOAK_JOBS ?= 1000
SOAK_SEED ?= 1

soak: soak-fleet ## Run the long trials under faults; see docs/soak.md

soak-fleet: build
	go test -count=1 -v -timeout 90m ./test/soak -soak -jobs $(SOAK_JOBS) -seed $(SOAK_SEED)

test: test-audit

# The soak's parts that need no fleet.
test-audit:
	go test ./test/soak/...
