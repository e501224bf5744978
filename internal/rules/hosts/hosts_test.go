package hosts

import (
	"fmt"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for written, want := range map[string]Destination{
		" Docs.Example.com. ":            "docs.example.com",
		"docs.example.com:443":           "docs.example.com",
		"https://me:pw@example.com/a?b":  "example.com",
		"db.example.com:5432":            "db.example.com:5432",
		"postgres://app@127.0.0.1/shop":  "localhost:5432",
		"http://localhost":               "localhost:80",
		"[::1]:6379":                     "localhost:6379",
		"0.0.0.0:80":                     "localhost:80",
		"[2001:db8::1]":                  "[2001:db8::1]",
		"*.example.com":                  "*.example.com",
		"unix:///run/../run/docker.sock": "/run/docker.sock",
	} {
		got, err := Parse(written)
		again, _ := Parse(string(got))
		if got != want || again != want || err != nil {
			t.Errorf("%q: got %q, then %q, %v", written, got, again, err)
		}
	}
	for written, cause := range map[string]string{
		"": "no host", "*": "no host", "*.com": "no host", "a, b": "no host", "-x": "no host", "a\nb": "no host",
		"localhost": "every server", "127.0.0.1": "every server", "a:0": "port", "a:70000": "port",
	} {
		if _, err := Parse(written); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v", written, err)
		}
	}
}

func TestCovers(t *testing.T) {
	opened := []Destination{"example.com", "*.cdn.test", "db.test:5432", "localhost:80"}
	for wanted, want := range map[Destination]bool{
		At("EXAMPLE.com.", 443): true, At("example.com", 80): true, At("example.com", 22): false,
		At("www.example.com", 443): false, At("a.b.cdn.test", 443): true, At("notcdn.test", 443): false,
		At("a.cdn.test", 22): false, At("db.test", 5432): true, At("db.test", 443): false,
		At("127.0.0.9", 80): true, At("::ffff:127.0.0.1", 443): false,
	} {
		if AnyCovers(opened, wanted) != want {
			t.Errorf("%s: want %t", wanted, want)
		}
	}
}

func TestIn(t *testing.T) {
	const settings = "# see https://docs.test\r\nregistry=https://me:pw@Npm.Corp.test/a\r\n//npm.corp.test/:always-auth=true\r\n" +
		`GOPROXY=file:///proxy,http://127.0.0.1:3000|direct
		<settings xmlns="http://maven.apache.org/SETTINGS/1.0.0"><!-- http://old.test
		--><url>https://maven.test:8443/</url>
		distributionUrl=https\://gradle.test/a.zip`
	if got := fmt.Sprint(In(settings)); got != "[npm.corp.test localhost:3000 maven.test:8443 gradle.test]" {
		t.Errorf("got %s", got)
	}
}

func TestALockfileOpensOnlyItsSources(t *testing.T) {
	const lockfile = `"resolved": "https://npm.corp.test/a.tgz",
		"url": "https://github.com/sponsors/a"
		"deprecated": "see https://blog.test"
		resolution: {tarball: https://tarballs.test/b.tgz}
		source = "sparse+https://crates.corp.test/"
		{ url = "https://wheels.test/a.whl" },
		--extra-index-url https://pypi.corp.test/simple
		@corp:registry=https://scoped.test
		npmRegistryServer: "https://yarn.test"`
	const want = "[npm.corp.test tarballs.test crates.corp.test wheels.test pypi.corp.test scoped.test yarn.test]"
	if got := fmt.Sprint(InLockfile(lockfile)); got != want {
		t.Errorf("got %s", got)
	}
}
