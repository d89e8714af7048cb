package fetch

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"strings"
	"syscall"
)

// Code names why a fetch failed. Codes are stored in records, so they never change.
type Code string

// The codes.
const (
	CodeInvalidURL       Code = "invalid_url"
	CodeBlockedAddress   Code = "blocked_address"
	CodeDNSNotFound      Code = "dns_not_found"
	CodeDNSFailure       Code = "dns_failure"
	CodeRefused          Code = "connection_refused"
	CodeUnreachable      Code = "network_unreachable"
	CodeLocalResources   Code = "local_resources" // this machine ran out of descriptors, ports or buffers
	CodeConnectionLost   Code = "connection_lost"
	CodeTLS              Code = "tls_failure"
	CodeTimeout          Code = "timeout"
	CodeTooManyRedirects Code = "too_many_redirects"
	CodeBadRedirect      Code = "bad_redirect"
	CodeBadResponse      Code = "bad_response"
	CodeBadEncoding      Code = "bad_encoding"
	CodeTooLarge         Code = "too_large" // from HTTPClient only; Do returns a prefix instead
	CodeCanceled         Code = "canceled"
)

// Error is a fetch that got no usable answer.
type Error struct {
	Code Code
	Err  error
}

func (e *Error) Error() string { return string(e.Code) + ": " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// CodeOf returns the code in err, or "" if it has none.
func CodeOf(err error) Code {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Code
	}
	return ""
}

func classify(ctx context.Context, err error) *Error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return &Error{CodeCanceled, ctx.Err()}
	}
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure
	}
	_, certificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, network := errors.AsType[*net.OpError](err)
	switch {
	case isTimeout(err):
		return &Error{CodeTimeout, err}
	case certificate, strings.Contains(err.Error(), "tls: "): // most of crypto/tls's errors have no type
		return &Error{CodeTLS, err}
	case network, errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), strings.Contains(err.Error(), "closed idle connection"):
		return &Error{CodeConnectionLost, err}
	}
	return &Error{CodeBadResponse, err}
}

func connectCode(err error) Code {
	const windowsRefused = 10061
	errno, _ := errors.AsType[syscall.Errno](err)
	switch {
	case isTimeout(err):
		return CodeTimeout
	case errno == syscall.ECONNREFUSED, errno == windowsRefused:
		return CodeRefused
	case errno == syscall.ECONNRESET:
		return CodeConnectionLost
	case errno == syscall.EMFILE, errno == syscall.ENFILE, errno == syscall.EADDRNOTAVAIL, errno == syscall.ENOBUFS:
		return CodeLocalResources
	}
	return CodeUnreachable
}

func isTimeout(err error) bool {
	failure, ok := errors.AsType[net.Error](err)
	return ok && failure.Timeout() || errors.Is(err, context.DeadlineExceeded)
}
