package provider

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestMain doubles as a credential plugin.
func TestMain(m *testing.M) {
	if token := os.Getenv("PLUGIN_TOKEN"); token != "" {
		fmt.Printf(`{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": %q}}`, token)
		return
	}
	m.Run()
}

func (h *harness) kubeconfig() string {
	path := filepath.Join(h.TempDir(), "kubeconfig")
	require.NoError(h, os.WriteFile(path, fmt.Appendf(nil, `
clusters: [{name: test, cluster: {server: %q, insecure-skip-tls-verify: true}}]
users: [{name: good, user: {token: good}}, {name: bad, user: {token: bad}}]
contexts: [{name: good, context: {cluster: test, user: good}}, {name: bad, context: {cluster: test, user: bad}}]
current-context: bad`, h.api.URL), 0o600))
	return path
}

func TestAuthentication(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	for name, settings := range map[string]func(*harness) fields{
		"context": func(h *harness) fields { return fields{"config_path": h.kubeconfig(), "config_context": "good"} },
		"user": func(h *harness) fields {
			return fields{"config_paths": []any{h.kubeconfig()}, "config_context_auth_info": "good"}
		},
		"token and file": func(h *harness) fields { return fields{"config_path": h.kubeconfig(), "token": "good"} },
		"bare host": func(h *harness) fields {
			return fields{"host": h.api.Listener.Addr().String(), "insecure": true, "token": "good"}
		},
		"variables": func(h *harness) fields {
			h.Setenv("KUBE_HOST", h.api.URL)
			h.Setenv("KUBE_INSECURE", "true")
			h.Setenv("KUBE_TOKEN", "bad")
			return fields{"token": "good"}
		},
		"file by variable": func(h *harness) fields {
			h.Setenv("KUBE_CONFIG_PATHS", h.kubeconfig())
			h.Setenv("KUBE_CTX", "good")
			return fields{}
		},
		"OIDC": func(h *harness) fields {
			claims := base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"exp": %d}`, time.Now().Add(time.Hour).Unix()))
			token, path := "header."+claims+".signature", h.kubeconfig()
			text, err := os.ReadFile(path)
			require.NoError(h, err)
			user := fmt.Appendf(nil, "{auth-provider: {name: oidc, config: {idp-issuer-url: %q, client-id: test, id-token: %s}}}", h.api.URL, token)
			require.NoError(h, os.WriteFile(path, bytes.Replace(text, []byte("{token: bad}"), user, 1), 0o600))
			h.setFault(func(_ http.ResponseWriter, r *http.Request) bool {
				if r.Header.Get("Authorization") == "Bearer "+token {
					r.Header.Set("Authorization", "Bearer good")
				}
				return false
			})
			return fields{"config_path": path}
		},
		"exec": func(h *harness) fields {
			return fields{"host": h.api.URL, "cluster_ca_certificate": h.certificate(), "exec": []any{
				fields{"api_version": "client.authentication.k8s.io/v1", "command": self, "env": fields{"PLUGIN_TOKEN": "good"}}}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t)
			require.Empty(t, h.configure(settings(h)))
			assert.Empty(t, h.apply(t.Context(), resourceWith("one")))
			assert.Empty(t, h.apply(t.Context(), nil))
			assert.Nil(t, h.stored)
		})
	}
}

func TestBadSettings(t *testing.T) {
	h := newHarness(t)
	assert.Contains(t, h.configure(fields{"crds": []any{"no-such-folder"}}), "no-such-folder")
	assert.Contains(t, h.configure(fields{"kubernetes_version": "1.2"}), "choose one of")
	assert.Contains(t, h.configure(fields{"retry_for": "soon"}), `retry_for is "soon"`)

	require.Empty(t, h.configure(fields{"config_path": "no-such-file"}))
	assert.Contains(t, h.apply(t.Context(), resourceWith("one")), "no-such-file")

	h.Setenv("KUBECONFIG", h.kubeconfig())
	require.Empty(t, h.configure(fields{}))
	assert.Contains(t, h.apply(t.Context(), resourceWith("one")), "no cluster is configured")
}

func TestUnknownSettings(t *testing.T) {
	h := newHarness(t)
	require.Empty(t, h.apply(t.Context(), resourceWith("one")))
	always(func(http.ResponseWriter, *http.Request) { t.Error("the cluster was contacted") })(h)
	planned := func(value string) resource {
		resp := h.plan(resourceWith(value))
		require.Empty(t, errorsOf(resp.Diagnostics))
		decoded, err := h.resourceType().decode(resp.PlannedState, nil)
		require.NoError(t, err)
		return decoded
	}

	require.Empty(t, h.configure(fields{"host": h.api.URL}, "token"))
	assert.Empty(t, h.refresh())
	assert.Equal(t, "two", attributesOf(attributesOf(planned("two").Object)["data"]).text("key"))

	require.Empty(t, h.configure(fields{"host": h.api.URL}, "token", "crds"))
	assert.False(t, planned("one").Summary.UID.IsKnown(), "the cluster may be a new one")
	assert.False(t, attributesOf(planned("two").Object)["data"].IsKnown())
	assert.Equal(t, "a", attributesOf(attributesOf(planned("two").Object)["metadata"]).text("name"))

	h.setFault(nil)
	h.connect(nil)
	assert.Empty(t, h.refresh())
	require.Empty(t, h.configure(fields{"host": h.api.URL}, "crds"))
	assert.True(t, planned("one").Object.IsFullyKnown())
}
