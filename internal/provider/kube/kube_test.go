package kube_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/provider/kube"
)

type fields = map[string]any

const (
	pools   = "/apis/example.com/v2/namespaces/default/pools"
	poolURL = pools + "/a"
)

var poolID = object.ID{Group: "example.com", Kind: "Pool", Namespace: "default", Name: "a"}

func answer(w http.ResponseWriter, code int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(body)
}

func refuse(w http.ResponseWriter, err *apierrors.StatusError) {
	err.ErrStatus.APIVersion, err.ErrStatus.Kind = "v1", "Status"
	answer(w, int(err.ErrStatus.Code), err.ErrStatus)
}

func always(code int, body any) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { answer(w, code, body) }
}

func refusing(err *apierrors.StatusError) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { refuse(w, err) }
}

func notFound() *apierrors.StatusError { return apierrors.NewNotFound(schema.GroupResource{}, "a") }

func conflict() *apierrors.StatusError {
	return apierrors.NewConflict(schema.GroupResource{}, "a", errors.New("it has changed"))
}

func pool(uid, manager string) fields {
	return fields{"apiVersion": "example.com/v2", "kind": "Pool",
		"metadata": fields{"name": "a", "uid": uid, "resourceVersion": "7", "managedFields": []any{fields{"manager": manager}}}}
}

