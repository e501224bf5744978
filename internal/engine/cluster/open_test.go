package cluster

import (
	"context"
	"crypto/tls"
	"strings"
	"testing"
	"time"

	natsd "github.com/nats-io/nats-server/v2/server"

	"glider/internal/lib/fault"
	"glider/internal/testkit/testcert"
)

func TestOnlyLoopbackIsThisMachine(t *testing.T) {
	for address, want := range map[string]bool{
		"127.0.0.1:4222": true, "127.8.0.1:1": true, "[::1]:4222": true, "[::ffff:127.0.0.1]:4222": true,
		"192.0.2.7:4222": false, "[2001:db8::1]:4222": false, "0.0.0.0:4222": false, "localhost:4222": false, "": false,
	} {
		if isOnThisMachine(address) != want {
			t.Errorf("%q: want %t", address, want)
		}
	}
}

// farServer starts a server on loopback, which the test takes for another machine's.
func farServer(t *testing.T, options *natsd.Options) *natsd.Server {
	t.Helper()
	before := isOnThisMachine
	isOnThisMachine = func(string) bool { return false }
	t.Cleanup(func() { isOnThisMachine = before })
	options.Host, options.JetStream, options.StoreDir, options.NoSigs = "127.0.0.1", true, t.TempDir(), true
	if options.Port == 0 {
		options.Port = natsd.RANDOM_PORT
	}
	s, err := natsd.NewServer(options)
	if err != nil {
		t.Fatal(err)
	}
	s.Start()
	t.Cleanup(s.Shutdown)
	if !s.ReadyForConnections(time.Minute) {
		t.Fatal("the server did not start")
	}
	return s
}

func isRefusedAsOpen(err error) bool {
	return fault.CodeOf(err) == fault.Usage && strings.Contains(fault.NextStep(err), "--"+AcceptOpenFlag)
}

func TestAnOpenServerElsewhereIsRefused(t *testing.T) {
	cert, key := testcert.SelfSigned(t)
	secure := func(verify bool) *tls.Config {
		config, err := natsd.GenTLSConfig(&natsd.TLSConfigOpts{CertFile: cert, KeyFile: key, CaFile: cert, Verify: verify})
		if err != nil {
			t.Fatal(err)
		}
		return config
	}
	login, certified := Access{User: "me", Password: "mine"}, Access{CA: cert, Cert: cert, Key: key}
	for name, c := range map[string]struct {
		server    *natsd.Options
		access    Access
		isRefused bool
	}{
		"open":                       {&natsd.Options{}, Access{}, true},
		"open and accepted":          {&natsd.Options{}, Access{AcceptsOpen: true}, false},
		"a password that it ignores": {&natsd.Options{}, login, true},
		"a password":                 {&natsd.Options{Username: "me", Password: "mine"}, login, false},
		"a user that needs no login": {
			&natsd.Options{Users: []*natsd.User{{Username: "me", Password: "mine"}}, NoAuthUser: "me"}, login, true,
		},
		"a certificate that it ignores": {&natsd.Options{TLSConfig: secure(false), TLSTimeout: 30}, certified, true},
		"a certificate":                 {&natsd.Options{TLSConfig: secure(true), TLSTimeout: 30}, certified, false},
	} {
		t.Run(name, func(t *testing.T) {
			s := farServer(t, c.server)
			c.access.URL = s.ClientURL()
			b, err := connect(t.Context(), c.access, func(string) {})
			if err == nil {
				b.close()
			}
			if c.isRefused && !isRefusedAsOpen(err) || !c.isRefused && err != nil {
				t.Errorf("got %v", err)
			}
			if _, err := Status(t.Context(), c.access); err != nil {
				t.Errorf("status: %v", err)
			}
		})
	}
}

func TestAServerThatComesBackOpenIsRefused(t *testing.T) {
	options := &natsd.Options{Username: "me", Password: "mine"}
	guarded := farServer(t, options)
	b, err := connect(t.Context(), Access{URL: guarded.ClientURL(), User: "me", Password: "mine"}, func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	defer b.close()
	guarded.Shutdown()
	guarded.WaitForShutdown()
	farServer(t, &natsd.Options{Port: options.Port})

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if err := b.sessions(ctx, func(string) {}, func(context.Context) error { return nil }); !isRefusedAsOpen(err) {
		t.Errorf("got %v", err)
	}
}
