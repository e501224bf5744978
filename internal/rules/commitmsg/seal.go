package commitmsg

import (
	"slices"
	"strings"

	"glider/internal/lib/text"
)

// glidersPattern takes in the lines on which a trailer goes on.
const glidersPattern = `(?im)^glider-[\w-]*[ \t]*:.*(\n[ \t]+\S.*)*`

var (
	glidersTrailer = text.Pattern(glidersPattern)
	glidersLines   = text.Pattern(glidersPattern + `\n?`)
	belowScissors  = text.Pattern(`(?ms)^\S+ -+ >8 -+$.*`)
	trailingSpace  = text.Pattern(`(?m)[ \t]+$`)
	emptyLines     = text.Pattern(`\n{3,}`)
)

// Seal returns a message that a hook has edited, with exactly those trailers of Glider's that the original has.
// It tidies the rest as `git commit -m` does, and is "" if nothing is left.
func Seal(edited, original string) string {
	if edited == original {
		return original
	}
	own := glidersTrailer().FindAllString(original, -1)
	body := tidied(belowScissors().ReplaceAllString(text.Safe(strings.ReplaceAll(edited, "\r\n", "\n")), ""))
	// A rule may ask for another trailer, such as a sign-off, to come last.
	isIntact := slices.Equal(glidersTrailer().FindAllString(endsInTrailers().FindString(body), -1), own)
	if isIntact && body != "" && len(misleadingLine().FindAllString(body, -1)) == len(own) {
		return body + "\n"
	}
	body = tidied(glidersLines().ReplaceAllString(body, ""))
	if body == "" {
		return ""
	}
	return strings.TrimRight(Written(body, own), "\n") + "\n"
}

func tidied(message string) string {
	message = trailingSpace().ReplaceAllString(message, "")
	return strings.Trim(emptyLines().ReplaceAllString(message, "\n\n"), "\n")
}
