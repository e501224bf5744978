// Package cluster runs a queue's tasks on other machines, over NATS JetStream.
//
// The primary offers the tasks that may start on a work queue. A worker that pulls an offer claims a task under a lease
// of its own making, and the primary's task file records that lease: so the file queue alone says whose result counts.
package cluster

import (
	"context"
	"crypto/tls"
	"errors"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"glider/internal/lib/fault"
	"glider/internal/lib/text"
)

// Access says where the NATS server is, and how to log in.
type Access struct {
	// URL may list several servers with commas, and hold a user and password or a token.
	URL                   string
	User, Password, Token string
	// The rest are files.
	Creds, NKey   string
	Cert, Key, CA string
	// AcceptsOpen lets a server on another machine be used although it asks for no credentials.
	AcceptsOpen bool
}

// link is a connection that comes back by itself.
type link struct {
	conn   *nats.Conn
	js     jetstream.JetStream
	access Access
	// where is the URL without its secrets.
	where string

	mutex sync.Mutex
	// drop ends the current session.
	drop context.CancelFunc
}

func (a Access) options() ([]nats.Option, error) {
	// With no buffer, nothing that was said while the link was down arrives later, out of its time.
	options := []nats.Option{
		nats.Name("glider"), nats.MaxReconnects(-1), nats.ReconnectWait(500 * time.Millisecond), nats.ReconnectBufSize(-1),
		nats.PingInterval(5 * time.Second), nats.MaxPingsOutstanding(3), nats.Timeout(5 * time.Second),
	}
	if (a.Cert == "") != (a.Key == "") {
		return nil, errors.New("--tlscert and --tlskey go together")
	}
	for given, option := range map[*string]nats.Option{
		&a.User: nats.UserInfo(a.User, a.Password), &a.Token: nats.Token(a.Token), &a.Creds: nats.UserCredentials(a.Creds),
		&a.Cert: nats.ClientCert(a.Cert, a.Key), &a.CA: nats.RootCAs(a.CA),
	} {
		if *given != "" {
			options = append(options, option)
		}
	}
	if a.NKey == "" {
		return options, nil
	}
	nkey, err := nats.NkeyOptionFromSeed(a.NKey)
	return append(options, nkey), err
}

// withoutSecrets checks each URL of a list, and returns the list as it may be printed.
func withoutSecrets(urls string) (string, error) {
	var shown []string
	for written := range strings.SplitSeq(urls, ",") {
		written = strings.TrimSpace(written)
		if !strings.Contains(written, "://") {
			written = "nats://" + written
		}
		// The error would quote the password.
		parsed, err := url.Parse(written)
		if err != nil || parsed.Hostname() == "" || !strings.Contains(" nats tls ws wss ", " "+parsed.Scheme+" ") {
			return "", fault.New(fault.Usage,
				"--nats is not a NATS server's URL; write it as nats://HOST:4222, or tls://HOST:4222")
		}
		shown = append(shown, parsed.Scheme+"://"+parsed.Host)
	}
	return strings.Join(shown, ","), nil
}

func dial(access Access, notice func(string), extra ...nats.Option) (*link, error) {
	where, err := withoutSecrets(access.URL)
	if err != nil {
		return nil, err
	}
	l := &link{access: access, where: where, drop: func() {}}
	options, err := access.options()
	for _, option := range options {
		// An option that names a file reads it when it is applied.
		if err == nil {
			err = option(&nats.Options{})
		}
	}
	if err != nil {
		return nil, fault.New(fault.Usage, "the credentials for NATS cannot be used: %s; see `glider cluster status --help`",
			oneLine(err))
	}
	l.conn, err = nats.Connect(access.URL, append(append(options, extra...),
		nats.DisconnectErrHandler(func(conn *nats.Conn, _ error) {
			l.endSession()
			if !conn.IsClosed() {
				notice("lost " + where + "; trying again")
			}
		}),
		nats.ReconnectHandler(func(*nats.Conn) { notice("connected to " + where + " again") }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			if errors.Is(err, nats.ErrPermissionViolation) {
				notice(oneLine(err))
			}
		}),
	)...)
	if err != nil {
		return nil, l.explain(err)
	}
	if err := l.refuseOpen(); err != nil {
		l.conn.Close()
		return nil, err
	}
	l.js, err = jetstream.New(l.conn)
	return l, err
}

func oneLine(err error) string {
	return text.Headline(strings.ReplaceAll(strings.ReplaceAll(err.Error(), "nats: ", ""), "\n", "; "), 300)
}

// explain puts a failure to use the server, and its remedy, on one line.
func (l *link) explain(err error) error {
	remedy := "check --nats, and that `nats-server -js` runs there"
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch words := strings.ToLower(err.Error()); {
	case isPastLimits(err):
		remedy = "raise the account's JetStream limits: Glider needs four streams, with room on disk"
	case untrusted:
		remedy = "name the authority that signed its certificate with --tlsca FILE"
	case strings.Contains(words, "authorization"), strings.Contains(words, "authentication"),
		strings.Contains(words, "nonce"):
		remedy = "check --creds, --nkey, --user and --password, or --token"
	case strings.Contains(words, "tls"), strings.Contains(words, "secure connection"):
		remedy = "check the URL's scheme, --tlscert and --tlskey"
	case errors.Is(err, jetstream.ErrJetStreamNotEnabled), errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount),
		errors.Is(err, nats.ErrNoResponders):
		return fault.New(fault.Other, "NATS at %s has no JetStream; start it with `nats-server -js`", l.where)
	}
	return fault.New(fault.Other, "NATS at %s cannot be used: %s; %s", l.where, oneLine(err), remedy)
}

func (l *link) endSession() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.drop()
}

// localError is a failure on this machine, which no new session would fix.
type localError struct{ error }

// sessions calls use each time that the link is up, with a context that ends when it goes down.
// A server may come back without its streams, so each session begins by making them.
func (l *link) sessions(ctx context.Context, notice func(string), use func(context.Context) error) error {
	for ; ctx.Err() == nil; pause(ctx, 200*time.Millisecond) {
		session, drop := context.WithCancel(ctx)
		l.mutex.Lock()
		l.drop = drop
		l.mutex.Unlock()
		var err error
		if l.conn.IsConnected() {
			err = l.begin(session, use)
		}
		dropped := session.Err() != nil
		drop()
		if local, isLocal := errors.AsType[localError](err); isLocal {
			return local.error
		}
		if l.conn.IsClosed() {
			return l.explain(errors.Join(l.conn.LastError(), nats.ErrConnectionClosed))
		}
		if err != nil && !dropped {
			notice(l.explain(err).Error())
			pause(ctx, 2*time.Second)
		}
	}
	return nil
}

// begin judges the server again, as the link may have come back to another one.
func (l *link) begin(session context.Context, use func(context.Context) error) error {
	if err := l.refuseOpen(); err != nil {
		return localError{err}
	}
	if err := l.layOut(session); err != nil {
		return err
	}
	return use(session)
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}
