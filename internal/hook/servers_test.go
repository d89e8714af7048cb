//go:build real && unix

package hook

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/journeyproof/journeyproof/internal/daemon"
)

const awkwardPassword = "p@ss/w:rd #1"

func (r sqlRig) ready() error {
	if got := r.exec("select 1"); got != "done" {
		return errors.New(got)
	}
	return nil
}

func TestPostgreSQL(t *testing.T) {
	t.Setenv("DB_PASSWORD", awkwardPassword)
	const debian = "/usr/lib/postgresql/*/bin"
	home, port := daemon.New(t), daemon.FreePort(t)
	home.Run(daemon.Program(t, "initdb", debian), "--pgdata=data", "--username=app", "--auth=scram-sha-256",
		"--pwfile="+home.WriteFile("password", awkwardPassword), "--encoding=UTF8", "--no-locale", "--no-sync")
	r := sqlRig{newRig(t, nil), "postgres://app:${secret:DB_PASSWORD}@127.0.0.1:" + port + "/postgres"}
	home.Start(r.ready, daemon.Program(t, "postgres", debian), "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", home.Dir, "-F")
	defer r.Close() // the server waits for its clients

	checkDatabase(t, r)
	expect(t, r.rows(`select 12345678901234567890.10 as a, 'NaN'::numeric as b, 0.1::real as c, true as d, '{"n": 1.10}'::jsonb as e,
		'2027-01-31 10:00+02'::timestamptz as f, 'ab'::bytea as g, array[1, 2] as h, '00000000-0000-0000-0000-000000000001'::uuid as i, '{"k": 1}'::jsonb ? 'k' as j, $$;'$$ as k, ${one}::int as l`),
		`[{"a":12345678901234567890.10,"b":"NaN","c":0.1,"d":true,"e":{"n":1.10},"f":"2027-01-31T08:00:00Z","g":"\\x6162","h":"{1,2}","i":"00000000-0000-0000-0000-000000000001","j":true,"k":";'","l":1}]`)
	expect(t, r.exec("create function wipe() returns int language sql as $f$ delete from orders; select 1 $f$"), "done")
	expect(t, r.rows("select wipe()"), "error: read-only transaction")
	expect(t, r.read(r.hook("select pg_sleep(60)")+", timeout: 100ms"), "error: not done after")

	expect(t, r.exec("select pg_terminate_backend(pid, 30000) from pg_stat_activity where usename = 'app' and backend_type = 'client backend' and pid <> pg_backend_pid()"), "done")
	expect(t, r.rows("select * from orders"), `[{"sku":"k"}]`)
}

func TestMariaDB(t *testing.T) {
	t.Setenv("DB_PASSWORD", awkwardPassword)
	home, port := daemon.New(t), daemon.FreePort(t)
	data := "--datadir=" + filepath.Join(home.Dir, "data")
	home.Run(daemon.Program(t, "mariadb-install-db"), "--no-defaults", data, "--skip-test-db", "--innodb-log-file-size=4M")
	setup := home.WriteFile("setup.sql", "create database shop character set utf8mb4;\ncreate user app@'127.0.0.1' identified by '"+awkwardPassword+"';\ngrant all on *.* to app@'127.0.0.1';\n")
	r := sqlRig{newRig(t, nil), "mysql://app:${secret:DB_PASSWORD}@127.0.0.1:" + port + "/shop"}
	home.Start(r.ready, daemon.Program(t, "mariadbd", "/usr/sbin"), "--no-defaults", data, "--bind-address=127.0.0.1", "--port="+port,
		"--socket="+filepath.Join(home.Dir, "socket"), "--skip-name-resolve", "--innodb-log-file-size=4M", "--init-file="+setup)

	checkDatabase(t, r)
	expect(t, r.exec(`create table kinds (a decimal(30, 2), b bigint unsigned, c float, d datetime, e binary(2), f text, g int);
		insert into kinds values (12345678901234567890.10, 18446744073709551615, 0.1, '2027-01-31 10:00', x'00ff', "it\'s ${trial}", ${one})`), "done")
	for _, condition := range []string{"1", "${one}"} { // text and binary protocols
		expect(t, r.rows("select * from kinds where g = "+condition),
			`[{"a":12345678901234567890.10,"b":18446744073709551615,"c":0.1,"d":"2027-01-31T10:00:00Z","e":"\\x00ff","f":"it's t1","g":1}]`)
	}
	expect(t, r.exec("create function wipe() returns int begin delete from orders; return 1; end"), "done")
	expect(t, r.rows("select wipe()"), "error: READ ONLY")
	expect(t, r.rows("select 1 /*! into @x */"), "error: read-only")
	expect(t, r.read(r.hook("select sleep(3)")+", timeout: 100ms"), "error: not done after")
	expect(t, r.rows("select * from orders"), `[{"sku":"k"}]`)
}
