# Everything that is slow to build is kept in CACHE, outside the checkout, so
# that a new clone reuses it.
CACHE  ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/sealift
PREFIX ?= /usr/local

CONTROLLER_GEN_VERSION := v0.23.0
GOLANGCI_LINT_VERSION  := v2.15.0
JOBSET_VERSION         := v0.12.0
OLD_VERSION            := 1.29
OPENTOFU_VERSION       := 1.11.5
LOCAL_PROVIDER_VERSION := 2.9.0
OPENTOFU       := $(CACHE)/tools/opentofu-$(OPENTOFU_VERSION)-local-$(LOCAL_PROVIDER_VERSION)
TERRAFORM      ?= $(OPENTOFU)/bin/tofu
PROVIDERS      ?= $(OPENTOFU)/plugins
OLD_KUBERNETES ?= $(CACHE)/tools/kubernetes-$(OLD_VERSION)/bin
JOBSET         := $(CACHE)/tools/jobset-$(JOBSET_VERSION)
CONTROLLER_GEN := $(CACHE)/tools/controller-gen-$(CONTROLLER_GEN_VERSION)/controller-gen
GOLANGCI_LINT  := $(CACHE)/tools/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
CRDS := charts/sealift/files/crds
# Only the local fleet installs these.
ENGINE_CRDS := internal/install/crds
# The end-to-end tests that "make test" leaves to "make test-long".
LONG_TESTS := ^Test(AlertRules|CloudResources|ClustersOnDemand|Monitoring|Tour)$$
DEMO_JOB := examples/gang.yaml

.PHONY: build sealift sealift-kube terraform install demo test test-long test-old-member lint vet generate check-generated bench help

build: sealift sealift-kube ## Build bin/sealift and bin/sealift-kube

# kubectl's flags bring Kustomize along. Its support for plugins would keep the linker from dropping unused code.
sealift:
	go build -tags kustomize_disable_go_plugin_support -ldflags '-s -w -X sealift.dev/sealift/internal/cli.version=$(VERSION)' -o bin/sealift ./cmd/sealift

sealift-kube:
	@hack/build-kube.sh '$(CACHE)' bin/sealift-kube

install: build ## Put both programs in PREFIX/bin
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install bin/sealift bin/sealift-kube '$(DESTDIR)$(PREFIX)/bin'

# The demo must never reach the cluster that KUBECONFIG may name.
demo: export KUBECONFIG :=
demo: build ## Start the local fleet, run the example gang and print its logs
	bin/sealift up
	bin/sealift delete -f $(DEMO_JOB) --ignore-not-found
	bin/sealift submit -f $(DEMO_JOB) --watch --timeout 2m
	bin/sealift logs hello
	@echo 'The fleet is still running. Try "bin/sealift describe hello"; stop it with "bin/sealift down".'

# The end-to-end tests run the programs in bin/, which go test's cache cannot see.
test: build bin/jobset ## Run the unit and end-to-end tests that need only Go
	go test ./api/... ./internal/... ./test/soak/...
	go test -count=1 -timeout 40m -parallel 4 -skip '$(LONG_TESTS)' ./test/e2e

test-long: build terraform helm upstream-crds prometheus ## Test cloud resources, new clusters, monitoring, the tour, the installers and takeovers
	go test -count=1 -timeout 40m -parallel 4 -run '$(LONG_TESTS)' ./test/e2e
	go test -count=1 -timeout 30m -p 1 -parallel 3 ./test/install ./test/availability

test-old-member: build $(OLD_KUBERNETES)/kube-apiserver ## Run a gang on the oldest Kubernetes that a member may have; needs micromamba
	OLD_KUBERNETES='$(OLD_KUBERNETES)' OLD_VERSION=$(OLD_VERSION) go test -count=1 -tags oldmember -run TestOldMember ./test/e2e

$(OLD_KUBERNETES)/kube-apiserver:
	micromamba create -y -q -p '$(dir $(@D))' -c conda-forge kubernetes-server=$(OLD_VERSION)

lint: $(GOLANGCI_LINT) ## Run golangci-lint on both modules
	$(GOLANGCI_LINT) run ./...
	cd kube && $(GOLANGCI_LINT) run ./...

vet: ## Type-check both modules
	go vet -tags browser,dist,oldmember ./...
	go vet -C kube ./...

generate: $(CONTROLLER_GEN) ## Write the deep copies and CRDs from api/
	$(CONTROLLER_GEN) object crd paths=./api/... output:crd:dir=$(CRDS)
	mv $(CRDS)/cluster.x-k8s.io_* $(CRDS)/local.sealift.dev_* $(ENGINE_CRDS)
	@$(MAKE) --no-print-directory references

check-generated: check-references $(CONTROLLER_GEN) ## Fail if "make generate" or "go mod tidy" would change a file
	@sums() { find api $(CRDS) $(ENGINE_CRDS) -type f | sort | xargs cksum; }; \
	before=$$(sums) && $(MAKE) --no-print-directory generate && [ "$$before" = "$$(sums)" ] || \
		{ echo 'The generated files were stale. Commit what "make generate" wrote.' >&2; exit 1; }
	go mod tidy -diff

bench: build terraform ## Measure the figures in docs/performance.md
	go test -run '^$$' -bench . -benchtime 1x -timeout 3h -p 1 ./bench ./internal/provision

# Where this fails, the tests that need Terraform fail and say what to do. The others still run.
terraform: $(TERRAFORM)
	@mkdir -p bin && ln -sfn '$(abspath $(TERRAFORM))' bin/terraform && ln -sfn '$(abspath $(PROVIDERS))' bin/providers

$(OPENTOFU)/bin/tofu:
	-micromamba create -y -q -p '$(OPENTOFU)' -c conda-forge opentofu=$(OPENTOFU_VERSION) terraform-provider-local=$(LOCAL_PROVIDER_VERSION)

# The tests run JobSet's own controller, with its CRD and webhooks.
bin/jobset: $(JOBSET)/jobset
	@mkdir -p bin && ln -sfn '$(JOBSET)' $@

$(JOBSET)/jobset:
	@echo 'Building the JobSet controller for the tests. This takes about 3 minutes on 2 cores, once.' >&2
	go mod download sigs.k8s.io/jobset@$(JOBSET_VERSION)
	mkdir -p '$(@D)'
	config=$$(go env GOMODCACHE)/sigs.k8s.io/jobset@$(JOBSET_VERSION)/config/components && \
		cat "$$config"/crd/bases/*.yaml > '$(@D)/crd.yaml' && cat "$$config/webhook/manifests.yaml" > '$(@D)/webhooks.yaml'
	GOBIN='$(@D)' go install sigs.k8s.io/jobset@$(JOBSET_VERSION)

$(CONTROLLER_GEN):
	GOBIN='$(@D)' go install sigs.k8s.io/controller-tools/cmd/controller-gen@$(CONTROLLER_GEN_VERSION)

$(GOLANGCI_LINT):
	GOBIN='$(@D)' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

include $(wildcard hack/*.mk)

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(MAKEFILE_LIST)
