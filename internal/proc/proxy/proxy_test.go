package proxy

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/http/httpproxy"

	"glider/internal/rules/hosts"
)

func listen(t *testing.T) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func serve(t *testing.T, rules Rules) (*Proxy, *url.URL) {
	t.Helper()
	p, listener := New(rules), listen(t)
	go p.Serve(listener)
	return p, &url.URL{Scheme: "http", Host: listener.Addr().String()}
}

// get returns the body, or else the error.
func get(transport *http.Transport, address string) string {
	defer transport.CloseIdleConnections()
	response, err := (&http.Client{Transport: transport}).Get(address)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

func destinationOf(t *testing.T, address string) hosts.Destination {
	t.Helper()
	destination, err := hosts.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	return destination
}

var echoPath = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "got ", r.RequestURI) })

func TestOnlyWhatIsOpenIsReached(t *testing.T) {
	for name, start := range map[string]func(http.Handler) *httptest.Server{"plain": httptest.NewServer, "tunnel": httptest.NewTLSServer} {
		t.Run(name, func(t *testing.T) {
			chosen, public, shut := start(echoPath), start(echoPath), start(echoPath)
			defer chosen.Close()
			defer public.Close()
			defer shut.Close()
			p, address := serve(t, Rules{
				Chosen: []hosts.Destination{destinationOf(t, chosen.URL)}, Public: []hosts.Destination{destinationOf(t, public.URL)},
			})
			transport := chosen.Client().Transport.(*http.Transport)
			transport.Proxy = http.ProxyURL(address)
			if got := get(transport, chosen.URL+"/@a%2fb?c;d"); got != "got /@a%2fb?c;d" {
				t.Errorf("an open server: %s", got)
			}
			// The second is in Glider's own table, and has a private address.
			for _, server := range []*httptest.Server{shut, public, shut} {
				if got := get(transport, server.URL); !strings.Contains(got, "Forbidden") && !strings.Contains(got, "does not let") {
					t.Errorf("%s: %s", server.URL, got)
				}
			}
			if want := []hosts.Destination{destinationOf(t, shut.URL), destinationOf(t, public.URL)}; !slices.Equal(p.Refused(), want) {
				t.Errorf("it refused %v, want %v", p.Refused(), want)
			}
		})
	}
}

func TestTheUsersProxyIsTheNextHop(t *testing.T) {
	asked := make(chan string, 10)
	company := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked <- r.Method + " " + r.Host + " " + r.Header.Get("Proxy-Authorization")
		if r.Method != http.MethodConnect {
			return
		}
		connection, _, _ := http.NewResponseController(w).Hijack()
		fmt.Fprint(connection, "HTTP/1.1 200 OK\r\n\r\nhello\n")
		_ = connection.Close()
	}))
	defer company.Close()
	next := strings.Replace(company.URL, "://", "://me:pw@", 1)
	rules := Rules{
		Chosen: []hosts.Destination{"packages.test"}, Public: []hosts.Destination{"model.test"},
		Next: httpproxy.Config{HTTPProxy: next, HTTPSProxy: next},
	}
	p, address := serve(t, rules)
	get(&http.Transport{Proxy: http.ProxyURL(address)}, "http://paste.test/")
	get(&http.Transport{Proxy: http.ProxyURL(address)}, "http://packages.test/")
	door := listen(t)
	go p.Forward(door, "model.test", 443)
	connection, err := net.Dial("tcp", door.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer connection.Close()
	greeting, _ := bufio.NewReader(connection).ReadString('\n')
	close(asked)
	var requests []string
	for request := range asked {
		requests = append(requests, request)
	}
	if want := []string{"GET packages.test Basic bWU6cHc=", "CONNECT model.test:443 Basic bWU6cHc="}; !slices.Equal(requests, want) || greeting != "hello\n" {
		t.Errorf("the user's proxy was asked %q, and %q came through", requests, greeting)
	}
	if port := destinationOf(t, company.URL).Port(); !slices.Equal(rules.NextPorts(), []int{port, port}) {
		t.Errorf("its ports are given as %v", rules.NextPorts())
	}
}

func TestAForwardedClientMayStopSendingAndStillListen(t *testing.T) {
	server, door := listen(t), listen(t)
	go func() {
		if connection, err := server.Accept(); err == nil {
			sent, _ := io.ReadAll(connection)
			fmt.Fprintf(connection, "%d bytes", len(sent))
			_ = connection.Close()
		}
	}()
	destination := destinationOf(t, server.Addr().String())
	go New(Rules{Chosen: []hosts.Destination{destination}}).Forward(door, destination.Host(), destination.Port())
	connection, err := net.DialTCP("tcp", nil, door.Addr().(*net.TCPAddr))
	if err != nil {
		t.Fatal(err)
	}
	defer connection.Close()
	fmt.Fprint(connection, "query")
	_ = connection.CloseWrite()
	if answer, _ := io.ReadAll(connection); string(answer) != "5 bytes" {
		t.Errorf("got %q", answer)
	}
}

func TestPrivateAddresses(t *testing.T) {
	for address, isPrivate := range map[string]bool{
		"192.0.2.1:443": false, "[2001:db8::1]:443": false, "10.0.0.1:443": true, "127.0.0.1:443": true,
		"169.254.0.1:80": true, "[::ffff:192.168.0.1]:443": true, "[fd00::1]:443": true, "0.0.0.0:80": true,
	} {
		if (refusePrivate("", address, nil) != nil) != isPrivate {
			t.Errorf("%s: want it refused: %t", address, isPrivate)
		}
	}
}

func TestNothingOpensAHostedModelToAPrivateTask(t *testing.T) {
	rules := Rules{Chosen: []hosts.Destination{"api.anthropic.com"}, Any: true, Private: true}
	if rules.Opens("api.anthropic.com") || rules.Opens("api.openai.com") || !rules.Opens("docs.example.com") {
		t.Error("it has to reach every host but those of models")
	}
}
