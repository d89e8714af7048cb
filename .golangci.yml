version: "2"
run:
  build-tags: [conformance, real, stress]
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, misspell, nilerr, unconvert, unparam, usestdlibvars]
  settings:
    depguard:
      rules:
        only-browser-imports-rod:
          files: ["$all", "!**/internal/browser/**"]
          deny:
            - pkg: github.com/go-rod/rod
              desc: drive pages through internal/browser
        only-run-imports-godog:
          files: ["$all", "!**/internal/run/**"]
          deny:
            - pkg: github.com/cucumber/godog
              desc: verdicts come from our own step records
        judging-is-pure:
          files:
            - "**/internal/evidence/**"
            - "**/internal/bundle/**"
            - "**/internal/state/**"
            - "**/internal/judge/**"
            - "**/internal/gate/**"
            - "**/internal/probe/**"
            - "**/internal/history/**"
            - "**/internal/stats/**"
            - "**/internal/score/**"
            - "**/internal/report/**"
            - "!$test"
          deny:
            - {pkg: net/http, desc: code right of the bundle has no network}
            - {pkg: os/exec, desc: code right of the bundle starts nothing}
            - {pkg: github.com/journeyproof/journeyproof/internal/browser, desc: judging reads only the bundle}
            - {pkg: github.com/journeyproof/journeyproof/internal/webmcp, desc: judging reads only the bundle}
            - {pkg: github.com/journeyproof/journeyproof/internal/hook, desc: judging reads only the bundle}
            - {pkg: github.com/journeyproof/journeyproof/internal/trial, desc: judging reads only the bundle}
            - {pkg: github.com/journeyproof/journeyproof/internal/run, desc: judging reads only the bundle}
            - {pkg: github.com/journeyproof/journeyproof/internal/gather, desc: judging reads only the bundle}
            - {pkg: github.com/journeyproof/journeyproof/internal/fetch, desc: judging reads only the bundle}
        the-harness-does-not-know-the-shop:
          files: ["$all", "!**/internal/shop/**", "!**/internal/cli/demo*.go", "!$test"]
          deny:
            - pkg: github.com/journeyproof/journeyproof/internal/shop
              desc: the harness learns about a site only from its environment file
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
