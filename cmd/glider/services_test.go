package main

import (
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"glider/internal/proc/sandbox"
	"glider/internal/testkit/testrepo"
	"glider/queue"
)

// With COUNT_ON set, this process is a server on that port, which tells each client its number. That is in a file
// in $TMPDIR, so it shows whose data the server has. With ASK_PORT set, it prints what the server on that port says.
func init() {
	if port := os.Getenv("COUNT_ON"); port != "" {
		fmt.Println(serveCounts(port))
		os.Exit(1)
	}
	if port := os.Getenv("ASK_PORT"); port != "" {
		server, err := net.Dial("tcp", "127.0.0.1:"+port)
		if err == nil {
			_, err = io.Copy(os.Stdout, server)
		}
		if err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
		os.Exit(0)
	}
}

func serveCounts(port string) error {
	listener, err := net.Listen("tcp", "127.0.0.1:"+port)
	if err != nil {
		return err
	}
	fmt.Println("counting")
	file := os.Getenv("TMPDIR") + "/count"
	for {
		client, err := listener.Accept()
		if err != nil {
			return err
		}
		marks, _ := os.ReadFile(file)
		if err := os.WriteFile(file, append(marks, '.'), 0o600); err != nil {
			return err
		}
		fmt.Fprintln(client, len(marks))
		_ = client.Close()
	}
}

// TestServices runs the stories of services. They have the commands of TestSafety, and the condition [closed]
// where the sandbox is on and can shut ports.
func TestServices(t *testing.T) {
	t.Parallel()
	testscript.Run(t, servicesParams(true))
}

func TestServicesWithNoNamespaces(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has them")
	}
	t.Parallel()
	testscript.Run(t, servicesParams(true, "NO_NAMESPACES=1"))
}

func TestServicesWithNoSandbox(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can be made to lack one")
	}
	t.Parallel()
	testscript.Run(t, servicesParams(false, "NO_LANDLOCK=1"))
}

func servicesParams(isSandboxed bool, variables ...string) testscript.Params {
	params := safetyParams("testdata/services")
	isolated, others := params.Setup, params.Condition
	params.Setup = func(env *testscript.Env) error {
		env.Vars = append(env.Vars, variables...)
		return isolated(env)
	}
	params.Condition = func(name string) (bool, error) {
		switch {
		case !isSandboxed && (name == "sandbox" || name == "closed"):
			return false, nil
		case name == "closed":
			open := strings.Join(sandbox.WhatHolds(os.ErrPermission, "").Open, "; ")
			return runtime.GOOS == "linux" && !strings.Contains(open, "ignores the proxy"), nil
		}
		return others(name)
	}
	return params
}

// The application's story runs the recipes for real, so the manual must have the same lines.
func TestTheRecipesAreThoseOfTheApplication(t *testing.T) {
	manual, err := os.ReadFile("../../docs/services.md")
	testrepo.Check(t, err)
	story, err := os.ReadFile("testdata/projects/application.txtar")
	testrepo.Check(t, err)
	for _, name := range []string{"PostgreSQL", "Redis"} {
		_, rest, found := strings.Cut(string(manual), "### "+name+"\n\n```yaml\n")
		if !found {
			t.Errorf("the manual has no recipe for %s", name)
		}
		recipe, _, _ := strings.Cut(rest, "```")
		for line := range strings.Lines(recipe) {
			if !strings.Contains(string(story), "\n"+line) {
				t.Errorf("the story lacks this line of the recipe for %s: %s", name, line)
			}
		}
	}
}

func TestClusterStartsServices(t *testing.T) {
	c := newCluster(t, "services: [{run: COUNT_ON=$GLIDER_PORT glider, ready: ASK_PORT=$GLIDER_PORT glider}]", "true")
	c.addWorker("spare", "true")
	task := c.awaitState(c.add("ASK_PORT=$GLIDER_PORT glider > a", "--allow", "a",
		"--check", "ASK_PORT=$GLIDER_PORT glider | cmp - a"), queue.Ready)
	c.expect("the machine", task.Machine, "spare")
}
