package provider

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/morphcheck/morphcheck/morph"
)

type fields = map[string]any

// harness drives the provider as Terraform would, against a loopback server that
// holds one ConfigMap.
type harness struct {
	*testing.T
	provider *server
	api      *httptest.Server
	typeName string
	state    *tfprotov6.DynamicValue
	private  []byte

	mutex  sync.Mutex
	stored fields
	writes int
	// fault answers a request in the server's place, if it returns true.
	fault func(http.ResponseWriter, *http.Request) bool
}

func newHarness(t *testing.T) *harness {
	for _, variable := range os.Environ() { // no test may find a real cluster
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "KUBE") {
			t.Setenv(name, "")
		}
	}
	h := &harness{T: t, provider: New().(*server), typeName: "morph_manifest"}
	h.provider.limits.dependency, h.provider.limits.publication = 300*time.Millisecond, 10*time.Second
	h.provider.limits.vacancy = 100 * time.Millisecond
	h.api = httptest.NewTLSServer(h)
	t.Cleanup(h.api.Close)
	h.state, _ = h.resourceType().absent()
	h.connect(fields{"retry_for": "0s"})
	return h
}

func (h *harness) resourceType() *resourceType { return h.provider.resources[h.typeName] }

// connect starts a new run, with good settings and then the given ones.
func (h *harness) connect(more fields) {
	settings := fields{"host": h.api.URL, "cluster_ca_certificate": h.certificate(), "token": "good"}
	maps.Copy(settings, more)
	require.Empty(h, h.configure(settings))
}

func (h *harness) certificate() string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: h.api.Certificate().Raw}))
}

func (h *harness) setFault(fault func(http.ResponseWriter, *http.Request) bool) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.fault = fault
}

func (h *harness) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.mutex.Lock()
	fault := h.fault
	h.mutex.Unlock()
	if fault == nil || !fault(w, r) {
		h.serve(w, r)
	}
}

func (h *harness) serve(w http.ResponseWriter, r *http.Request) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	switch {
	case r.Header.Get("Authorization") != "Bearer good":
		refuse(w, http.StatusUnauthorized, metav1.StatusReasonUnauthorized, "")
	case r.URL.Path == "/apis":
		answer(w, http.StatusOK, fields{"kind": "APIGroupList", "groups": []any{fields{"name": "apps"}}})
	case r.URL.Path == "/api/v1":
		answer(w, http.StatusOK, fields{"kind": "APIResourceList", "apiVersion": "v1", "resources": []any{fields{"name": "configmaps", "kind": "ConfigMap", "namespaced": true}}})
	case r.URL.Path != "/api/v1/namespaces/default/configmaps/a":
		http.NotFound(w, r)
	case r.Method == http.MethodPatch:
		body, _ := io.ReadAll(r.Body)
		h.stored = nil
		_ = json.Unmarshal(body, &h.stored)
		h.writes++
		owned := fields{}
		for key := range h.stored["data"].(fields) {
			owned["f:"+key] = fields{}
		}
		maps.Copy(h.stored["metadata"].(fields), fields{"uid": "one", "resourceVersion": strconv.Itoa(h.writes), "managedFields": []any{
			fields{"manager": r.URL.Query().Get("fieldManager"), "operation": "Apply", "fieldsV1": fields{"f:data": owned}}}})
		answer(w, http.StatusOK, h.stored)
	case h.stored == nil:
		refuse(w, http.StatusNotFound, metav1.StatusReasonNotFound, "a")
	default:
		answer(w, http.StatusOK, h.stored)
		if r.Method == http.MethodDelete {
			h.stored = nil
		}
	}
}

func answer(w http.ResponseWriter, code int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(body)
}

func refuse(w http.ResponseWriter, code int32, reason metav1.StatusReason, name string) {
	answer(w, int(code), metav1.Status{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusFailure,
		Code: code, Reason: reason, Message: string(reason), Details: &metav1.StatusDetails{Name: name}})
}

// encode makes the attributes named in unknown so.
func (h *harness) encode(block fields, t tftypes.Type, unknown ...string) *tfprotov6.DynamicValue {
	value, found := morph.ToType(block, t)
	require.NoError(h, found.Err())
	values := attributesOf(value)
	for _, name := range unknown {
		values[name] = tftypes.NewValue(values[name].Type(), tftypes.UnknownValue)
	}
	encoded, err := tfprotov6.NewDynamicValue(t, tftypes.NewValue(t, map[string]tftypes.Value(values)))
	require.NoError(h, err)
	return &encoded
}

func errorsOf(diagnostics []*tfprotov6.Diagnostic) string {
	var text strings.Builder
	for _, d := range diagnostics {
		if d.Severity == tfprotov6.DiagnosticSeverityError {
			text.WriteString(d.Summary + ": " + d.Detail + "\n")
		}
	}
	return text.String()
}

func (h *harness) configure(settings fields, unknown ...string) string {
	resp, err := h.provider.ConfigureProvider(h.Context(), &tfprotov6.ConfigureProviderRequest{Config: h.encode(settings, providerSchema().ValueType(), unknown...)})
	require.NoError(h, err)
	return errorsOf(resp.Diagnostics)
}

func resourceWith(value string) fields {
	return fields{"manifest": fields{"apiVersion": "v1", "kind": "ConfigMap", "metadata": fields{"name": "a", "namespace": "default"}, "data": fields{"key": value}}}
}

func (h *harness) plan(config fields) *tfprotov6.PlanResourceChangeResponse {
	resp, err := h.provider.PlanResourceChange(h.Context(), &tfprotov6.PlanResourceChangeRequest{
		TypeName: h.typeName, PriorState: h.state, PriorPrivate: h.private, Config: h.encode(config, h.resourceType().valueType)})
	require.NoError(h, err)
	return resp
}

// apply destroys if config is nil. Like refresh, it returns the errors.
func (h *harness) apply(ctx context.Context, config fields) string {
	req := &tfprotov6.ApplyResourceChangeRequest{TypeName: h.typeName, PriorState: h.state, PlannedPrivate: h.private}
	req.PlannedState, _ = h.resourceType().absent()
	if config != nil {
		planned := h.plan(config)
		require.Empty(h, errorsOf(planned.Diagnostics))
		req.PlannedState, req.PlannedPrivate = planned.PlannedState, planned.PlannedPrivate
		req.Config = h.encode(config, h.resourceType().valueType)
	}
	resp, err := h.provider.ApplyResourceChange(ctx, req)
	require.NoError(h, err)
	h.state, h.private = resp.NewState, resp.Private
	require.True(h, h.resource().block.known("manifest", "object") || !h.resource().exists())
	return errorsOf(resp.Diagnostics)
}

func (h *harness) refresh() string {
	resp, err := h.provider.ReadResource(h.Context(), &tfprotov6.ReadResourceRequest{TypeName: h.typeName, CurrentState: h.state, Private: h.private})
	require.NoError(h, err)
	h.state, h.private = resp.NewState, resp.Private
	return errorsOf(resp.Diagnostics)
}

func (h *harness) resource() resource {
	decoded, err := h.resourceType().decode(h.state, h.private)
	require.NoError(h, err)
	return decoded
}
