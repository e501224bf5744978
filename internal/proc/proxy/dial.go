package proxy

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"

	socks "golang.org/x/net/proxy"

	"glider/internal/rules/hosts"
)

const dialTimeout = 30 * time.Second

// nextHop returns the user's proxy for a destination, or nil.
func (p *Proxy) nextHop(scheme, host string, port int) (*url.URL, error) {
	return p.rules.Next.ProxyFunc()(&url.URL{Scheme: scheme, Host: net.JoinHostPort(host, strconv.Itoa(port))})
}

// dial connects as the user's own tools would: to a web port by way of their proxy, and to any other directly.
func (p *Proxy) dial(ctx context.Context, host string, port int) (net.Conn, error) {
	scheme := map[bool]string{true: "http", false: "https"}[port == 80]
	next, err := p.nextHop(scheme, host, port)
	if err != nil {
		return nil, err
	}
	if next == nil {
		return p.dialDirectly(ctx, host, port)
	}
	connection, err := dialThrough(ctx, next, net.JoinHostPort(host, strconv.Itoa(port)))
	// A database's client follows no proxy variable, and a web proxy takes few ports.
	if err != nil && hosts.At(host, port).Port() != 0 {
		return p.dialDirectly(ctx, host, port)
	}
	return connection, err
}

func (p *Proxy) dialDirectly(ctx context.Context, host string, port int) (net.Conn, error) {
	dialer := net.Dialer{Timeout: dialTimeout}
	if !hosts.AnyCovers(p.rules.Chosen, hosts.At(host, port)) {
		dialer.Control = refusePrivate
	}
	return dialer.DialContext(ctx, "tcp", net.JoinHostPort(host, strconv.Itoa(port)))
}

// refusePrivate sees the address that is about to be dialled, so no second lookup can give another.
func refusePrivate(_, address string, _ syscall.RawConn) error {
	resolved, err := netip.ParseAddrPort(address)
	if ip := resolved.Addr().Unmap(); err != nil || !ip.IsGlobalUnicast() || ip.IsPrivate() {
		return errRefused
	}
	return nil
}

func dialThrough(ctx context.Context, next *url.URL, address string) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: dialTimeout}
	if strings.HasPrefix(next.Scheme, "socks") {
		through, err := socks.FromURL(next, dialer)
		if err != nil {
			return nil, err
		}
		return through.Dial("tcp", address)
	}
	dial := dialer.DialContext
	if next.Scheme == "https" {
		dial = (&tls.Dialer{NetDialer: dialer}).DialContext
	}
	connection, err := dial(ctx, "tcp", net.JoinHostPort(next.Hostname(), strconv.Itoa(portOf(next))))
	if err != nil {
		return nil, err
	}
	reader := bufio.NewReader(connection)
	if err := askForTunnel(connection, reader, next, address); err != nil {
		_ = connection.Close()
		return nil, err
	}
	return bufferedConn{connection, reader}, nil
}

func portOf(next *url.URL) int {
	if port, err := strconv.Atoi(next.Port()); err == nil {
		return port
	}
	return map[string]int{"http": 80, "https": 443, "socks5": 1080, "socks5h": 1080}[next.Scheme]
}

func askForTunnel(connection net.Conn, reader *bufio.Reader, next *url.URL, address string) error {
	request := &http.Request{
		Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{},
	}
	if next.User != nil {
		password, _ := next.User.Password()
		login := base64.StdEncoding.EncodeToString([]byte(next.User.Username() + ":" + password))
		request.Header.Set("Proxy-Authorization", "Basic "+login)
	}
	_ = connection.SetDeadline(time.Now().Add(dialTimeout)) // only a closed connection fails, and then so does the write
	if err := request.Write(connection); err != nil {
		return err
	}
	response, err := http.ReadResponse(reader, request) //nolint:bodyclose // its body is the tunnel
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the proxy at %s answered %s", next.Host, response.Status)
	}
	return connection.SetDeadline(time.Time{})
}

// bufferedConn keeps what was read past the end of a proxy's answer.
type bufferedConn struct {
	net.Conn

	reader *bufio.Reader
}

func (c bufferedConn) Read(buffer []byte) (int, error) { return c.reader.Read(buffer) }

// NextPorts returns the ports of the user's proxies. A command that reached one could reach any host.
func (r Rules) NextPorts() (ports []int) {
	r.Next.NoProxy = ""
	for _, scheme := range []string{"http", "https"} {
		if next, _ := r.Next.ProxyFunc()(&url.URL{Scheme: scheme, Host: "example.com"}); next != nil {
			ports = append(ports, portOf(next))
		}
	}
	return ports
}
