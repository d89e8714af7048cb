// Package diag holds the one error type for mistakes in users' input, and makes
// text from users and sites safe to show.
package diag

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Pos is a place in a user's file. Line is 0 when the whole file is meant.
type Pos struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

func (p Pos) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Error says where input is wrong, why, and what to do about it.
type Error struct {
	Pos
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
}

// At returns an error at pos, which may be empty for command-line mistakes.
func At(pos Pos, format string, args ...any) *Error {
	return &Error{Pos: pos, Message: fmt.Sprintf(format, args...)}
}

// New returns an error that belongs to no file.
func New(format string, args ...any) *Error { return At(Pos{}, format, args...) }

// WithHint adds the fix and returns e.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string {
	text := e.Message
	if e.File != "" {
		text = e.String() + ": " + text
	}
	if e.Hint != "" {
		text += "\nhint: " + e.Hint
	}
	return text
}

// List gathers errors, so that users fix them all in one pass.
type List []*Error

func (l List) Error() string {
	lines := make([]string, len(l))
	for i, e := range l {
		lines[i] = e.Error()
	}
	return strings.Join(lines, "\n")
}

// Err returns nil for an empty list.
func (l List) Err() error {
	if len(l) == 0 {
		return nil
	}
	return l
}

// All returns the diagnostics in err, or nil if err is not about users' input.
func All(err error) List {
	if list, ok := errors.AsType[List](err); ok {
		return list
	}
	if one, ok := errors.AsType[*Error](err); ok {
		return List{one}
	}
	return nil
}

// Placed returns err as diagnostics, and gives pos to those that have no position of their own.
func Placed(pos Pos, err error) List {
	if err == nil {
		return nil
	}
	problems := slices.Clone(All(err))
	if problems == nil {
		return List{At(pos, "%v", err)}
	}
	for i, problem := range problems {
		problems[i] = &Error{Pos: cmp.Or(problem.Pos, pos), Message: problem.Message, Hint: problem.Hint}
	}
	return problems
}
