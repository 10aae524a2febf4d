VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PREFIX ?= $(HOME)/.local
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
DIST ?= dist
CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/hookkit

NPM_NAME ?= hookkit
MODULE = $(shell go list -m)

LINT_VERSION := v2.15.0
LINT := $(CACHE)/golangci-lint-$(LINT_VERSION)/golangci-lint
GO_BUILD = CGO_ENABLED=0 go build -trimpath -tags urfave_cli_no_docs \
	-ldflags '-s -w -X $(MODULE)/cmd/internal/version.Version=$(VERSION)'

.PHONY: build demo test lint e2e casefold wine race bench fuzz docs install dist clean

build:
	$(GO_BUILD) -o bin/ ./cmd/...

demo: build
	scripts/demo.sh

# The tests drive the built programs, which Go's test cache cannot see.
test:
	go test -count=1 -timeout 20m ./...

lint:
	test -x '$(LINT)' || GOBIN='$(CACHE)/golangci-lint-$(LINT_VERSION)' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
	go vet -tags e2e,bench ./...
	GOOS=darwin go vet ./...
	GOOS=windows go build ./...
	GOOS=windows go vet ./cmd/internal/windows ./hookkit/host/proc
	'$(LINT)' run

e2e:
	HOOKKIT_CACHE='$(CACHE)' scripts/e2e.sh

casefold:
	HOOKKIT_CACHE='$(CACHE)' scripts/casefold.sh

wine:
	scripts/wine.sh

# The hooks are separate processes, so the programs under test are built with the detector too.
race:
	HOOKKIT_TEST_RACE=1 go test -race -count=1 -timeout 20m -short ./...

bench:
	go test -tags bench -count=1 -v -timeout 20m ./cmd/internal/bench

FUZZTIME ?= 10m
fuzz:
	set -e; git grep -o '^func Fuzz[A-Za-z]*' | while IFS=': ' read -r file _ target; do \
		go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 200x "./$${file%/*}"; \
	done

docs: build
	cd / && env -i '$(CURDIR)/bin/hookgen' rules --markdown > '$(CURDIR)/docs/rules.md'

# A program is renamed into place, since a hook that is missing for an instant blocks a tool call.
install: build
	set -e; prefix="$(DESTDIR)$$(echo "$(PREFIX)" | sed "s|^~|$$HOME|")"; mkdir -p "$$prefix/bin"; \
	for program in hook-guard hook-arbiter hook-recorder hookgen; do \
		install -m 755 bin/$$program "$$prefix/bin/.$$program.new"; mv -f "$$prefix/bin/.$$program.new" "$$prefix/bin/$$program"; \
	done; \
	scripts/completions.sh "$$prefix"

dist: build
	set -e; for platform in $(PLATFORMS); do \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} $(GO_BUILD) \
			-o "$(DIST)/hookkit_$(VERSION)_$${platform%/*}_$${platform#*/}/bin/" ./cmd/...; \
	done
	scripts/dist.sh "$(DIST)" '$(VERSION)' '$(NPM_NAME)' $(PLATFORMS)

clean:
	rm -rf bin dist
