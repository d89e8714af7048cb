package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"code.dny.dev/ssrf"
	"golang.org/x/net/idna"
)

const (
	maxDialled = 4                      // addresses tried for one connection
	dialDelay  = 250 * time.Millisecond // head start of each address over the next (RFC 8305)
)

// guard resolves a name once and dials the very addresses that it checked.
type guard struct {
	public  *ssrf.Guardian
	allowed []netip.Prefix
	sites   map[string]bool
	timeout time.Duration
	resolve func(context.Context, string) ([]netip.Addr, error)
	dial    func(context.Context, netip.AddrPort) (net.Conn, error)
}

func newGuard(options Options) *guard {
	g := &guard{
		public: ssrf.New(), allowed: options.AllowPrivate, sites: map[string]bool{},
		timeout: options.Timeout, resolve: options.Resolve, dial: options.Dial,
	}
	if g.resolve == nil {
		g.resolve = func(ctx context.Context, host string) ([]netip.Addr, error) {
			return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
		}
	}
	if g.dial == nil {
		g.dial = func(ctx context.Context, address netip.AddrPort) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "tcp", address.String())
		}
	}
	for _, site := range options.Sites {
		target, err := parseURL(nil, site)
		if err != nil {
			continue // admits nothing; fetching it reports the mistake
		}
		g.sites[endpoint(target)] = true
		if host, port, _ := net.SplitHostPort(endpoint(target)); port == "80" || port == "443" {
			g.sites[net.JoinHostPort(host, "80")] = true
			g.sites[net.JoinHostPort(host, "443")] = true
		}
	}
	return g
}

// endpoint is the host:port that a URL leads to, in one spelling.
func endpoint(target *url.URL) string {
	host, port := target.Hostname(), "443"
	if target.Scheme == "http" {
		port = "80"
	}
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii
	}
	return net.JoinHostPort(strings.ToLower(host), cmp.Or(target.Port(), port))
}

func (g *guard) admits(address netip.Addr) bool {
	if slices.ContainsFunc(g.allowed, func(p netip.Prefix) bool { return p.Contains(address) }) {
		return true
	}
	if ssrf.IPv6NAT64Prefix.Contains(address) { // an IPv6-only network's way to an IPv4 address
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	return address.IsValid() && g.public.SafeAddr(address) == nil
}

// lookUp returns the addresses that may be dialled, and an error for the first that may not.
func (g *guard) lookUp(ctx context.Context, hostPort string) (admitted []netip.AddrPort, refused, err error) {
	host, portText, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, nil, &Error{CodeInvalidURL, err}
	}
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil {
		return nil, nil, &Error{CodeInvalidURL, fmt.Errorf("%s is not a port", portText)}
	}
	addresses, err := g.addresses(ctx, strings.ToLower(host))
	if err != nil {
		return nil, nil, err
	}
	named := g.sites[strings.ToLower(hostPort)]
	for _, address := range addresses {
		if address = address.Unmap(); named || g.admits(address) {
			admitted = append(admitted, netip.AddrPortFrom(address, uint16(port)))
		} else if refused == nil {
			refused = &Error{CodeBlockedAddress, fmt.Errorf("%s leads to %s, a private or special address", hostPort, address)}
		}
	}
	return admitted, refused, nil
}

func (g *guard) addresses(ctx context.Context, host string) ([]netip.Addr, error) {
	if literal, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{literal}, nil
	}
	addresses, err := g.resolve(ctx, host)
	if failure, ok := errors.AsType[*net.DNSError](err); ok && failure.IsNotFound || err == nil && len(addresses) == 0 {
		return nil, &Error{CodeDNSNotFound, fmt.Errorf("%s has no address", host)}
	}
	if err != nil {
		return nil, &Error{CodeDNSFailure, err}
	}
	return addresses, nil
}

func (g *guard) dialContext(ctx context.Context, _, hostPort string) (net.Conn, error) {
	// The transport lets a dial outlive its request, so it needs a limit of its own.
	ctx, cancel := context.WithTimeout(ctx, g.timeout)
	defer cancel()
	admitted, refused, err := g.lookUp(ctx, hostPort)
	if len(admitted) == 0 {
		return nil, cmp.Or(err, refused)
	}
	conn, err := g.race(ctx, shortlist(admitted))
	if err != nil {
		return nil, &Error{connectCode(err), err}
	}
	return conn, nil
}

// shortlist alternates address families, IPv4 first, so that one broken family does not hide a host.
func shortlist(addresses []netip.AddrPort) []netip.AddrPort {
	var families [2][]netip.AddrPort
	for _, address := range addresses {
		if address.Addr().Is4() {
			families[0] = append(families[0], address)
		} else {
			families[1] = append(families[1], address)
		}
	}
	var list []netip.AddrPort
	for i := range maxDialled {
		for _, family := range families {
			if i < len(family) && len(list) < maxDialled {
				list = append(list, family[i])
			}
		}
	}
	return list
}

// race returns the first connection made, or else the first address's error.
// The caller cancels ctx, which ends the attempts that lost.
func (g *guard) race(ctx context.Context, addresses []netip.AddrPort) (net.Conn, error) {
	if len(addresses) == 1 {
		return g.dial(ctx, addresses[0])
	}
	won, lost := make(chan net.Conn), make(chan struct{}, len(addresses))
	failures := make([]error, len(addresses))
	for started, failed := 0, 0; failed < len(addresses); {
		var headStart <-chan time.Time
		if i := started; i < len(addresses) {
			started, headStart = started+1, time.After(dialDelay)
			go func() {
				conn, err := g.dial(ctx, addresses[i])
				if failures[i] = err; err != nil {
					lost <- struct{}{}
					return
				}
				select {
				case won <- conn:
				case <-ctx.Done():
					conn.Close()
				}
			}()
		}
		select {
		case conn := <-won:
			return conn, nil
		case <-lost:
			failed++
		case <-headStart:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return nil, failures[0]
}
