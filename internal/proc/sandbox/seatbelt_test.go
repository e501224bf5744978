package sandbox

import (
	"strings"
	"testing"

	"glider/internal/rules/hosts"
)

// rulesOf returns a policy's own rules, with each parameter's path in the place of its name.
func rulesOf(t *testing.T, policy Policy, listening ...int) string {
	t.Helper()
	arguments := policy.seatbeltArguments(listening)
	rules, isBased := strings.CutPrefix(arguments[len(arguments)-1], baseProfile)
	if !isBased || strings.Contains(rules, "nowhere") {
		t.Fatalf("the profile lacks its base, or has a path in it:\n%s", rules)
	}
	for _, argument := range arguments[:len(arguments)-1] {
		if name, path, isParameter := strings.Cut(argument, "="); isParameter {
			rules = strings.ReplaceAll(rules, `(subpath (param "`+name+`"))`, path)
		}
	}
	return rules
}

func TestSeatbeltPutsTheNearestRuleLast(t *testing.T) {
	policy := Policy{
		Own: []string{"/nowhere/me/pool/1"}, Writable: []string{"/nowhere/me/cache"}, Hidden: []string{"/nowhere", `/nowhere/me/"x"/key`},
		Readable: []string{"/", `/nowhere/me/"x"`}, Sockets: []string{"/nowhere/agent"},
		ReadOnly: []string{"/nowhere/me/cache/settings"}, Network: Network{Whole: true},
	}
	const want = `(allow file-read-data /)
(deny file-read-data /nowhere)
(allow file-read-data /nowhere/me/"x")
(allow file-read-data /nowhere/me/cache)
(allow file-read-data /nowhere/me/pool/1)
(deny file-read-data /nowhere/me/"x"/key)
(allow file-write* /nowhere/me/cache)
(deny file-write* /nowhere/me/cache/settings)
(deny file-write* (regex #"` + ownAppleTemp + `"))
(allow file-write* /nowhere/me/pool/1)
(allow file-read-data (vnode-type DIRECTORY))
(deny network-outbound (remote unix-socket))
(allow network-outbound (remote unix-socket /nowhere/agent))
(allow network-outbound (remote unix-socket /nowhere/me/pool/1))
`
	if got := rulesOf(t, policy); got != want {
		t.Errorf("got the rules:\n%s", got)
	}
}

func TestSeatbeltShutsTheUsersServers(t *testing.T) {
	network := Network{Proxy: 20010, Shut: []int{3128}, Direct: []hosts.Destination{"localhost:5432", "db.test:6379", "docs.test"}}
	const want = `(deny network-outbound (remote ip "*:*"))
(allow network-outbound (remote ip "localhost:*"))
(deny network-outbound (remote ip "localhost:3128"))
(deny network-outbound (remote ip "localhost:8080"))
(allow network-outbound (remote ip "*:6379"))
(deny network-inbound (local ip "*:*"))
(allow network-inbound (local ip "localhost:*"))
`
	if got := rulesOf(t, Policy{Network: network}, 8080, 5432, 20010, 8080); !strings.HasSuffix(got, want) {
		t.Errorf("got the rules:\n%s", got)
	}
}
