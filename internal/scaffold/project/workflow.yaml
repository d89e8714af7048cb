# Set the repository variable JOURNEYPROOF_GIT_URL to where journeyproof is cloned from.
# The job must reach the site: give the environment `serve:`, or add --env staging below.
# To gate a deploy on signed evidence, see docs/pipelines.md in journeyproof.
name: journeys

on:
  pull_request:
  schedule:
    - cron: "17 4 * * 1,4" # evidence lasts 7 days
  workflow_dispatch:

permissions:
  contents: read

jobs:
  journeys:
    runs-on: ubuntu-latest
    container: golang:1.26-trixie
    steps:
      - name: Install journeyproof and Chromium
        env:
          URL: {{"${{ vars.JOURNEYPROOF_GIT_URL }}"}}
        run: |
          apt-get update && apt-get install -y --no-install-recommends chromium-headless-shell
          git clone --depth 1 "$URL" /opt/journeyproof
          go -C /opt/journeyproof build -o /usr/local/bin/journeyproof ./cmd/journeyproof
      - uses: actions/checkout@v4
      - run: GIT_SHA="$GITHUB_SHA" journeyproof run --out evidence
      - name: Summarize
        if: {{"${{ !cancelled() }}"}}
        run: |
          journeyproof report evidence --format github
          journeyproof report evidence --format markdown >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: {{"${{ !cancelled() }}"}}
        with:
          name: evidence
          path: evidence
