FUZZ_TIME    ?= 15s
FUZZ_WORKERS ?= 1
# Each is FOLDER:FUNCTION.
FUZZ ?= $(shell grep -ro --include='*_test.go' '^func Fuzz[A-Za-z]*' internal | sed 's|/[^/]*:func |:|' | sort)

.PHONY: fuzz

# "go test -fuzz" would compile all of Kubernetes again with instrumentation. This instruments Sealift's own packages alone.
# An input that fails is written to the package's testdata/fuzz, where "go test" runs it from then on.
fuzz: ## Fuzz each parser for FUZZ_TIME
	@for target in $(FUZZ); do echo "$$target"; \
		go test -count=1 -gcflags='sealift.dev/sealift/internal/...=-d=libfuzzer' -timeout 0 -run '^$$' "./$${target%:*}" -args -test.fuzz="^$${target#*:}$$" \
			-test.fuzztime=$(FUZZ_TIME) -test.fuzzminimizetime=100x -test.parallel=$(FUZZ_WORKERS) -test.fuzzcachedir="$(CACHE)/fuzz/$${target%:*}" -test.v || exit; \
	done
