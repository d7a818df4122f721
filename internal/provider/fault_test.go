package provider

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/schema"
)

func always(handler http.HandlerFunc) func(*harness) {
	return func(h *harness) {
		h.setFault(func(w http.ResponseWriter, r *http.Request) bool { handler(w, r); return true })
	}
}

func hang(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body) // or the server would not see the client leave
	<-r.Context().Done()
}

func TestFaultsLeaveTheStateWhole(t *testing.T) {
	for _, test := range []struct {
		name, want string
		fault      func(*harness)
	}{
		{"down", "The cluster cannot be reached", func(h *harness) { h.api.Close() }},
		{"slow", "Timed out", func(h *harness) {
			h.provider.limits.request = 200 * time.Millisecond
			h.connect(fields{"retry_for": "0s"})
			always(hang)(h)
		}},
		{"throttling", "The cluster is throttling requests", always(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "0")
			refuse(w, http.StatusTooManyRequests, metav1.StatusReasonTooManyRequests, "")
		})},
		{"bad credentials", "The cluster refused the provider's credentials", func(h *harness) {
			h.connect(fields{"token": "bad", "retry_for": "1h"})
		}},
		{"a bad certificate", "certificate", func(h *harness) { h.connect(fields{"cluster_ca_certificate": "", "retry_for": "1h"}) }},
		{"a failing credential plugin", "getting credentials", func(h *harness) {
			h.connect(fields{"token": "", "retry_for": "1h", "exec": []any{fields{"api_version": "client.authentication.k8s.io/v1", "command": "no-such-plugin"}}})
		}},
		{"forbidden", "Forbidden", func(h *harness) {
			h.connect(fields{"retry_for": "1h"})
			always(func(w http.ResponseWriter, _ *http.Request) {
				refuse(w, http.StatusForbidden, metav1.StatusReasonForbidden, "")
			})(h)
		}},
		{"a proxy's 404", "could not find", always(http.NotFound)},
		{"a login page", "answer is not", always(func(w http.ResponseWriter, _ *http.Request) { answer(w, http.StatusOK, "log in") })},
		{"no cluster", "no cluster is configured", func(h *harness) { h.configure(fields{}) }},
	} {
		t.Run(test.name, func(t *testing.T) {
			h := newHarness(t)
			require.Empty(t, h.apply(t.Context(), resourceWith("one")))
			state, private := h.state, h.private
			test.fault(h)

			assert.Regexp(t, `^Cannot read ConfigMap "a": .*`+test.want, h.refresh())
			assert.Regexp(t, `^Cannot update ConfigMap "a": .*`+test.want, h.apply(t.Context(), resourceWith("two")))
			assert.Regexp(t, `^Cannot delete ConfigMap "a": .*`+test.want, h.apply(t.Context(), nil))
			assert.Equal(t, state, h.state)
			assert.Equal(t, private, h.private)

			h.state, _ = h.resourceType().absent()
			assert.Regexp(t, `^Cannot create ConfigMap "a": .*`+test.want, h.apply(t.Context(), resourceWith("one")))
			assert.False(t, h.resource().exists())
		})
	}
}

// spoilers answer a request wrongly, in ways that may pass.
func spoilers() map[string]http.HandlerFunc {
	status := func(code int32) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { refuse(w, code, "", "") }
	}
	return map[string]http.HandlerFunc{
		"429": status(http.StatusTooManyRequests), "500": status(http.StatusInternalServerError),
		"a page":  func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "bad gateway", http.StatusBadGateway) },
		"dropped": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"cut short": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "100")
			_, _ = io.WriteString(w, "{")
		},
	}
}

// Every other request is spoiled, be it of discovery, a read, a write or a delete.
func TestPassingFaultsAreOutlasted(t *testing.T) {
	for name, spoil := range spoilers() {
		for _, lands := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", lands: ", lands), func(t *testing.T) {
				h := newHarness(t)
				h.connect(fields{"retry_for": "1m", "kubernetes_version": "1.34"})
				var seen sync.Map
				h.setFault(func(w http.ResponseWriter, r *http.Request) bool {
					if _, again := seen.LoadOrStore(r.Method+r.URL.Path, true); again {
						return false
					}
					if lands {
						h.serve(httptest.NewRecorder(), r)
					}
					spoil(w, r)
					return true
				})
				for _, config := range []fields{resourceWith("one"), resourceWith("two")} {
					require.Empty(t, h.apply(t.Context(), config))
					seen.Clear()
				}
				assert.Equal(t, 2, h.writes, "a write that landed is not sent again")
				require.Empty(t, h.apply(t.Context(), nil))
				assert.Nil(t, h.stored)
			})
		}
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	h := newHarness(t)
	require.Empty(t, h.apply(t.Context(), resourceWith("one")))
	var requests atomic.Int32
	always(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.Header().Set("Retry-After", "7200")
		refuse(w, http.StatusTooManyRequests, metav1.StatusReasonTooManyRequests, "")
	})(h)
	h.connect(fields{"retry_for": "1h"})
	assert.Contains(t, h.refresh(), "retry_for is 1h")
	assert.EqualValues(t, 1, requests.Load())
}

