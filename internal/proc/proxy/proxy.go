// Package proxy is a sandboxed command's only way out: it passes on connections to the places that are open to it.
// It does not look inside TLS.
package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"

	"glider/internal/rules/hosts"
)

// Rules say where a command may connect, and by which way.
type Rules struct {
	// Chosen are the places that the user's settings name.
	Chosen []hosts.Destination
	// Public are those that Glider names. One that resolves to a private address is refused.
	Public []hosts.Destination
	// Any is for a private task with the whole network: every other host counts as Public.
	Any bool
	// Private refuses the well-known hosts of models, whatever opens them.
	Private bool
	// Next is the user's own proxy settings.
	Next httpproxy.Config
}

// Opens reports whether a command may connect to a destination.
func (r Rules) Opens(wanted hosts.Destination) bool {
	if r.Private && wanted.ServesModels() {
		return false
	}
	return r.Any || hosts.AnyCovers(r.Chosen, wanted) || hosts.AnyCovers(r.Public, wanted)
}

// Proxy serves one command.
type Proxy struct {
	rules Rules

	mutex   sync.Mutex
	refused []hosts.Destination
}

// New returns a proxy that has refused nothing yet.
func New(rules Rules) *Proxy { return &Proxy{rules: rules} }

// mostRefusals is how many are remembered.
const mostRefusals = 20

var errRefused = errors.New("refused")

// Refused returns the destinations that were asked for and are not open.
func (p *Proxy) Refused() []hosts.Destination {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Clone(p.refused)
}

// Serve answers CONNECT and plain HTTP requests until the listener is closed.
func (p *Proxy) Serve(listener net.Listener) {
	server := http.Server{Handler: p, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	_ = server.Serve(listener) // it only ends with an error
}

// Forward joins each connection to one destination, until the listener is closed.
func (p *Proxy) Forward(listener net.Listener, host string, port int) {
	Join(listener, func() (net.Conn, error) { return p.dial(context.Background(), host, port) })
}

// Join joins each connection to one that dial makes, until the listener is closed.
func Join(listener net.Listener, dial func() (net.Conn, error)) {
	for {
		inside, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer inside.Close()
			if outside, err := dial(); err == nil {
				join(inside, inside, outside)
			}
		}()
	}
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	host := request.URL.Hostname()
	port, err := strconv.Atoi(request.URL.Port())
	if err != nil {
		port = map[string]int{"http": 80, "https": 443}[request.URL.Scheme]
	}
	wanted, err := hosts.Parse(net.JoinHostPort(host, strconv.Itoa(port)))
	switch {
	case err != nil:
		http.Error(w, "this is the proxy of Glider's sandbox, and the request names no host", http.StatusBadRequest)
	case !p.rules.Opens(wanted):
		p.fail(w, wanted, errRefused)
	case request.Method == http.MethodConnect:
		p.tunnel(w, request, wanted, port)
	default:
		p.relay(w, request, wanted, port)
	}
}

func (p *Proxy) fail(w http.ResponseWriter, wanted hosts.Destination, err error) {
	if !errors.Is(err, errRefused) {
		http.Error(w, fmt.Sprintf("%s could not be reached: %v", wanted, err), http.StatusBadGateway)
		return
	}
	p.mutex.Lock()
	if len(p.refused) < mostRefusals && !slices.Contains(p.refused, wanted) {
		p.refused = append(p.refused, wanted)
	}
	p.mutex.Unlock()
	http.Error(w, fmt.Sprintf("Glider's sandbox does not let this task reach %s; only its user can open that", wanted),
		http.StatusForbidden)
}

func (p *Proxy) tunnel(w http.ResponseWriter, request *http.Request, wanted hosts.Destination, port int) {
	outside, err := p.dial(request.Context(), request.URL.Hostname(), port)
	if err != nil {
		p.fail(w, wanted, err)
		return
	}
	defer outside.Close()
	inside, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer inside.Close()
	if _, err := io.WriteString(inside, "HTTP/1.1 200 OK\r\n\r\n"); err == nil {
		join(inside, buffered, outside)
	}
}

func (p *Proxy) relay(w http.ResponseWriter, request *http.Request, wanted hosts.Destination, port int) {
	next, err := p.nextHop(request.URL.Scheme, request.URL.Hostname(), port)
	if err != nil {
		p.fail(w, wanted, err)
		return
	}
	transport := &http.Transport{Proxy: http.ProxyURL(next), DisableKeepAlives: true, DisableCompression: true}
	if next == nil {
		transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
			return p.dialDirectly(ctx, request.URL.Hostname(), port)
		}
	}
	(&httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		Transport: transport, FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { p.fail(w, wanted, err) },
	}).ServeHTTP(w, request)
}

// join copies both ways until both have ended, and closes the outside. sent is what the inside sends.
func join(inside net.Conn, sent io.Reader, outside net.Conn) {
	defer outside.Close()
	var both sync.WaitGroup
	both.Go(func() { pass(outside, sent) })
	both.Go(func() { pass(inside, outside) })
	both.Wait()
}

func pass(to net.Conn, from io.Reader) {
	_, err := io.Copy(to, from)
	if half, ok := to.(interface{ CloseWrite() error }); ok && err == nil {
		_ = half.CloseWrite()
		return
	}
	_ = to.Close()
}
