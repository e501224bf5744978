package continuity

import (
	"os"
	"slices"

	"glider/internal/rules/secrets"
)

// masker returns what takes the secrets out of a text. The record goes from one vendor's model to another's,
// so this does not depend on `sandbox.secrets`.
func masker() func(string) string {
	inVariables := secrets.InEnvironment(os.Environ())
	return func(content string) string {
		finder := secrets.Finder{Known: slices.Concat(inVariables, secrets.InProse(content))}
		return finder.Mask(content)
	}
}
