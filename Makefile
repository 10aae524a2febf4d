VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PREFIX ?= $(HOME)/.local
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
DIST ?= dist
CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/hookkit

LINT_VERSION := v2.15.0
LINT := $(CACHE)/golangci-lint-$(LINT_VERSION)/golangci-lint
APIDIFF_VERSION := v0.0.0-20261211212107-2c960c75c82f
APIDIFF := $(CACHE)/apidiff-$(APIDIFF_VERSION)/apidiff
# The release whose public API must keep working.
RELEASED := 96b25dd
GO_BUILD = CGO_ENABLED=0 go build -trimpath -tags urfave_cli_no_docs \
	-ldflags '-s -w -X example.com/hookkit/cmd/internal/version.Version=$(VERSION)'

.PHONY: build demo test lint apidiff e2e race bench fuzz docs install dist clean

build:
	$(GO_BUILD) -o bin/ ./cmd/...

demo: build
	scripts/demo.sh

# The tests drive the built programs, which Go's test cache cannot see.
test:
	go test -count=1 ./...

lint: apidiff
	test -x '$(LINT)' || GOBIN='$(CACHE)/golangci-lint-$(LINT_VERSION)' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
	go vet -tags e2e,bench ./...
	GOOS=darwin go vet ./...
	GOOS=windows go build ./...
	'$(LINT)' run

# apidiff skips internal packages, and exits 0 whatever it finds.
apidiff:
	test -x '$(APIDIFF)' || GOBIN='$(CACHE)/apidiff-$(APIDIFF_VERSION)' go install golang.org/x/exp/cmd/apidiff@$(APIDIFF_VERSION)
	@git cat-file -e '$(RELEASED)^{commit}' || { echo 'apidiff needs commit $(RELEASED): run git fetch --unshallow' >&2; exit 1; }
	set -e; old=$$(mktemp -d); trap 'rm -rf "$$old"' EXIT; \
	git archive $(RELEASED) go.mod go.sum hookkit rules | tar -x -C "$$old"; \
	export GOFLAGS="$$GOFLAGS -trimpath"; \
	(cd "$$old" && '$(APIDIFF)' -m -w api example.com/hookkit); \
	'$(APIDIFF)' -m -incompatible "$$old/api" example.com/hookkit > "$$old/changes" 2> "$$old/log" || { cat "$$old/log" >&2; exit 1; }; \
	if grep . "$$old/changes"; then echo 'These changes break the public API of $(RELEASED).' >&2; exit 1; fi

e2e:
	HOOKKIT_CACHE='$(CACHE)' scripts/e2e.sh

# The hooks are separate processes, so the programs under test are built with the detector too.
race:
	HOOKKIT_TEST_RACE=1 go test -race -count=1 -short ./...

bench:
	go test -tags bench -count=1 -v -timeout 20m ./cmd/internal/bench

FUZZTIME ?= 10m
fuzz:
	set -e; for package in hookkit hookkit/settings rules/internal/lang/sh rules/internal/lang/task \
		rules/internal/lang/pwsh rules/internal/lang/pwsh/syntax rules/internal/lang/batch \
		rules/internal/lang/patch rules/internal/getopt rules/internal/policy; do \
		go test -run '^$$' -fuzz . -fuzztime $(FUZZTIME) -fuzzminimizetime 200x ./$$package; \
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

# The plugin holds one build for Windows, and the one for amd64 runs on both.
dist: build
	set -e; archives=; set --; mkdir -p "$(DIST)"; rm -f "$(DIST)"/hookkit_*.tar.gz "$(DIST)"/hookkit_*.zip; \
	for platform in $(PLATFORMS); do \
		name=hookkit_$(VERSION)_$${platform%/*}_$${platform#*/}; \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} $(GO_BUILD) -o "$(DIST)/$$name/bin/" ./cmd/...; \
		scripts/completions.sh "$(DIST)/$$name"; cp -R README.md docs "$(DIST)/$$name"; \
		case $$platform in \
		windows/*) (cd "$(DIST)" && zip -qrX $$name.zip $$name); archives="$$archives $$name.zip";; \
		*) tar -C "$(DIST)" -czf "$(DIST)/$$name.tar.gz" $$name; archives="$$archives $$name.tar.gz";; \
		esac; \
		case "$$platform $(PLATFORMS)" in \
		windows/arm64*windows/amd64*) ;; \
		*) set -- "$$@" --platform "$$platform=$(DIST)/$$name/bin";; \
		esac; \
	done; \
	name=hookkit_$(VERSION)_plugin; rm -rf "$(DIST)/$$name"; bin/hookgen plugin -o "$(DIST)/$$name" "$$@" > /dev/null; \
	tar -C "$(DIST)" -czf "$(DIST)/$$name.tar.gz" $$name; archives="$$archives $$name.tar.gz"; \
	for name in plugin $(subst /,_,$(PLATFORMS)); do rm -r "$(DIST)/hookkit_$(VERSION)_$$name"; done; \
	cd "$(DIST)"; { sha256sum $$archives 2>/dev/null || shasum -a 256 $$archives; } > SHA256SUMS

clean:
	rm -rf bin dist
