package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestSecretSettingsAreReadOrRefused(t *testing.T) {
	c := defaults()
	if err := c.overlay("sandbox: {secrets: ' Hidden', network: false}\nchecks: [a, {run: b, network: ON}]"); err != nil {
		t.Fatal(err)
	}
	// A project that only sets the mode leaves the user's choices as they are.
	if err := c.overlay("sandbox: required"); err != nil {
		t.Fatal(err)
	}
	if !c.Sandbox.HidesSecrets() || !c.Sandbox.IsOffline(c.Checks[0]) || c.Sandbox.IsOffline(c.Checks[1]) {
		t.Errorf("got %+v", c)
	}
	for content, want := range map[string]string{
		"sandbox: {secrets: hide}":        "hidden or visible",
		"sandbox: {network: none}":        "on or off",
		"sandbox: {hidden: ['~/']}":       "too much",
		"sandbox: {hidden: ['*.pem']}":    "no globs",
		"sandbox: {hidden: 'a, b'}":       "comma",
		"setup: [{run: a, network: off}]": "are for checks",
	} {
		c := defaults()
		if err := c.overlay(content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", content, err)
		}
	}
}

func TestAProjectsListsAddToTheUsers(t *testing.T) {
	c := defaults()
	for _, file := range []string{
		"sandbox: {readable: [/a], writable: [/a], connect: [A.test]}",
		"sandbox:\r\n  readable: /b\r\n  connect: [' https://b.test/docs ', '127.0.0.1:5432']\r\n",
		"sandbox: required",
	} {
		if err := c.overlay(file); err != nil {
			t.Fatal(err)
		}
	}
	if got := fmt.Sprint(c.Sandbox.Readable, c.Sandbox.Writable, c.Sandbox.Connect); got != "[/a /b] [/a] [a.test b.test localhost:5432]" {
		t.Errorf("got %s", got)
	}
	if err := c.overlay("sandbox: {connect: [localhost]}"); err == nil || !strings.Contains(err.Error(), "localhost:5432") {
		t.Errorf("got %v", err)
	}
}
