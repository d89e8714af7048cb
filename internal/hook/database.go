package hook

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite" // registers the driver
)

type dialect int

const (
	postgres dialect = iota + 1
	mySQL
	sqlite
)

// poolKey keeps oracles off the connections on which other hooks changed settings.
type poolKey struct {
	dsn      string
	readOnly bool
}

const maxConnections = 16

func dialectOf(dsn string) dialect {
	scheme, _, _ := strings.Cut(strings.ToLower(dsn), ":")
	switch scheme {
	case "postgres", "postgresql":
		return postgres
	case "mysql", "mariadb":
		return mySQL
	case "sqlite", "sqlite3", "file":
		return sqlite
	}
	return 0
}

// database returns a handle, and what to call when done with it.
func (c call) database(template string, readOnly bool) (db *sql.DB, kind dialect, release func(), err error) {
	expand := c.scope.URL
	if dialectOf(template) == sqlite {
		expand = c.scope.Text
	}
	dsn, err := expand(template)
	if err != nil {
		return nil, 0, nil, err
	}
	dsn = strings.TrimSpace(dsn)
	kind = dialectOf(dsn)
	// A reset may replace a SQLite file, and a trial's own database is never needed again.
	if kind == sqlite || strings.Contains(template, "${trial}") {
		db, err = c.open(kind, dsn, readOnly)
		return db, kind, func() { _ = db.Close() }, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	key := poolKey{dsn, readOnly}
	if db = c.pools[key]; db == nil {
		if db, err = c.open(kind, dsn, readOnly); err != nil {
			return nil, 0, nil, err
		}
		db.SetMaxOpenConns(maxConnections)
		db.SetMaxIdleConns(maxConnections)
		db.SetConnMaxIdleTime(time.Minute)
		c.pools[key] = db
	}
	return db, kind, func() {}, nil
}

// open never repeats the DSN in an error: a malformed one hides its password from redaction.
func (c call) open(kind dialect, dsn string, readOnly bool) (*sql.DB, error) {
	if kind == sqlite {
		return openSQLite(dsn, c.deployment.Dir, readOnly)
	}
	if kind == 0 {
		return nil, errors.New("a dsn starts with postgres://, mysql:// or sqlite: and a path")
	}
	address, err := url.Parse(dsn)
	if err != nil || address.Opaque != "" || strings.Contains(address.Path+address.Fragment, "@") {
		return nil, errors.New("the dsn is not a URL such as SCHEME://user:password@host:port/database; percent-encode any @ / ? # or % in its password")
	}
	password, _ := address.User.Password()
	c.scope.Vault().Add(password, address.Query().Get("password"))
	if kind == mySQL {
		return openMySQL(address)
	}
	settings, err := pgx.ParseConfig(address.Scheme + dsn[len(address.Scheme):])
	if err != nil {
		return nil, fmt.Errorf("the dsn is not valid: %w", cmp.Or(errors.Unwrap(err), errors.New("check its parameters")))
	}
	// A cached statement breaks when a reset rebuilds its tables.
	settings.DefaultQueryExecMode = pgx.QueryExecModeExec
	return stdlib.OpenDB(*settings), nil
}

func openMySQL(address *url.URL) (*sql.DB, error) {
	parameters := address.Query()
	socket := parameters.Get("socket")
	parameters.Del("socket")
	settings, err := mysql.ParseDSN("/?" + parameters.Encode())
	if err != nil {
		return nil, fmt.Errorf("the dsn is not valid: %w", err)
	}
	settings.Net, settings.Addr = "tcp", net.JoinHostPort(cmp.Or(address.Hostname(), "localhost"), cmp.Or(address.Port(), "3306"))
	if socket != "" {
		settings.Net, settings.Addr = "unix", socket
	}
	settings.TLS = nil // derived again, for this host
	settings.User, settings.DBName = address.User.Username(), strings.TrimPrefix(address.Path, "/")
	settings.Passwd, _ = address.User.Password()
	settings.MultiStatements, settings.ParseTime, settings.Logger = true, true, &mysql.NopLogger{}
	connector, err := mysql.NewConnector(settings)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(connector), nil
}

func openSQLite(dsn, folder string, readOnly bool) (*sql.DB, error) {
	_, rest, _ := strings.Cut(dsn, ":")
	file, query, _ := strings.Cut(strings.TrimPrefix(rest, "//"), "?")
	if !filepath.IsAbs(file) {
		file = filepath.Join(folder, file)
	}
	file, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(file); err != nil || info.IsDir() {
		return nil, fmt.Errorf("there is no SQLite database at %s", file)
	}
	parameters, err := url.ParseQuery(query)
	if err != nil {
		return nil, fmt.Errorf("the dsn is not valid: %w", err)
	}
	parameters.Set("mode", "rw")
	if readOnly {
		parameters.Set("mode", "ro")
	}
	// The application may be writing at this moment.
	parameters["_pragma"] = slices.Insert(parameters["_pragma"], 0, "busy_timeout(10000)")
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(file), "/"), RawQuery: parameters.Encode()}
	return sql.Open("sqlite", address.String())
}
