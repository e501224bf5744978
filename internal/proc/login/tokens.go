package login

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"
)

// The fields that a refresh changes, as the CLIs spell them. Nothing else of a copy reaches the user's file.
var (
	refreshFields = []string{"refreshToken", "refresh_token", "refresh"}
	accessFields  = []string{"accessToken", "access_token", "access", "id_token"}
	expiryFields  = []string{"expiresAt", "expires_at", "expires", "expiry_date", "refreshTokenExpiresAt"}
)

// refreshedField is where codex has the time of the refresh, beside the object with the tokens.
const refreshedField = "last_refresh"

// document is an object in a login file. It is nil for a file that is missing or malformed.
type document map[string]any

func parse(content []byte) (parsed document) {
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.UseNumber()
	if decoder.Decode(&parsed) != nil {
		return nil
	}
	return parsed
}

func (d document) encode() []byte {
	encoded, _ := json.MarshalIndent(d, "", "  ") // it was parsed from JSON
	return append(encoded, '\n')
}

// grant is an object with a refresh token: the login to one account or one MCP server.
type grant struct{ tokens, parent document }

// grants returns every grant in the file, by the keys that lead to it.
func (d document) grants() map[string]grant {
	found := map[string]grant{}
	var walk func(place string, object, parent document)
	walk = func(place string, object, parent document) {
		for _, field := range refreshFields {
			if _, isThere := object[field]; isThere {
				found[place] = grant{object, parent}
			}
		}
		for key, value := range object {
			if inner, isObject := value.(map[string]any); isObject {
				walk(fmt.Sprintf("%s%q", place, key), inner, object)
			}
		}
	}
	walk("", d, nil)
	return found
}

// take updates each grant that was renewed in the copy, and reports whether there was one.
// One that the user has changed meanwhile stays, as they may have logged in to another account.
func (d document) take(copied document, agreed map[string]string) (isChanged bool) {
	renewals := copied.grants()
	for place, own := range d.grants() {
		renewal := renewals[place]
		isRenewed := renewal.isUsable() && renewal.digest() != agreed[place] && renewal.digest() != own.digest()
		// A CLI blanks a token that it finds spent.
		isUntouched := own.digest() == agreed[place] || agreed[place] != "" && !own.isUsable()
		if isRenewed && isUntouched && renewal.freshness() >= own.freshness() {
			own.update(renewal)
			isChanged = true
		}
	}
	return isChanged
}

func (g grant) isUsable() bool {
	for _, field := range refreshFields {
		if token, _ := g.tokens[field].(string); token != "" {
			return true
		}
	}
	return false
}

func (g grant) digest() string {
	hash := sha256.New()
	for _, fields := range [][]string{refreshFields, accessFields} {
		for _, field := range fields {
			fmt.Fprintln(hash, g.tokens[field])
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// freshness is a number that grows with each refresh, or 0 if the grant has none.
func (g grant) freshness() float64 {
	for _, field := range expiryFields {
		if expiry, isNumber := g.tokens[field].(json.Number); isNumber {
			number, _ := expiry.Float64()
			return number
		}
	}
	written, _ := g.parent[refreshedField].(string)
	if refreshed, err := time.Parse(time.RFC3339, written); err == nil {
		return float64(refreshed.Unix())
	}
	return 0
}

func (g grant) update(renewal grant) {
	copyFields[string](g.tokens, renewal.tokens, refreshFields...)
	copyFields[string](g.tokens, renewal.tokens, accessFields...)
	copyFields[json.Number](g.tokens, renewal.tokens, expiryFields...)
	copyFields[string](g.parent, renewal.parent, refreshedField)
}

// copyFields leaves out a field whose value is not a T.
func copyFields[T string | json.Number](to, from document, fields ...string) {
	for _, field := range fields {
		if value, fits := from[field].(T); fits {
			to[field] = value
		}
	}
}
