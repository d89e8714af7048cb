package hook

import (
	"bytes"
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/vars"
)

// runSQL returns the last statement's rows as a JSON list of objects.
func (c call) runSQL(ctx context.Context, hook *config.SQL, why purpose) (answer []byte, err error) {
	db, kind, release, err := c.database(hook.DSN, why == toRead)
	if err != nil {
		return nil, err
	}
	defer release()
	script, err := parseScript(kind, hook.Query, c.scope)
	if err != nil {
		return nil, err
	}
	if err := script.check(why); err != nil {
		return nil, err
	}
	conn, err := connect(ctx, db, kind, why)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			discard(conn) // it may be in the middle of a transaction
		}
		_ = conn.Close()
	}()
	if why == toChange && !slices.ContainsFunc(script.statements, func(s statement) bool { return len(s.arguments) > 0 }) {
		// In one piece, so that the bodies of triggers and procedures stay whole.
		_, err = conn.ExecContext(ctx, script.text)
		return nil, err
	}
	for i, s := range script.statements {
		if why != toChange && i == len(script.statements)-1 {
			answer, err = c.query(ctx, conn, s)
		} else {
			_, err = conn.ExecContext(ctx, s.text, s.arguments...)
		}
		if err != nil {
			return nil, err
		}
	}
	if why == toRead && kind != sqlite {
		_, err = conn.ExecContext(ctx, "rollback")
	}
	return answer, err
}

// connect returns a live connection, in a read-only transaction for an oracle.
// Pooled ones die when a reset restarts or recreates the database; nothing of
// the hook has run yet, so it is safe to take another.
func connect(ctx context.Context, db *sql.DB, kind dialect, why purpose) (conn *sql.Conn, err error) {
	opening := "select 1"
	if why == toRead {
		opening = "start transaction read only"
	}
	for range maxConnections + 1 {
		// A SQLite file is itself opened read-only.
		if conn, err = db.Conn(ctx); err != nil || kind == sqlite {
			return conn, err
		}
		if _, err = conn.ExecContext(ctx, opening); err == nil {
			return conn, nil
		}
		discard(conn)
	}
	return nil, err
}

func discard(conn *sql.Conn) { _ = conn.Raw(func(any) error { return driver.ErrBadConn }) }

func (c call) query(ctx context.Context, conn *sql.Conn, s statement) ([]byte, error) {
	rows, err := conn.QueryContext(ctx, s.text, s.arguments...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return nil, err
	}
	keys, types := make([]string, len(columns)), make([]string, len(columns))
	cells, targets := make([]any, len(columns)), make([]any, len(columns))
	for i, column := range columns {
		key := string(appendText(nil, column.Name())) + ":"
		if slices.Contains(keys, key) {
			return nil, fmt.Errorf("two columns are called %q; rename one with AS", column.Name())
		}
		keys[i], types[i], targets[i] = key, strings.ToUpper(column.DatabaseTypeName()), &cells[i]
	}
	out := []byte{'['}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		if len(out) > 1 {
			out = append(out, ',')
		}
		out = append(out, '{')
		for i, cell := range cells {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendCell(append(out, keys[i]...), cell, types[i])
		}
		if out = append(out, '}'); len(out) > c.limit {
			return nil, errTooLarge
		}
	}
	return append(out, ']'), errors.Join(rows.Err(), rows.Close())
}

func appendCell(out []byte, cell any, columnType string) []byte {
	var text string
	switch value := cell.(type) {
	case int64:
		return strconv.AppendInt(out, value, 10)
	case time.Time:
		if columnType == "DATE" && value.Equal(value.Truncate(24*time.Hour)) {
			return appendText(out, value.Format(time.DateOnly))
		}
		return appendText(out, value.UTC().Format(time.RFC3339Nano))
	case []byte:
		if columnType == "BYTEA" || columnType == "BIT" || bytes.IndexByte(value, 0) >= 0 {
			return appendHex(out, value)
		}
		text = string(value)
	case string:
		text = value
	default:
		if wide, ok := cell.(float64); ok && columnType == "FLOAT4" {
			cell = float32(wide) // or 0.1 would read 0.10000000149011612
		}
		encoded, err := json.Marshal(cell)
		if err != nil { // NaN or an infinity
			return appendText(out, fmt.Sprint(cell))
		}
		return append(out, encoded...)
	}
	if !utf8.ValidString(text) {
		return appendHex(out, []byte(text))
	}
	// Drivers hand over as text the numbers that a float would round.
	numeric := columnType == "NUMERIC" || columnType == "DECIMAL" || columnType == "UNSIGNED BIGINT"
	if (numeric && vars.IsNumber(text)) || (strings.HasPrefix(columnType, "JSON") && json.Valid([]byte(text))) {
		return append(out, text...)
	}
	return appendText(out, text)
}

func appendHex(out, data []byte) []byte {
	return append(hex.AppendEncode(append(out, `"\\x`...), data), '"')
}

func appendText(out []byte, text string) []byte {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }) {
		return append(append(append(out, '"'), text...), '"')
	}
	quoted, _ := json.Marshal(text) // a string always encodes
	return append(out, quoted...)
}
