package cluster

import (
	"net/netip"

	"github.com/nats-io/nats.go"

	"glider/internal/lib/fault"
)

// AcceptOpenFlag is the command line's name for Access.AcceptsOpen.
const AcceptOpenFlag = "accept-open-server"

// isOnThisMachine takes the address that a connection has reached, so no name can pass for a local one.
// It is a variable because tests have only servers on loopback.
var isOnThisMachine = func(address string) bool {
	parsed, err := netip.ParseAddrPort(address)
	return err == nil && parsed.Addr().IsLoopback()
}

// refuseOpen fails if the link has reached a server elsewhere that lets anyone in.
func (l *link) refuseOpen() error {
	address, asksForLogin := l.conn.ConnectedAddr(), l.conn.AuthRequired()
	// What a link that has just dropped says of its server means nothing. The next session asks again.
	if l.access.AcceptsOpen || asksForLogin || isOnThisMachine(address) || !l.conn.IsConnected() ||
		l.asksForCertificate() {
		return nil
	}
	return fault.New(fault.Usage, "NATS at %s asks for no credentials, so whoever can reach it can read the code "+
		"and run commands on the workers", l.where).
		Next("start it with `--user NAME --pass SECRET`; or, if you trust all who can reach it, add --%s", AcceptOpenFlag)
}

// asksForCertificate reports whether the server turns away a client that has none.
// Its greeting does not count that as a login.
func (l *link) asksForCertificate() bool {
	if l.access.Cert == "" {
		return false
	}
	options, _ := Access{CA: l.access.CA}.options() // only a certificate or a key can fail
	stranger, err := nats.Connect(l.conn.ConnectedUrl(), append(options, nats.NoReconnect())...)
	if err != nil {
		return true
	}
	stranger.Close()
	return false
}
