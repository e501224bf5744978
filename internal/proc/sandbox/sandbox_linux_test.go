package sandbox

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"glider/internal/lib/durable"
	"glider/internal/rules/hosts"
)

// With DIAL set, this process only connects to that address, or with "own" to a server that it starts.
func TestMain(m *testing.M) {
	address := os.Getenv("DIAL")
	if address == "" {
		os.Exit(m.Run())
	}
	if address == "own" {
		own, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			panic(err)
		}
		address = own.Addr().String()
	}
	isSocket := strings.HasPrefix(address, "/") || strings.HasPrefix(address, "@")
	if _, err := net.Dial(map[bool]string{true: "unix", false: "tcp"}[isSocket], address); err != nil {
		os.Exit(1)
	}
}

// inEachWay runs a test with Landlock alone, and with each kind of namespaces that this machine gives.
func inEachWay(t *testing.T, test func(t *testing.T, way Namespaces, abi int)) {
	t.Helper()
	abi, err := usableABI()
	if err != nil {
		t.Skip(err)
	}
	for name, way := range map[string]Namespaces{"alone": NoNamespaces, "root": AsRoot, "user": AsUser} {
		t.Run(name, func(t *testing.T) {
			if way != NoNamespaces && try(way) != nil {
				t.Skip(try(way))
			}
			test(t, way, abi)
		})
	}
}

// succeeds runs a script in dir under the policy and the system's, with this program as $0. It returns the doors too.
func succeeds(t *testing.T, policy Policy, dir, script string) (bool, []Door) {
	t.Helper()
	self, _ := os.Executable()
	policy.Readable = append(append(System().Readable, self), policy.Readable...)
	policy.Hidden = append(System().Hidden, policy.Hidden...)
	started, err := policy.Start([]string{"/bin/sh", "-ec", "exec >/dev/null 2>&1; " + script, self},
		&os.ProcAttr{Dir: dir, Env: []string{"PATH=/usr/bin:/bin"}, Files: []*os.File{os.Stdin, os.Stdout, os.Stderr}})
	if err != nil {
		t.Fatal(err)
	}
	state, err := started.Process.Wait()
	if err != nil {
		t.Fatal(err)
	}
	for _, door := range started.Doors {
		_ = door.Listener.Close()
	}
	return state.Success(), started.Doors
}

func TestFilesAreShutUnlessOpened(t *testing.T) {
	inEachWay(t, func(t *testing.T, way Namespaces, abi int) { //nolint:thelper // it is the test's body
		dir := t.TempDir()
		layOut := exec.Command("sh", "-ec", `mkdir -p own store repo/tools/shut repo/src; ln -s repo link
			for file in beside store/a store/settings repo/src/a repo/tools/a repo/tools/shut/a repo/tools/tracked repo/named; do
				echo text > $file
			done`)
		layOut.Dir = dir
		if err := layOut.Run(); err != nil {
			t.Fatal(err)
		}
		in := func(names ...string) []string {
			for i, name := range names {
				names[i] = filepath.Join(dir, name)
			}
			return names
		}
		policy := Policy{
			Own: in("own"), Writable: in("store"), Readable: in("repo/tools", "link/named", "missing"),
			Hidden: in("repo/tools/tracked", "repo/tools/shut"), Namespaces: way, Network: Network{Whole: true},
			ReadOnly: in("store/settings"),
		}
		isAlone := way == NoNamespaces
		for script, want := range map[string]bool{
			"cat repo/tools/a repo/named link/named store/a /etc/passwd": true,
			"exec 3</dev/ptmx": true,
			"cat store/settings; echo >> store/settings || mv store/settings store/old": isAlone,
			"cat beside":                                    false,
			"cat link/src/a":                                false,
			"cat repo/tools/tracked":                        false,
			"cat repo/tools/shut/a":                         false,
			"cat /etc/shadow":                               false,
			"cat /proc/$PPID/environ":                       false,
			"cat /proc/$PPID/root/$PWD/beside":              false,
			"ls repo/src":                                   isAlone,
			"chmod 600 repo/tools/a":                        isAlone,
			"touch -c repo/named":                           isAlone,
			"echo >> repo/tools/a":                          false,
			"echo > new":                                    false,
			"ln repo/src/a own/link":                        false,
			"ln store/a own/shared":                         isAlone && abi < firstWithIoctl,
			"cp store/a own/copy; chmod +x own/copy":        true,
			"mkdir own/in; echo > own/b; ln own/b own/in/b": true,
			"mkdir store/in; echo > store/b; mv store/b store/in/b": true,
			"file=$(mktemp -p /dev/shm); rm $file":                  true,
		} {
			if got, _ := succeeds(t, policy, filepath.Join(dir, "own"), "cd ..; "+script); got != want {
				t.Errorf("%s: want success: %t", script, want)
			}
		}
	})
}

