// Package sandbox closes a command in: with Landlock and namespaces on Linux, with Seatbelt on macOS.
package sandbox

import (
	"net"
	"os"
	"slices"

	"glider/internal/rules/hosts"
)

// Policy is all that a command may write, read and connect to.
type Policy struct {
	// Own is the command's worktree and scratch folders. Nothing outside them can be hard-linked into them.
	Own []string
	// Writable is the folders that it shares with others.
	Writable []string
	// ReadOnly is paths in those that it cannot change. Landlock alone cannot keep to that.
	ReadOnly []string
	// Layered is one of those whose writes go elsewhere. That takes namespaces, and a file system that can hold a layer.
	Layered Layered
	// It reads what is at or below Readable, Own or Writable, except at or below Hidden. The nearest path decides.
	Readable, Hidden []string
	// Sockets are the Unix sockets that it may connect to, besides those in the folders that it writes.
	Sockets []string
	Network Network
	// Namespaces is WhereGiven, or what GivenNamespaces returned.
	Namespaces Namespaces
}

// Layered is a folder that a command sees through layers, each of which holds changes to what is below it.
type Layered struct {
	Folder string
	// Layers are folders, the lowest first. The last takes the command's writes. It is made if it is missing,
	// and the sandbox keeps folders of its own beside it.
	Layers []string
}

// Network is a command's share of the network. The zero value leaves it only its own servers.
type Network struct {
	// Whole leaves it all that the user has.
	Whole bool
	// Proxy is the loopback port on which it finds the proxy, or 0.
	Proxy int
	// Direct are the places that it reaches with no proxy, as a database's client has to.
	Direct []hosts.Destination
	// Shut are ports that stay shut where only ports can be told apart.
	Shut []int
	// Others are the ports of other tasks, which Landlock alone shuts whether or not anything listens there yet.
	Others []PortRange
	// Hatches lead from ports of its loopback to its services, which have networks of their own.
	Hatches map[int]Hatch
}

// PortRange is the ports from First to Last.
type PortRange struct{ First, Last int }

// Namespaces is how this process can give a command mounts and a network of its own.
type Namespaces string

// The ways.
const (
	NoNamespaces Namespaces = ""
	// AsRoot takes the right to make them.
	AsRoot Namespaces = "root"
	// AsUser makes them inside a user namespace.
	AsUser Namespaces = "user"
	// WhereGiven leaves the choice to Start, which spares a machine that gives them a trial run.
	WhereGiven Namespaces = "where given"
)

// Started is a command in its sandbox, and the listeners through which it reaches outside.
type Started struct {
	Process *os.Process
	Doors   []Door
	// MayChangeModes is true if nothing keeps it from changing the modes of files outside.
	MayChangeModes bool
	// HasOwnNetwork is true if its servers are out of the machine's reach.
	HasOwnNetwork bool
}

// Door is a listener that the command can connect to. With no Host and no Hatch, it is the proxy.
type Door struct {
	Listener net.Listener
	Host     string
	Hatch    Hatch
	Port     int
}

// Holding says what holds on this machine.
type Holding struct {
	// Name is that of the means in force.
	Name string
	// Open lists what they cannot shut.
	Open []string
}

// sharedCache is what stays open where there are no layers.
const sharedCache = "the checks' cache, to a task's code"

// reads returns the policy's paths with their symlinks resolved. A path that is in both lists is readable.
func (p Policy) reads() (hidden, readable []string) {
	readable = resolveAll(slices.Concat(p.Own, p.Writable, p.Readable))
	hidden = slices.DeleteFunc(resolveAll(p.Hidden), func(path string) bool { return slices.Contains(readable, path) })
	return hidden, readable
}

// Reader returns a function that reports whether the command may read a path.
func (p Policy) Reader() func(path string) bool {
	hidden, readable := p.reads()
	return func(path string) bool {
		path = Resolved(path)
		return len(nearest(readable, path)) > len(nearest(hidden, path))
	}
}

// MayWrite reports whether the command may write to a path.
func (p Policy) MayWrite(path string) bool {
	return nearest(resolveAll(slices.Concat(p.Own, p.Writable, devices)), Resolved(path)) != ""
}

// MayConnect reports whether the command may connect to a Unix socket.
func (p Policy) MayConnect(socket string) bool {
	return p.MayWrite(socket) || nearest(resolveAll(p.Sockets), Resolved(socket)) != ""
}
