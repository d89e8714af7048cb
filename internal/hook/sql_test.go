package hook

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/journeyproof/journeyproof/internal/secret"
	"github.com/journeyproof/journeyproof/internal/vars"
)

type sqlRig struct {
	*rig
	dsn string
}

func (r sqlRig) hook(query string) string {
	return fmt.Sprintf("sql: {dsn: %q, query: %q}", r.dsn, query)
}
func (r sqlRig) rows(query string) string { return r.read(r.hook(query)) }
func (r sqlRig) exec(query string) string { return r.reset("{" + r.hook(query) + "}") }

// checkDatabase holds every database to the same behaviour.
func checkDatabase(t *testing.T, r sqlRig) {
	r.scope.Set("odd", `x'); drop table orders; -- \ é`)
	r.scope.Set("id", "9007199254740993")
	r.scope.Set("one", "1")
	expect(t, r.exec("create table orders (id bigint primary key, note varchar(99), due date); insert into orders values (9007199254740992, 'a;b', '2027-01-31');"), "done")
	expect(t, r.exec("-- it's for ${trial}; really\nbegin; insert into orders (id, note) values (${id}, ${odd}); /* ; */ insert into orders (id, note) values (${one}, 'it''s ${trial}?'); commit"), "done")
	const all = `[{"id":1,"note":"it's t1?","due":null} {"id":9007199254740992,"note":"a;b","due":"2027-01-31"} {"id":9007199254740993,"note":"x'); drop table orders; -- \\ é","due":null}]`
	for query, want := range map[string]string{
		"select * from orders order by id;":                           all,
		"select id from orders where id = ${id}":                      `[{"id":9007199254740993}]`,
		"select id from orders where note like '%${trial}%'":          `[{"id":1}]`,
		"select count(*) as n from orders having count(*) > ${one}":   `[{"n":3}]`,
		"select id from orders order by id limit ${one}":              `[{"id":1}]`,
		"select id from orders where note = ${one}":                   "[]",
		"select id, note as id from orders":                           "error: two columns",
		"select * from orders_${trial}":                               "error: never in a name",
		"select nothing_here from orders":                             "error: nothing_here",
		"delete from orders":                                          "error: read-only",
		"commit; delete from orders":                                  "error: read-only",
		"select 1; delete from orders":                                "error: read-only",
		"select * into copied from orders":                            "error: read-only",
		"with x as (select 1) delete from orders returning id":        "error: oracle",
		"with x as (delete from orders returning id) select * from x": "error: oracle",
	} {
		expect(t, r.rows(query), want)
	}
	expect(t, r.exec("begin; delete from orders"), "error: never commits")
	expect(t, r.exec("begin; delete from orders; select nothing_here; commit"), "error: nothing_here")
	var trials sync.WaitGroup
	for range 2 * maxConnections {
		trials.Go(func() { expect(t, r.rows("select * from orders order by id"), all) })
	}
	trials.Wait()

	expect(t, r.reset("{"+r.hook("delete from orders where id = 1; insert into orders (id) values (7) returning id")+", capture: {new: '$[0].id'}}"), "done")
	expect(t, r.rows("select id from orders where id <= ${new}"), `[{"id":7}]`)
	expect(t, r.build("{"+r.hook("select min(id) from orders")+"}"), "7")
	expect(t, r.exec("drop table orders; create table orders (sku char(1)); insert into orders values ('k')"), "done")
	expect(t, r.rows("select * from orders"), `[{"sku":"k"}]`)
}

func newSQLite(t testing.TB) (sqlRig, string) {
	r := sqlRig{newRig(t, nil), "sqlite:my #1 app.db"}
	file := filepath.Join(r.dir, "my #1 app.db")
	expect(t, outcome("done", os.WriteFile(file, nil, 0o600)), "done")
	return r, file
}

func TestSQLite(t *testing.T) {
	r, file := newSQLite(t)
	checkDatabase(t, r)
	expect(t, r.rows("select 0.1 as a, x'00ff' as b, 9e999 as c"), `[{"a":0.1,"b":"\\x00ff","c":"+Inf"}]`)
	expect(t, r.exec("create trigger t after insert on orders begin delete from orders; delete from orders; end;"), "done")

	expect(t, outcome("done", os.Remove(file)), "done")
	expect(t, r.rows("select 1"), "error: there is no SQLite database")
	expect(t, r.exec("create table t (a)"), "error: there is no SQLite database")
	if _, err := os.Stat(file); err == nil {
		t.Error("the file was created")
	}
}

func TestBadDSNsKeepTheirPasswords(t *testing.T) {
	address := freeAddress()
	for _, dsn := range []string{
		"postgres://u:pw1/x@ADDRESS/db", "postgres://u:pw1%zz@ADDRESS/db", "postgres://u:pw1@ADDRESS/db?sslmode=odd", "postgres://u:pw1@ADDRESS/db",
		"mysql://u:pw1@ADDRESS/db", "mysql://u:pw1@tcp(ADDRESS)/db", "u:pw1@tcp(ADDRESS)/db", "mysql://u:pw1@ADDRESS/db?tls=odd",
	} {
		got := sqlRig{newRig(t, nil), strings.Replace(dsn, "ADDRESS", address, 1)}.rows("select 1")
		if !strings.HasPrefix(got, "error: ") || strings.Contains(got, "pw1") {
			t.Errorf("%s: %s", dsn, got)
		}
	}
}

func FuzzScript(f *testing.F) {
	f.Add(`select ${trial}, 'a''${trial}\'', $t$;$t$, E'\'', "b", [c] /* /* */ -- d` + "\n; # e")
	f.Fuzz(func(t *testing.T, query string) {
		const value = "the;value'"
		for _, kind := range []dialect{postgres, mySQL, sqlite} {
			parsed, err := parseScript(kind, query, vars.NewScope(secret.New(), value))
			if err != nil || strings.Contains(query, "value") {
				continue
			}
			_ = parsed.check(toRead)
			for _, s := range parsed.statements {
				if strings.Contains(s.text, value) || strings.Contains(s.text, hole) {
					t.Errorf("%q became %q", query, s.text)
				}
			}
		}
	})
}

func BenchmarkSQLiteOracle(b *testing.B) {
	r, _ := newSQLite(b)
	expect(b, r.exec("create table orders as with recursive n(id) as (select 1 union all select id + 1 from n where id < 100000) select id, 'alice' as owner, 40.5 as total from n"), "done")
	for _, count := range []string{"3", "100000"} {
		deployment := r.deployment("oracles: {o: {" + r.hook("select * from orders limit "+count) + "}}")
		b.Run(count, func(b *testing.B) {
			for b.Loop() {
				must(r.Read(r.ctx, deployment, r.scope, "o"))
			}
		})
	}
}