func TestWritesToALayeredFolderGoToItsTopLayer(t *testing.T) {
	inEachWay(t, func(t *testing.T, way Namespaces, _ int) { //nolint:thelper // it is the test's body
		dir := filepath.Join(t.TempDir(), "a,b:c")
		t.Cleanup(func() { _ = durable.RemoveAll(dir) })
		cache := filepath.Join(dir, "cache")
		if err := os.MkdirAll(cache, 0o700); err != nil {
			t.Fatal(err)
		}
		if way == NoNamespaces || tryLayers(dir) != nil {
			t.Skip("there are no layers here")
		}
		run := func(script string, layers ...string) {
			t.Helper()
			policy := Policy{Writable: []string{cache}, Layered: Layered{Folder: cache}, Namespaces: way}
			for _, layer := range layers {
				policy.Layered.Layers = append(policy.Layered.Layers, filepath.Join(dir, layer))
			}
			if passed, _ := succeeds(t, policy, cache, script); !passed {
				t.Errorf("with the layers %q, this fails: %s", layers, script)
			}
		}
		run("mkdir shut gone; echo old | tee shut/a gone/a b; chmod 555 shut")
		run("chmod 755 shut; echo new | tee shut/a c; rm -r gone b; mkdir gone; chmod 500 .", "first")
		run(`test "$(cat shut/a c)" = "new
new" -a ! -e b -a ! -e gone/a; chmod 700 .`, "first")
		run(`test "$(cat shut/a)" = new -a ! -e b -a ! -e gone/a; echo newer > c; test ! -e ../first`, "first", "second")
		run(`test "$(cat c)" = new`, "first")
		run(`test "$(cat shut/a gone/a b)" = "old
old
old" -a ! -e c`, "another")
		run(`test "$(cat shut/a gone/a b)" = "old
old
old" -a ! -e c`)

		broken := Policy{
			Writable: []string{cache}, Namespaces: way,
			Layered: Layered{Folder: cache, Layers: []string{"/dev/null", filepath.Join(dir, "first")}},
		}
		files := []*os.File{os.Stdin, os.Stdout, os.Stderr}
		if _, err := broken.Start([]string{"/bin/true"}, &os.ProcAttr{Dir: "/", Files: files}); err == nil ||
			!strings.Contains(err.Error(), "/dev/null") {
			t.Errorf("a layer that cannot be used did not stop the command: %v", err)
		}
	})
}

func TestServersAreShutUnlessOpened(t *testing.T) {
	inEachWay(t, func(t *testing.T, way Namespaces, abi int) { //nolint:thelper // it is the test's body
		dir, err := os.MkdirTemp("/tmp", "sockets") //nolint:usetesting // a socket's path has to be short
		if err != nil {
			t.Fatal(err)
		}
		defer os.RemoveAll(dir)
		listen := func(network, address string) string {
			listener, err := net.Listen(network, address)
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = listener.Close() })
			return listener.Addr().String()
		}
		shut, opened := listen("tcp", "127.0.0.1:0"), listen("tcp", "127.0.0.1:0")
		destination, _ := hosts.Parse(opened)
		own := t.TempDir()
		policy := Policy{
			Own: []string{own}, Sockets: []string{listen("unix", dir+"/opened")}, Namespaces: way,
			Network: Network{Direct: []hosts.Destination{destination}},
		}
		isAlone := way == NoNamespaces
		for address, want := range map[string]bool{
			"own": true, opened: true, dir + "/opened": true,
			shut:                        isAlone && abi < firstWithPorts,
			listen("unix", dir+"/shut"): isAlone && abi < firstWithSockets,
			listen("unix", "@"+dir):     isAlone && abi < firstWithScopes,
		} {
			if got, _ := succeeds(t, policy, own, fmt.Sprintf("DIAL=%s $0", address)); got != want {
				t.Errorf("%s: want success: %t", address, want)
			}
		}
		policy.Network = Network{Whole: true}
		if got, _ := succeeds(t, policy, own, "DIAL="+shut+" $0"); !got {
			t.Error("the whole network lacks a server of this machine")
		}
	})
}

// Nothing serves the doors here, so no connection leaves the namespace.
func TestAnOpenedHostIsReachedWithNoProxy(t *testing.T) {
	way, err := GivenNamespaces()
	if _, unavailable := Available(); err != nil || unavailable != nil {
		t.Skip(err, unavailable)
	}
	own := t.TempDir()
	policy := Policy{Own: []string{own}, Namespaces: way, Network: Network{
		Proxy: 3128, Direct: []hosts.Destination{"db.test:5432", "docs.test", "192.0.2.7:6379", "*.cdn.test"},
	}}
	reached, doors := succeeds(t, policy, own,
		`for address in 127.0.0.1:3128 db.test:5432 docs.test:443 192.0.2.7:6379; do DIAL=$address $0; done
		! DIAL=db.test:443 $0`)
	var led []string
	for _, door := range doors {
		led = append(led, fmt.Sprint(door.Host, ":", door.Port))
	}
	if got := strings.Join(led, " "); !reached || got != ":3128 192.0.2.7:6379 db.test:5432 docs.test:80 docs.test:443" {
		t.Errorf("reached: %t, with doors to %s", reached, got)
	}
}

func TestAProgramThatCannotStartIsAnError(t *testing.T) {
	inEachWay(t, func(t *testing.T, way Namespaces, _ int) { //nolint:thelper // it is the test's body
		policy := Policy{Namespaces: way, Network: Network{Whole: true}}
		attributes := &os.ProcAttr{Dir: "/", Files: []*os.File{os.Stdin, os.Stdout, os.Stderr}}
		if _, err := policy.Start([]string{"/bin/sh"}, attributes); err == nil || !strings.Contains(err.Error(), "/bin/sh") {
			t.Errorf("got %v", err)
		}
	})
}

func TestWhatEachKernelLeavesOpen(t *testing.T) {
	if got := holdingOf(9, nil); len(got.Open) > 0 || len(holdingOf(8, nil).Open) != 1 {
		t.Errorf("with namespaces: %q", got.Open)
	}
	for abi, want := range map[int]string{
		3: "modes and times; the network, for a program that ignores the proxy; /dev/shm and your terminals; your Unix sockets",
		4: "modes and times; UDP and other hosts' ports from 1024 up; /dev/shm and your terminals; your Unix sockets",
		9: "modes and times; UDP and other hosts' ports from 1024 up; /dev/shm and your terminals",
	} {
		if got := strings.Join(holdingOf(abi, os.ErrPermission).Open, "; "); !strings.HasSuffix(got, want) {
			t.Errorf("ABI %d: %s", abi, got)
		}
	}
}
