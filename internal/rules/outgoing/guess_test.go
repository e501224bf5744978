package outgoing

import (
	"strings"
	"testing"
)

func TestAPasswordWithNoDigitIsMaskedWhereItIsGivenAsOne(t *testing.T) {
	for _, line := range []string{"Fix password=swordfish", `The password is "swordfish"`, "curl -u pat:swordfish"} {
		if masked := (Screen{}).Mask(line); strings.Contains(masked, "swordfish") {
			t.Errorf("got %q", masked)
		}
	}
	const prose = "Fix the password validation"
	if masked := (Screen{}).Mask(prose); masked != prose {
		t.Errorf("got %q", masked)
	}
}
