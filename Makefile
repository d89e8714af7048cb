# Programs that the tests need and Go does not bring are looked for here first.
export PATH := $(CURDIR)/.tools/bin:$(PATH)
# The model SDKs are most of the code to compile, and only ever wait on a network, so
# they are not optimized. Nothing here keeps debugging information.
QUICK := -dwarf=false
export GOFLAGS := $(GOFLAGS) -gcflags=all=$(QUICK) '-gcflags=github.com/openai/...=$(QUICK) -N -l' '-gcflags=github.com/anthropics/...=$(QUICK) -N -l'
# The compiler and the linter otherwise spend much of their time collecting garbage.
ROOMY := GOGC=600 GOMEMLIMIT=3GiB

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
LDFLAGS := -s -w -X github.com/journeyproof/journeyproof/internal/run.release=$(VERSION)
# One package of browser tests nearly fills the cores; a second fills the gaps. `make lint` vets them.
TEST := go test -p 2 -timeout 20m -vet=off

.PHONY: build browser demo test test-real conformance stress lint bench dist

# Without -trimpath, which only releases need, the build and the tests share compiled packages.
build:
	$(ROOMY) go build -ldflags '$(LDFLAGS)' -o bin/journeyproof ./cmd/journeyproof

browser:
	@scripts/ensure-browser

demo: build browser
	bin/journeyproof demo

test: build browser
	$(TEST) ./...

# Needs Gitea, PostgreSQL, MariaDB and Node.js; .ci/run shows how to install them.
test-real: browser node_modules
	scripts/test-tagged real $(TEST)

# Needs xmllint, and public test files that are not part of this repository.
TESTDATA ?= $(or $(JOURNEYPROOF_TESTDATA),../shared/testdata)
conformance: browser
	JOURNEYPROOF_TESTDATA=$(abspath $(TESTDATA)) scripts/test-tagged conformance $(TEST)

stress: browser
	scripts/test-tagged stress $(TEST) -p 1 -timeout 2h -v

lint: node_modules
	$(ROOMY) go vet -tags conformance,real,stress ./...
	$(ROOMY) golangci-lint run
	for project in tsconfig.json internal/browser/page/tsconfig.json; do node_modules/.bin/tsc -p $$project || exit; done

bench: build browser node_modules bench/node_modules
	cd bench && go run . $(BENCH)

dist:
	$(ROOMY) scripts/dist '$(VERSION)' '$(LDFLAGS)'

node_modules: package-lock.json
	npm ci --no-audit --no-fund && touch $@

bench/node_modules: bench/package-lock.json
	cd bench && npm ci --no-audit --no-fund && touch node_modules
