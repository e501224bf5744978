package mockmodel

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"
)

// Account is a made-up subscription, whose refresh token works once. The zero value has had no refresh.
type Account struct {
	mutex               sync.Mutex
	refreshes, refusals int
	onRefresh           func()
}

// RefreshToken is the one that works after so many refreshes.
func RefreshToken(refreshes int) string { return fmt.Sprintf("made-up-refresh-%03d", refreshes) }

// Refreshes returns how many were granted, and how many were refused for a spent token.
func (a *Account) Refreshes() (granted, refused int) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.refreshes, a.refusals
}

// Reset makes the first token work again.
func (a *Account) Reset() {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.refreshes, a.refusals = 0, 0
}

// OnRefresh has do called when a token has been spent, and before its CLI is given the next.
func (a *Account) OnRefresh(do func()) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.onRefresh = do
}

// ExpiredLogin returns the file, from the home folder, in which a CLI has a login that is due for a refresh.
func ExpiredLogin(cli string) (file, content string) {
	expiry := time.Now().Add(-time.Hour)
	access, refresh := webToken(expiry), RefreshToken(0)
	switch cli {
	case "claude":
		return ".claude/.credentials.json", fmt.Sprintf(`{"claudeAiOauth":{"accessToken":%q,"refreshToken":%q,`+
			`"expiresAt":%d,"scopes":["user:inference"],"subscriptionType":"max"}}`, access, refresh, expiry.UnixMilli())
	case "codex":
		return ".codex/auth.json", fmt.Sprintf(`{"auth_mode":"chatgpt","tokens":{"id_token":%[1]q,"access_token":%[1]q,`+
			`"refresh_token":%q,"account_id":"made-up"},"last_refresh":"2020-01-01T00:00:00Z"}`, access, refresh)
	case "opencode":
		return ".local/share/opencode/auth.json", fmt.Sprintf(`{"openai":{"type":"oauth","access":%q,"refresh":%q,`+
			`"expires":%d,"accountId":"made-up"}}`, access, refresh, expiry.UnixMilli())
	}
	return "." + cli + "/oauth_creds.json", fmt.Sprintf(`{"access_token":%q,"refresh_token":%q,"token_type":"Bearer",`+
		`"expiry_date":%d}`, access, refresh, expiry.UnixMilli())
}

func webToken(expiry time.Time) string {
	claims := fmt.Sprintf(`{"exp":%d,"email":"me@example.com","https://api.openai.com/auth":`+
		`{"chatgpt_plan_type":"pro","chatgpt_account_id":"made-up","chatgpt_user_id":"made-up"}}`, expiry.Unix())
	encode := base64.RawURLEncoding.EncodeToString
	return encode([]byte(`{"alg":"none"}`)) + "." + encode([]byte(claims)) + ".c2ln"
}

func (a *Account) renew(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a request that is cut short has no token
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if !strings.Contains(string(body), RefreshToken(a.refreshes)) {
		a.refusals++
		sendJSON(w, http.StatusBadRequest, map[string]string{"error": "invalid_grant"})
		return
	}
	a.refreshes++
	if a.onRefresh != nil {
		a.onRefresh()
	}
	const lifetime = 8 * time.Hour
	token := webToken(time.Now().Add(lifetime))
	sendJSON(w, http.StatusOK, map[string]any{
		"access_token": token, "id_token": token, "refresh_token": RefreshToken(a.refreshes), "token_type": "Bearer",
		"expires_in": lifetime.Seconds(), "scope": "user:inference",
	})
}
