package main

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"glider/internal/proc/sandbox"
	"glider/queue"
)

// madeUpToken is in two parts, so that no scanner takes this file for a leak.
const madeUpToken = "ghp" + "_Zk3Qm9Vt2Lw8Rb5Nc7Hd4Js6Fy1Gp0Ue3Ai9"

// With DIAL set, this process only connects to that server of the test's, or with "own" to one that it starts.
func init() {
	address := os.Getenv("DIAL")
	if address == "" {
		return
	}
	if address == "own" {
		own, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			panic(err)
		}
		address = own.Addr().String()
	}
	if _, err := net.Dial(map[bool]string{true: "unix", false: "tcp"}[filepath.IsAbs(address)], address); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	os.Exit(0)
}

// TestSecrets runs the stories of what the sandbox keeps from a task. They have a made-up ghp_$TOKEN_END, a loopback
// $SERVER and a socket $AGENT, and the conditions [namespaces], [layers], [ports] and [sockets] where those are given
// or shut.
func TestSecrets(t *testing.T) {
	t.Parallel()
	runSecrets(t, false)
}

// TestSecretsWithNoNamespaces runs them as on Ubuntu 24.04 and in Docker.
func TestSecretsWithNoNamespaces(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has them")
	}
	t.Parallel()
	runSecrets(t, true)
}

func runSecrets(t *testing.T, isAlone bool) {
	t.Helper()
	params := scriptParams("testdata/secrets")
	isolated, others := params.Setup, params.Condition
	params.Setup = func(env *testscript.Env) error {
		dir, err := os.MkdirTemp("/tmp", "agent") //nolint:usetesting // a socket's path has to be short
		if err != nil {
			return err
		}
		env.Defer(func() { _ = os.RemoveAll(dir) })
		for name, place := range map[string][2]string{"SERVER": {"tcp", "127.0.0.1:0"}, "AGENT": {"unix", dir + "/socket"}} {
			listener, err := net.Listen(place[0], place[1])
			if err != nil {
				return err
			}
			env.Defer(func() { _ = listener.Close() })
			env.Setenv(name, listener.Addr().String())
		}
		env.Setenv("TOKEN_END", strings.TrimPrefix(madeUpToken, "ghp_"))
		if isAlone {
			env.Setenv("NO_NAMESPACES", "1")
		}
		return isolated(env)
	}
	params.Condition = func(name string) (bool, error) {
		_, refusal := sandbox.GivenNamespaces()
		if isAlone {
			refusal = os.ErrPermission
		}
		holds := sandbox.WhatHolds(refusal, os.TempDir())
		switch open := strings.Join(holds.Open, "; "); name {
		case "sockets":
			return !strings.Contains(open, "your Unix sockets"), nil
		case "ports":
			return !strings.Contains(open, "ignores the proxy"), nil
		case "layers":
			return !strings.Contains(open, "the checks' cache"), nil
		case "namespaces":
			return refusal == nil, nil
		}
		return others(name)
	}
	testscript.Run(t, params)
}

func TestMCPHoldsASecret(t *testing.T) {
	m := newMCPRig(t)
	m.sh(`echo 'sandbox: {secrets: hidden}' >> .glider/config.yaml`)
	m.play("echo " + madeUpToken + " > a")
	task := m.call("delegate", `{"prompt": "Fix a", "allowed_paths": ["a"]}`, queue.NeedsAttention)[0]
	m.want(m.text("result", task.with(), false), `"reason":"secret"`, "a GitHub token at a:1", "allow secret")
	m.refused("allow", task.with(`"secret": true`), "widen_scope")
	m.turnOn("widen_scope")
	m.call("allow", task.with(`"secret": true`), queue.Ready)
}

func TestClusterHidesAndHoldsSecrets(t *testing.T) {
	c := newCluster(t, "sandbox: {secrets: hidden}\ncopy: [.env]", "echo .env > .gitignore; echo API_KEY=s3cr3t-of-the-primary > .env")
	c.addWorker("spare", "mkdir .ssh; echo of-the-worker > .ssh/id")

	// The worker has no .env, so only the primary can know this value.
	held := c.awaitState(c.add("echo s3cr3t-of-the-primary > a", "--allow", "a", "--check", "true"), queue.NeedsAttention)
	c.expect("the machine", held.Machine, "spare")
	c.expect("the detail", held.Detail, "it adds the value of API_KEY in .env at a:1")
	if _, err := sandbox.Available(); err == nil {
		refused := c.awaitState(c.add("cat ~/.ssh/id", "--allow", "b"), queue.Failed)
		c.expectIn("the warnings", strings.Join(refused.Warnings, "\n"), "may not read ~/.ssh/id")
	}
	c.sh("glider queue allow --secret " + string(held.ID))
	c.awaitState(string(held.ID), queue.Ready)
}
