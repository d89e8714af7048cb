FROM golang:1.26-bookworm AS build
WORKDIR /source
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 make build

FROM debian:bookworm-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates chromium-headless-shell fonts-liberation tini \
 && rm -rf /var/lib/apt/lists/*
COPY --from=build /source/bin/journeyproof /usr/local/bin/
WORKDIR /project
# tini reaps the browser's orphaned processes.
ENTRYPOINT ["tini", "--", "journeyproof"]
