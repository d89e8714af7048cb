// Package evidence defines the records that a bundle holds. They are facts as
// observed; verdicts are derived from them and can be derived again by anyone.
//
// Redaction rewrites fields of type string and json.RawMessage. Named string
// types hold only our own vocabulary and digests, and are left alone.
package evidence

import (
	"crypto/sha256"
	"encoding/hex"
	"time"
)

// Format is the version of the bundle layout and of these records.
const Format = 1

// Validity is how long journey evidence lasts, counted from its oldest observation.
const Validity = 7 * 24 * time.Hour

// Digest is "sha256:" and the hash in hex.
type Digest string

// DigestOf hashes data.
func DigestOf(data []byte) Digest {
	sum := sha256.Sum256(data)
	return DigestFrom(sum[:])
}

// DigestFrom spells a SHA-256 sum.
func DigestFrom(sum []byte) Digest { return Digest("sha256:" + hex.EncodeToString(sum)) }

// Kind says which command gathered a bundle.
type Kind string

// The kinds of bundle.
const (
	KindRun        Kind = "run"
	KindProbe      Kind = "probe"
	KindAssessment Kind = "assessment"
)

// Run is what is known before the first trial starts, but for BuildChange.
type Run struct {
	Format      int         `json:"format"`
	Kind        Kind        `json:"kind"`
	Version     string      `json:"version"` // of journeyproof
	StartedAt   time.Time   `json:"started_at"`
	Workers     int         `json:"workers"`
	Environment Environment `json:"environment"`
	Clients     []Client    `json:"clients"`
	Plan        Plan        `json:"plan"`
	Agent       *Agent      `json:"agent,omitempty"`
	// Merged lists the shards that a merged bundle was made from.
	Merged []Part `json:"merged,omitempty"`
	// BuildChange is set if the run did not end on the build that it began with.
	BuildChange *BuildChange `json:"build_change,omitempty"`
}

// BuildChange is an arm's build when a run ended, or else why it could not be read.
type BuildChange struct {
	Arm   Arm    `json:"arm,omitempty"`
	From  string `json:"from,omitempty"`
	To    string `json:"to,omitempty"`
	Error string `json:"error,omitempty"`
}

// Part is one shard of a merged run.
type Part struct {
	Index    int    `json:"index"`
	Manifest Digest `json:"manifest"`
	Signer   string `json:"signer,omitempty"` // the id of its key
	BaseURL  string `json:"base_url"`
}

// Environment is the site that was tested, and on whose authority.
type Environment struct {
	Name          string        `json:"name"`
	BaseURL       string        `json:"base_url"`
	Build         string        `json:"build,omitempty"`
	Authorization Authorization `json:"authorization"`
	Isolation     Isolation     `json:"isolation"`
	Origins       []string      `json:"origins,omitempty"`
	HasReset      bool          `json:"has_reset"`
	Oracles       []Oracle      `json:"oracles,omitempty"`
	// Served is set when the run started the site itself, so that no other run shares it.
	Served bool `json:"served,omitempty"`
	// Deployments has one entry for each arm, even where they do not differ.
	Deployments []Deployment `json:"deployments"`
}

// Authorization names who allows these journeys on this site.
type Authorization struct {
	By   string `json:"by"`
	Note string `json:"note,omitempty"`
}

// Isolation says whether trials share the backend's state.
type Isolation string

// The isolation modes.
const (
	IsolationShared   Isolation = "shared"
	IsolationPerTrial Isolation = "per-trial"
)

// Deployment is what one arm ran against.
type Deployment struct {
	Arm     Arm    `json:"arm"`
	BaseURL string `json:"base_url"`
	Build   string `json:"build,omitempty"`
	// Headers are the names of the headers that only this arm sends, or sends differently.
	Headers  []string `json:"headers,omitempty"`
	Injected []Script `json:"injected,omitempty"`
}

// Script is a file that the harness ran in every page of an arm.
type Script struct {
	File     string `json:"file"`
	Digest   Digest `json:"digest"`
	Polyfill bool   `json:"polyfill,omitempty"` // it supplies the API, not tools
}

// Oracle describes one source of application state.
type Oracle struct {
	Name   string   `json:"name"`
	Source Source   `json:"source"`
	Key    []string `json:"key,omitempty"`
	Ignore []string `json:"ignore,omitempty"`
	// Unwatched oracles are read only by journeys that name them, and raise no findings.
	Unwatched bool `json:"unwatched,omitempty"`
}

// Source is where an oracle reads from. All but SourcePage are authoritative.
type Source string

// The oracle sources.
const (
	SourceHTTP    Source = "http"
	SourceSQL     Source = "sql"
	SourceCommand Source = "command"
	SourcePage    Source = "page"
)

// Client is a browser as it was really started.
type Client struct {
	Name     string   `json:"name"`
	Binary   string   `json:"binary,omitempty"`
	Remote   bool     `json:"remote,omitempty"`
	Product  string   `json:"product"` // name and version, as the browser reports them
	Flags    []string `json:"flags,omitempty"`
	WebMCP   string   `json:"webmcp"` // how it was enabled or disabled
	Viewport string   `json:"viewport"`
	Mobile   bool     `json:"mobile,omitempty"`
	Locale   string   `json:"locale,omitempty"`
	TimeZone string   `json:"time_zone,omitempty"`
	Throttle string   `json:"throttle,omitempty"`
}
