package config

import "testing"

func TestOpensNothing(t *testing.T) {
	for name, c := range map[string]struct {
		config Config
		want   bool
	}{
		"no setting":    {Config{}, true},
		"a switch":      {Config{Env: Env{"CI": new("true"), "GONE": nil}}, true},
		"less":          {Config{Sandbox: Sandbox{Network: NetworkOff, Hidden: []string{"x"}}}, true},
		"a variable":    {Config{Env: Env{"DATABASE_URL": new("$DATABASE_URL")}}, false},
		"a URL":         {Config{Env: Env{"DATABASE_URL": new("postgres://localhost")}}, false},
		"a folder":      {Config{Sandbox: Sandbox{Readable: []string{"x"}}}, false},
		"the network":   {Config{Sandbox: Sandbox{Network: NetworkOn}}, false},
		"user's things": {Config{Sandbox: Sandbox{Secrets: SecretsVisible}}, false},
	} {
		if got := c.config.OpensNothing(); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
