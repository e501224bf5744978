package mockmodel

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// Maker stands in for the servers of the CLIs' makers. It is a proxy that answers for every name itself, under a
// made-up certificate authority, and connects to nothing but its own loopback server.
type Maker struct {
	Account

	model         *Server
	proxy, site   *httptest.Server
	authority     *x509.Certificate
	key           *ecdsa.PrivateKey
	mutex         sync.Mutex
	hosts, models []string
}

// StartMaker serves the model under any name until Close.
func (s *Server) StartMaker() (*Maker, error) {
	m := &Maker{model: s}
	var err error
	if m.key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader); err != nil {
		return nil, err
	}
	authority := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Made-up authority"}, IsCA: true, BasicConstraintsValid: true,
		KeyUsage: x509.KeyUsageCertSign,
	}
	signed, err := m.sign(authority, authority)
	if err != nil {
		return nil, err
	}
	if m.authority, err = x509.ParseCertificate(signed); err != nil {
		return nil, err
	}
	m.site = httptest.NewUnstartedServer(http.HandlerFunc(m.answer))
	m.site.TLS = &tls.Config{GetCertificate: m.certify}
	m.site.Config.ErrorLog = log.New(io.Discard, "", 0) // CLIs hang up in the middle of a handshake
	m.site.StartTLS()
	m.proxy = httptest.NewServer(http.HandlerFunc(m.tunnel))
	return m, nil
}

// Close stops the maker.
func (m *Maker) Close() {
	m.proxy.Close()
	m.site.CloseClientConnections()
	m.site.Close()
}

// Configure returns the variables of a user who is behind this proxy, and saves its authority in their home.
func (m *Maker) Configure(home string) ([]string, error) {
	file := filepath.Join(home, "authority.pem")
	variables := []string{
		"HTTPS_PROXY=" + m.proxy.URL, "NO_PROXY=127.0.0.1", "NODE_EXTRA_CA_CERTS=" + file, "SSL_CERT_FILE=" + file,
	}
	encoded := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: m.authority.Raw})
	return variables, os.WriteFile(file, encoded, 0o600)
}

// Asked returns every host that was connected to, and those at which the model was called.
func (m *Maker) Asked() (hosts, models []string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return slices.Clone(m.hosts), slices.Clone(m.models)
}

func (m *Maker) note(list *[]string, address string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if host := strings.TrimSuffix(address, ":443"); !slices.Contains(*list, host) {
		*list = append(*list, host)
	}
}

func (m *Maker) sign(template, parent *x509.Certificate) ([]byte, error) {
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(24*time.Hour)
	return x509.CreateCertificate(rand.Reader, template, parent, &m.key.PublicKey, m.key)
}

func (m *Maker) certify(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	signed, err := m.sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: hello.ServerName}, DNSNames: []string{hello.ServerName},
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}, m.authority)
	return &tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: m.key}, err
}

func (m *Maker) tunnel(w http.ResponseWriter, r *http.Request) {
	m.note(&m.hosts, r.Host)
	site, err := net.Dial("tcp", m.site.Listener.Addr().String())
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer site.Close()
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(site, client)
		_ = site.Close()
	}()
	_, _ = io.Copy(client, site)
}

func (m *Maker) answer(w http.ResponseWriter, r *http.Request) {
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/token"):
		m.renew(w, r)
	case strings.HasSuffix(path, "/accounts/check"):
		sendJSON(w, http.StatusOK, map[string][]map[string]string{"accounts": {{
			"id": "made-up", "workspace_backend_origin": "https://chatgpt.com", "account_routing_override": "NO_CONSTRAINT",
		}}})
	case r.Header.Get("Upgrade") != "":
		w.WriteHeader(http.StatusUpgradeRequired) // codex then does without its WebSocket
	case r.Method != http.MethodPost:
		http.NotFound(w, r)
	default:
		if strings.HasSuffix(path, "/responses") {
			r.URL.Path = "/v1/responses"
		}
		before := len(m.model.Requests())
		m.model.listener.Config.Handler.ServeHTTP(w, r)
		if len(m.model.Requests()) > before {
			m.note(&m.models, r.Host)
		}
	}
}
