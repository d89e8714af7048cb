# Copy to .github/workflows/journeys.yaml. It needs:
#   variable JOURNEYPROOF_GIT_URL    where to clone journeyproof from
#   secret JOURNEYPROOF_SIGNING_KEY  the content of ci.key
#   ci.pub, and environments/staging.yaml with `isolation: per-trial` or `serve:`
name: journeys

on:
  push:
    branches: [main]
  schedule:
    - cron: "17 4 * * 1,4" # Mondays and Thursdays: evidence lasts 7 days
  workflow_dispatch:

permissions:
  contents: read

env:
  GIT_SHA: ${{ github.sha }}

jobs:
  tool:
    runs-on: ubuntu-latest
    steps:
      - name: Clone journeyproof
        env:
          URL: ${{ vars.JOURNEYPROOF_GIT_URL }}
        run: git clone --depth 1 "$URL" .
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: CGO_ENABLED=0 go build -o bin/journeyproof ./cmd/journeyproof
      - uses: actions/upload-artifact@v4
        with:
          name: journeyproof
          path: bin/journeyproof
          retention-days: 1

  shard:
    needs: tool
    runs-on: ubuntu-latest
    container: debian:trixie
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates chromium-headless-shell
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: journeyproof
          path: bin
      # A sealed failure is still evidence, and the gate decides what it means.
      - name: Run one shard
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: |
          chmod +x bin/journeyproof
          bin/journeyproof run --env staging --trials 6 --shard "$SHARD" --out shard || test -f shard/manifest.json
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: shard
          retention-days: 7

  gate:
    needs: shard
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: journeyproof
          path: bin
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      # Only this step sees the key, and it runs none of the site's code.
      - name: Merge and sign
        env:
          JOURNEYPROOF_SIGNING_KEY: ${{ secrets.JOURNEYPROOF_SIGNING_KEY }}
        run: |
          chmod +x bin/journeyproof
          bin/journeyproof merge shards --out evidence || test -f evidence/manifest.json
      - uses: actions/upload-artifact@v4
        with:
          name: evidence
          path: evidence
          retention-days: 30
      # Four days reach the next renewal. A deploy job says `needs: gate`.
      - run: bin/journeyproof gate evidence --key ci.pub --build "$GIT_SHA" --valid-for 4d
