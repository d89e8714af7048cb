package fetch

import (
	"context"
	"fmt"
	"net/netip"
	"runtime"
	"testing"
)

func TestDeadHostsAreForgotten(t *testing.T) {
	client := New(Options{Resolve: func(context.Context, string) ([]netip.Addr, error) { return nil, nil }})
	defer client.Close()
	held := func() int {
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		return int(memory.HeapAlloc >> 10)
	}
	before := held()
	for i := range 20_000 {
		if _, err := client.Do(t.Context(), Request{URL: fmt.Sprintf("http://host%d.invalid/", i)}); CodeOf(err) != CodeDNSNotFound {
			t.Fatal(err)
		}
	}
	if grown := held() - before; grown > 3000 {
		t.Errorf("the client holds %d KB more", grown)
	}
}
