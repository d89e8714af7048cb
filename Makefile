# Programs that the tests need and Go does not bring are looked for here first.
export PATH := $(CURDIR)/.tools/bin:$(PATH)
# The model SDKs are most of the code to compile, and only ever wait on a network. Unoptimized, they compile in half the time.
export GOFLAGS := $(GOFLAGS) '-gcflags=github.com/openai/...=-N -l' '-gcflags=github.com/anthropics/...=-N -l'

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
LDFLAGS := -s -w -X github.com/journeyproof/journeyproof/internal/run.release=$(VERSION)
# The tests that drive browsers already use every core, so packages take turns.
TEST := go test -p 1 -timeout 20m

.PHONY: build browser demo test test-real conformance stress lint bench dist

# Without -trimpath, which only releases need, the build and the tests share compiled packages.
build:
	go build -ldflags '$(LDFLAGS)' -o bin/journeyproof ./cmd/journeyproof

browser:
	@scripts/ensure-browser

demo: build browser
	bin/journeyproof demo

test: browser
	$(TEST) ./...

# Needs Gitea, PostgreSQL, MariaDB and Node.js; .ci/run shows how to install them.
test-real: browser node_modules
	scripts/test-tagged real $(TEST)

# Needs xmllint, and public test files that are not part of this repository. The JUnit schema needs xmllint.
TESTDATA ?= $(or $(JOURNEYPROOF_TESTDATA),../shared/testdata)
conformance: browser
	JOURNEYPROOF_TESTDATA=$(abspath $(TESTDATA)) scripts/test-tagged conformance $(TEST)

stress: browser
	scripts/test-tagged stress $(TEST) -timeout 2h -v

lint: node_modules
	go vet -tags conformance,real,stress ./...
	golangci-lint run
	for project in tsconfig.json internal/browser/page/tsconfig.json; do node_modules/.bin/tsc -p $$project || exit; done

bench: build browser node_modules bench/node_modules
	cd bench && go run . $(BENCH)

dist:
	scripts/dist '$(VERSION)' '$(LDFLAGS)'

node_modules: package-lock.json
	npm ci --no-audit --no-fund && touch $@

bench/node_modules: bench/package-lock.json
	cd bench && npm ci --no-audit --no-fund && touch node_modules
