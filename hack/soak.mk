SOAK_SEEDS ?= 100000
SOAK_JOBS  ?= 1000
SOAK_SEED  ?= 1

.PHONY: soak soak-simulation soak-fleet

soak: soak-simulation soak-fleet ## Run the long trials under faults; see docs/faults.md

soak-simulation:
	go test -count=1 -v -timeout 0 -run Promises ./internal/faults -seeds $(SOAK_SEEDS)

soak-fleet: build
	go test -count=1 -v -timeout 90m ./test/soak -soak -jobs $(SOAK_JOBS) -seed $(SOAK_SEED)
