# Include in .gitlab-ci.yml, and add a pipeline schedule for Mondays and Thursdays. It needs:
#   variable JOURNEYPROOF_GIT_URL      where to clone journeyproof from
#   variable JOURNEYPROOF_SIGNING_KEY  the content of ci.key: protected, of type Variable,
#                                      and scoped to the environment "evidence"
#   ci.pub, and environments/staging.yaml with `isolation: per-trial` or `serve:`
variables:
  GIT_SHA: $CI_COMMIT_SHA

journeyproof:tool:
  image: golang:1.26
  script:
    - git clone --depth 1 "$JOURNEYPROOF_GIT_URL" /tmp/journeyproof
    - CGO_ENABLED=0 go build -C /tmp/journeyproof -o "$CI_PROJECT_DIR/bin/journeyproof" ./cmd/journeyproof
  artifacts:
    paths: [bin/journeyproof]
    expire_in: 1 day

journeyproof:shard:
  image: debian:trixie
  needs: ["journeyproof:tool"]
  parallel: 4
  script:
    - apt-get update && apt-get install -y --no-install-recommends ca-certificates chromium-headless-shell
    # A sealed failure is still evidence, and the gate decides what it means.
    - bin/journeyproof run --env staging --trials 6 --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --out "shards/$CI_NODE_INDEX" || test -f "shards/$CI_NODE_INDEX/manifest.json"
  artifacts:
    when: always
    paths: [shards]
    expire_in: 7 days

# Only this job sees the key. A deploy job says `needs: ["journeyproof:gate"]`.
journeyproof:gate:
  image: debian:trixie
  needs: ["journeyproof:tool", "journeyproof:shard"]
  environment: {name: evidence, action: prepare}
  script:
    - bin/journeyproof merge shards --out evidence || test -f evidence/manifest.json
    - bin/journeyproof gate evidence --key ci.pub --build "$GIT_SHA" --valid-for 4d
  artifacts:
    when: always
    paths: [evidence]
    expire_in: 30 days