// connect returns a client of a loopback server that has the kinds Pool and Zone in example.com/v2.
func connect(t *testing.T, handlers map[string]http.HandlerFunc) *kube.Client {
	mux := http.NewServeMux()
	mux.Handle("/apis", always(http.StatusOK, fields{"groups": []any{fields{"name": "example.com", "versions": []any{fields{"groupVersion": "example.com/v2"}}}}}))
	mux.Handle("/apis/example.com/v2", always(http.StatusOK, fields{"resources": []any{
		fields{"name": "pools", "kind": "Pool", "namespaced": true}, fields{"name": "zones", "kind": "Zone"},
		fields{"name": "pools/status", "kind": "Pool", "namespaced": true}, fields{"name": "pools/scale", "kind": "Scale", "namespaced": true}}}))
	for pattern, handler := range handlers {
		mux.Handle(pattern, handler)
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return kube.New(func() (*rest.Config, error) { return &rest.Config{Host: server.URL}, nil }, kube.Limits{Request: 10 * time.Second, Retry: 10 * time.Second})
}

func poolIn(t *testing.T, handlers map[string]http.HandlerFunc) *kube.Object {
	o, err := connect(t, handlers).Object(t.Context(), "example.com/v2", poolID)
	require.NoError(t, err)
	return o
}

// inTurn answers each request with the next handler, and stays with the last.
func inTurn(handlers ...http.HandlerFunc) http.HandlerFunc {
	var requests atomic.Int64
	return func(w http.ResponseWriter, r *http.Request) {
		handlers[min(int(requests.Add(1)), len(handlers))-1](w, r)
	}
}

func TestDiscovery(t *testing.T) {
	client := connect(t, map[string]http.HandlerFunc{
		"/version":                        always(http.StatusOK, fields{"minor": "34+"}),
		"/openapi/v3/apis/example.com/v2": always(http.StatusOK, fields{"openapi": "3.0.0"}),
	})
	assert.True(t, client.Serves(t.Context(), "example.com/v2", "Pool"))
	assert.False(t, client.Serves(t.Context(), "example.com/v1", "Pool"))
	assert.False(t, client.Serves(t.Context(), "example.com/v2", "pool"))
	assert.False(t, client.Serves(t.Context(), "example.com/v2", "Scale"), "the kind of a subresource")

	zone, err := client.Object(t.Context(), "example.com/v2", object.ID{Kind: "Zone", Namespace: "default", Name: "a"})
	require.NoError(t, err)
	assert.Empty(t, zone.ID.Namespace)

	minor, err := client.Minor(t.Context())
	require.NoError(t, err)
	assert.Equal(t, 34, minor)
	for version, isPublished := range map[string]bool{"example.com/v2": true, "example.com/v1": false} {
		_, document, err := client.OpenAPI(t.Context(), version)
		require.NoError(t, err)
		assert.Equal(t, isPublished, document != nil, version)
	}
}

func TestFindBelievesOnlyTheAPIServer(t *testing.T) {
	find := func(apiVersion string, handler http.HandlerFunc) (map[string]any, error) {
		_, live, err := connect(t, map[string]http.HandlerFunc{poolURL: handler}).Find(t.Context(), apiVersion, poolID)
		return live, err
	}
	live, err := find("example.com/v1", inTurn(refusing(apierrors.NewServiceUnavailable("")), always(http.StatusOK, pool("one", ""))))
	require.NoError(t, err)
	assert.Equal(t, "example.com/v2", live["apiVersion"], "the version that is still served")

	live, err = find("example.com/v2", refusing(notFound()))
	require.NoError(t, err)
	assert.Nil(t, live)

	_, err = find("example.com/v2", http.NotFound)
	assert.Error(t, err, "a proxy's page does not say that the object is gone")
}

func TestCreateThatMeetsAnObject(t *testing.T) {
	lost := refusing(apierrors.NewInternalError(errors.New("lost")))
	for name, test := range map[string]struct {
		patch, get   http.HandlerFunc
		isOwnManager bool
		want         error
	}{
		"a twin with our manager's name": {refusing(conflict()), always(http.StatusOK, pool("one", "ours")), false, kube.ErrExists},
		"a twin":                         {refusing(conflict()), always(http.StatusOK, pool("one", "theirs")), true, kube.ErrExists},
		"our own, sent twice by a proxy": {refusing(conflict()), always(http.StatusOK, pool("one", "ours")), true, nil},
		"our own, whose answer was lost": {inTurn(lost, refusing(conflict())), inTurn(lost, always(http.StatusOK, pool("one", "ours"))), false, nil},
	} {
		o := poolIn(t, map[string]http.HandlerFunc{"PATCH " + poolURL: test.patch, "GET " + poolURL: test.get})
		_, _, err := o.Apply(t.Context(), kube.Apply{Body: fields{"metadata": fields{"resourceVersion": "1"}}, FieldManager: "ours",
			IsOwnManager: test.isOwnManager, Landed: func(live map[string]any) bool { return live != nil }})
		assert.ErrorIs(t, err, test.want, name)
	}
}

func TestWritesStopAtAnotherObject(t *testing.T) {
	o := poolIn(t, map[string]http.HandlerFunc{poolURL: refusing(conflict()), "GET " + poolURL: always(http.StatusOK, pool("two", ""))})
	_, _, err := o.Apply(t.Context(), kube.Apply{Body: pool("one", ""), Landed: func(map[string]any) bool { return false }})
	assert.ErrorIs(t, err, kube.ErrReplaced)
	assert.ErrorIs(t, o.Amend(t.Context(), pool("one", ""), func(map[string]any) ([]byte, error) { return []byte("{}"), nil }), kube.ErrReplaced)
	assert.NoError(t, o.Delete(t.Context(), "one", metav1.DeletePropagationBackground))
}

func TestListReadsAllPages(t *testing.T) {
	page := func(next string) http.HandlerFunc {
		return always(http.StatusOK, fields{"apiVersion": "example.com/v2", "kind": "PoolList", "metadata": fields{"continue": next}, "items": []any{pool("one", "")}})
	}
	all, err := poolIn(t, map[string]http.HandlerFunc{pools: inTurn(page("more"), page(""))}).List(t.Context(), "default", "", "")
	require.NoError(t, err)
	assert.Len(t, all, 2)
}

func TestFollowSeesTheLastFormOfADeletedObject(t *testing.T) {
	o := poolIn(t, map[string]http.HandlerFunc{pools: always(http.StatusOK, fields{"type": "DELETED", "object": pool("last", "")})})
	var seen []string
	require.NoError(t, o.Follow(t.Context(), pool("first", ""), func(live map[string]any) (string, error) {
		if seen = append(seen, string(kube.Metadata(live).GetUID())); live != nil {
			return "it is still there", nil
		}
		return "", nil
	}))
	assert.Equal(t, []string{"first", "last", ""}, seen)
}

func TestRetryable(t *testing.T) {
	internal := func(message string) error { return apierrors.NewInternalError(errors.New(message)) }
	goneVersion := internal("request to convert CR to an invalid group/version: example.com/v1")
	for _, err := range []error{internal("failed calling webhook"), apierrors.NewTooManyRequests("", 1), conflict()} {
		assert.True(t, kube.Retryable(err), err)
	}
	for _, err := range []error{nil, notFound(), goneVersion, internal("webhook denied the request"), apierrors.NewUnauthorized(""),
		apierrors.NewApplyConflict([]metav1.StatusCause{{Type: metav1.CauseTypeFieldManagerConflict}}, "")} {
		assert.False(t, kube.Retryable(err), err)
	}
	assert.True(t, kube.IsGoneVersion(goneVersion))
}

func TestPollSaysWhatWasPending(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	assert.EqualError(t, kube.Poll(ctx, func() (string, error) {
		cancel()
		return "no pod is ready", nil
	}), "no pod is ready: context canceled")
}
