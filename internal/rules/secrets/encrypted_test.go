package secrets

import (
	"fmt"
	"testing"
)

func TestInEncrypted(t *testing.T) {
	const content = "# The live keys, 2 of them\r\n[server.live]\r\nmode = production\r\n  \"key\": \"k9-Tq77xw2\",\r\n" +
		"port: 5432\r\nQk7xPz41mWc9Lw==\r\n"
	var values []string
	for _, known := range InEncrypted(content) {
		values = append(values, known.Value)
	}
	if got := fmt.Sprint(values); got != "[k9-Tq77xw2 Qk7xPz41mWc9Lw==]" {
		t.Errorf("the values are %s", got)
	}
}