func TestRefusalWithCode500FailsAtOnce(t *testing.T) {
	h := newHarness(t)
	h.connect(fields{"retry_for": "1h"})
	h.setFault(func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPatch {
			refuse(w, http.StatusInternalServerError, `admission webhook "a" denied the request: hunter2 is weak`, "")
		}
		return r.Method == http.MethodPatch
	})
	config := resourceWith("one")
	config["manifest_wo"] = fields{"data": fields{"password": "hunter2"}}
	assert.Contains(t, h.apply(t.Context(), config), "denied the request: (hidden) is weak")
}

func TestWriteThatLandedIsASuccess(t *testing.T) {
	for _, code := range []int32{http.StatusBadRequest, http.StatusGatewayTimeout} {
		h := newHarness(t)
		h.setFault(func(w http.ResponseWriter, r *http.Request) bool {
			if r.Method != http.MethodGet {
				h.serve(httptest.NewRecorder(), r)
				refuse(w, code, "", "")
			}
			return r.Method != http.MethodGet
		})
		for _, config := range []fields{resourceWith("one"), resourceWith("two"), nil} {
			assert.Empty(t, h.apply(t.Context(), config))
		}
	}
}

func TestFailedUpdateIsFoundByTheNextRefresh(t *testing.T) {
	h := newHarness(t)
	require.Empty(t, h.apply(t.Context(), resourceWith("one")))
	var cut atomic.Bool
	h.setFault(func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPatch {
			h.serve(httptest.NewRecorder(), r)
			cut.Store(true)
		}
		if cut.Load() {
			refuse(w, http.StatusBadGateway, "", "")
		}
		return cut.Load()
	})
	more := resourceWith("one")
	more["manifest"].(fields)["data"] = fields{"key": "one", "more": "x"}
	require.NotEmpty(t, h.apply(t.Context(), more))

	h.setFault(nil)
	require.Empty(t, h.refresh())
	assert.Contains(t, h.plan(resourceWith("one")).Diagnostics[0].Detail, "data.more: will be removed")
	require.Empty(t, h.apply(t.Context(), resourceWith("one")))
	assert.Equal(t, fields{"key": "one"}, h.stored["data"])
}

func TestObjectMadeAnewSurvives(t *testing.T) {
	for _, refreshes := range []bool{false, true} {
		h := newHarness(t)
		require.Empty(t, h.apply(t.Context(), resourceWith("one")))
		h.stored["metadata"].(fields)["uid"] = "theirs"
		if refreshes {
			require.Empty(t, h.refresh())
		} else {
			assert.Contains(t, h.apply(t.Context(), resourceWith("two")), "made anew since the plan")
			h.connect(nil)
		}
		require.Empty(t, h.apply(t.Context(), nil))
		assert.NotNil(t, h.stored)
		assert.False(t, h.resource().exists())
	}
}

func TestDeleteHasItsOptions(t *testing.T) {
	h := newHarness(t)
	config := resourceWith("one")
	config["delete_cascade"] = "orphan"
	require.Empty(t, h.apply(t.Context(), config))
	var options []byte
	h.setFault(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodDelete {
			options, _ = io.ReadAll(r.Body)
		}
		return false
	})
	require.Empty(t, h.apply(t.Context(), nil))
	assert.JSONEq(t, `{"kind": "DeleteOptions", "apiVersion": "v1", "preconditions": {"uid": "one"}, "propagationPolicy": "Orphan"}`, string(options))
}

func TestAdoptedObjectIsNeitherTaintedNorDeletedAtItsOldAddress(t *testing.T) {
	h := newHarness(t)
	require.Empty(t, h.apply(t.Context(), resourceWith("one")))
	oldState, oldPrivate := h.state, h.private
	config := resourceWith("two")
	config["if_exists"], config["wait"], config["timeouts"] = "adopt", []any{fields{"fields": fields{"data.ready": "*"}}}, []any{fields{"create": "1s"}}
	h.state, _ = h.resourceType().absent()
	assert.Contains(t, h.apply(t.Context(), config), "the next apply adopts it again")
	assert.False(t, h.resource().exists())

	h.state, h.private = oldState, oldPrivate
	require.Empty(t, h.apply(t.Context(), nil))
	assert.NotNil(t, h.stored)
}

// The object is gone before any read could see it ready.
func TestWaitSeesTheLastFormOfADeletedObject(t *testing.T) {
	for last, want := range map[string]string{"yes": "^$", "no": "the outcome is unknown"} {
		h := newHarness(t)
		h.setFault(func(w http.ResponseWriter, r *http.Request) bool {
			if r.URL.Query().Get("watch") == "" {
				return false
			}
			assert.Equal(t, "1", r.URL.Query().Get("resourceVersion"))
			object := h.stored
			h.stored, object["data"] = nil, fields{"ready": last}
			answer(w, http.StatusOK, fields{"type": "DELETED", "object": object})
			return true
		})
		config := resourceWith("one")
		config["wait"] = []any{fields{"fields": fields{"data.ready": "yes"}}}
		assert.Regexp(t, want, h.apply(t.Context(), config))
	}
}

