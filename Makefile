MODULES := . examples
GOLANGCI_LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2
ACTIONLINT := github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
# A cache that checkouts share reports one checkout's findings in another.
export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache

.PHONY: build dist check-install demo test race e2e e2e-tools bench generate promise lint fuzz

build:
	go build -o bin/convgen ./cmd/convgen

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
dist:
	go run ./packaging/dist -version '$(VERSION)' $(PLATFORMS)

check-install:
	packaging/check-install.sh

demo:
	@echo "generating the example provider; the first time takes a few minutes"
	@# upjet's resolver logs the import cycle that it is about to remove.
	@cd examples && log=$$(go generate ./provider 2>&1) || { echo "$$log"; exit 1; }
	cd examples && go run ./demo

test:
	for module in $(MODULES); do (cd $$module && go test -timeout 25m ./...) || exit 1; done

# The packages that share state between goroutines. The race detector needs a C compiler.
race:
	go test -race -gcflags=all=-dwarf=false ./pkg/conversion ./pkg/conversion/webhook ./pkg/replace ./internal/crd \
	  ./internal/support/... ./internal/command/convert ./pkg/migration/storage

# Crossplane needs a later Go than convgen does, and a module of its own. Optimizing it would cost more than it saves.
CROSSPLANE_GO := cd examples/crossplane && GOTOOLCHAIN=go1.27.3 CGO_ENABLED=0 go
e2e-tools:
	go build -o bin/e2e/ ./cmd/convgen
	$(CROSSPLANE_GO) build -gcflags='all=-N -l -dwarf=false' -o $(CURDIR)/bin/e2e/ tool
	rm -rf bin/e2e/crds && mkdir bin/e2e/crds
	cp "$$($(CROSSPLANE_GO) list -m -f '{{.Dir}}' github.com/crossplane/crossplane/v2)"/cluster/crds/* bin/e2e/crds

e2e:
	@test -x "$$KUBEBUILDER_ASSETS/kube-apiserver" || \
	  { echo "set KUBEBUILDER_ASSETS to a folder that has kube-apiserver, etcd and kubectl" >&2; exit 1; }
	$(MAKE) e2e-tools
	cd examples && go test -tags e2e -count 1 -p 1 -timeout 25m ./kube ./upjet/e2e $(E2E_FLAGS)

bench:
	@cd examples && go run ./bench

generate:
	cd examples && go generate ./...

promise:
	CONVGEN_PROMISE=1 go test -count 1 ./promised ./cmd/convgen -run 'TestExportedAPI|TestPromised'

bin/golangci-lint:
	GOBIN=$(CURDIR)/bin go install $(GOLANGCI_LINT)

bin/actionlint:
	GOBIN=$(CURDIR)/bin go install $(ACTIONLINT)

lint: bin/golangci-lint bin/actionlint
	@unformatted=$$(gofmt -l .); if [ -n "$$unformatted" ]; then echo "run gofmt -w on:" $$unformatted; exit 1; fi
	for module in $(MODULES); do (cd $$module && go vet -tags e2e ./... && $(CURDIR)/bin/golangci-lint run) || exit 1; done
	bin/actionlint packaging/provider/convgen.yml

FUZZTIME ?= 10m
fuzz:
	go test ./internal/tree/jsontree -run '^$$' -fuzz FuzzAgreesWithEncodingJSON -fuzztime $(FUZZTIME) -fuzzminimizetime 1s
	go test ./internal/file/document -run '^$$' -fuzz FuzzBlockReaderAgreesWithLibrary -fuzztime $(FUZZTIME) -fuzzminimizetime 1s
	go test ./internal/file/document -run '^$$' -fuzz FuzzYAMLMeansTheSameToKubectl -fuzztime $(FUZZTIME) -fuzzminimizetime 1s
	go test ./internal/file/rewrite -run '^$$' -fuzz FuzzRewrite -fuzztime $(FUZZTIME) -fuzzminimizetime 1s
	go test ./pkg/migration/manifest -run '^$$' -fuzz FuzzTemplate -fuzztime $(FUZZTIME) -fuzzminimizetime 1s
	go test ./pkg/conversion -run '^$$' -fuzz FuzzEngine -fuzztime $(FUZZTIME) -fuzzminimizetime 1s
	go test ./pkg/conversion -run '^$$' -fuzz FuzzAnnotation -fuzztime $(FUZZTIME) -fuzzminimizetime 1s