func TestCreatedObjectIsInTheState(t *testing.T) {
	for _, test := range []struct {
		name, want, timeout string
		// after answers each request from the write on, which it has stored.
		after func(w http.ResponseWriter, r *http.Request, interrupt func()) bool
	}{
		{"the wait times out", "Timed out: data.ready is not set.*timeouts.create is 2s", "2s",
			func(http.ResponseWriter, *http.Request, func()) bool { return false }},
		{"the wait is interrupted", "Interrupted", "1h", func(_ http.ResponseWriter, r *http.Request, interrupt func()) bool {
			if r.Method == http.MethodGet {
				interrupt()
			}
			return false
		}},
		{"the wait is refused", "credentials", "1h", func(w http.ResponseWriter, r *http.Request, _ func()) bool {
			if r.Method == http.MethodGet {
				refuse(w, http.StatusUnauthorized, metav1.StatusReasonUnauthorized, "")
			}
			return r.Method == http.MethodGet
		}},
		{"the write is interrupted", "Interrupted", "1h", func(w http.ResponseWriter, r *http.Request, interrupt func()) bool {
			if r.Method == http.MethodPatch {
				interrupt()
				hang(w, r)
			}
			return r.Method == http.MethodPatch
		}},
	} {
		t.Run(test.name, func(t *testing.T) {
			h := newHarness(t)
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			var written atomic.Bool
			h.setFault(func(w http.ResponseWriter, r *http.Request) bool {
				if r.Method == http.MethodPatch {
					written.Store(true)
					h.serve(httptest.NewRecorder(), r)
					r = r.Clone(r.Context())
					if test.after(w, r, interrupt) {
						return true
					}
					r.Method = http.MethodGet // answers with what was stored
					h.serve(w, r)
					return true
				}
				return written.Load() && test.after(w, r, interrupt)
			})
			config := resourceWith("one")
			config["wait"], config["timeouts"] = []any{fields{"fields": fields{"data.ready": "*"}}}, []any{fields{"create": test.timeout}}
			assert.Regexp(t, test.want, h.apply(ctx, config))
			assert.Equal(t, "one", attributesOf(attributesOf(h.resource().Object)["metadata"]).text("uid"))
		})
	}
}

func TestGoneOnlyOnTheServersWord(t *testing.T) {
	h := newHarness(t)
	require.Empty(t, h.apply(t.Context(), resourceWith("one")))
	h.setFault(func(w http.ResponseWriter, r *http.Request) bool {
		if strings.Contains(r.URL.Path, "configmaps") {
			http.NotFound(w, r)
		}
		return strings.Contains(r.URL.Path, "configmaps")
	})
	assert.NotEmpty(t, h.refresh())
	assert.True(t, h.resource().exists())

	h.setFault(nil)
	h.stored = nil
	assert.Empty(t, h.refresh())
	assert.False(t, h.resource().exists())
}

func TestKindThatNeverAppears(t *testing.T) {
	h := newHarness(t)
	config := resourceWith("one")
	config["manifest"].(fields)["apiVersion"] = "example.org/v1"
	config["manifest"].(fields)["kind"] = "Crate"
	assert.Contains(t, h.apply(t.Context(), config), "the cluster does not serve this kind: Crate in example.org/v1")
}

type panicking struct{}

func (panicking) Validate(resource *manifest.Value, _ *schema.Schema) diag.List {
	if resource.Name() == "b" {
		panic("out of order")
	}
	return nil
}

func TestPanicIsOneResourcesDiagnostic(t *testing.T) {
	h := newHarness(t)
	h.provider.validator = panicking{}
	config := resourceWith("one")
	config["manifest"].(fields)["metadata"] = fields{"name": "b"}
	assert.Regexp(t, `(?s)^Cannot plan ConfigMap "b": This is a bug.*out of order`, errorsOf(h.plan(config).Diagnostics))
	assert.Empty(t, h.apply(t.Context(), resourceWith("one")))
}

func TestMistakesComeAtOnceWithTheirPaths(t *testing.T) {
	h := newHarness(t)
	config := resourceWith("one")
	config["manifest"].(fields)["imutable"] = true
	config["manifest"].(fields)["metadata"] = fields{"name": "A_", "namespace": "default"}
	config["on_destroy"] = "kept"
	config["timeouts"], config["wait"] = []any{fields{"delete": "soon"}}, []any{fields{"fields": fields{"a": "("}}}
	diagnostics := h.plan(config).Diagnostics
	var paths []*tftypes.AttributePath
	for _, d := range diagnostics {
		paths = append(paths, d.Attribute)
	}
	assert.Equal(t, []*tftypes.AttributePath{attributePath("on_destroy"), attributePath("timeouts"), attributePath("wait"), attributePath("manifest").WithAttributeName("imutable"),
		attributePath("manifest").WithAttributeName("metadata").WithAttributeName("name")}, paths)
	assert.Contains(t, errorsOf(diagnostics), `imutable: unknown field; did you mean "immutable"?`)
}
