// Package kube is the provider's client of a Kubernetes API server: discovery, the
// requests on one object, lists and watches, each tried again through faults that may
// pass. It knows nothing of Terraform, and decides nothing about an object's content.
package kube

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // registers the auth provider that a kubeconfig may name
)

// Client is one API server, and what has been learnt of its kinds. It connects on
// first use, and is safe for concurrent use.
type Client struct {
	limits  Limits
	connect func() (*connection, error)
	// unreachableSince is when a connection first failed, and nil once one succeeds.
	unreachableSince atomic.Pointer[time.Time]
	// resources holds what discovery said of each apiVersion.
	resources memo[[]metav1.APIResource]
}

// Limits bound the time that a Client spends.
type Limits struct {
	// Request is for one try.
	Request time.Duration
	// Retry is for all tries of one request. With zero, there is only one.
	Retry time.Duration
}

type connection struct {
	config    *rest.Config
	transport http.RoundTripper
}

// New returns a client. Each request fails with the error of configure, if it has one.
func New(configure func() (*rest.Config, error), limits Limits) *Client {
	return &Client{limits: limits, connect: sync.OnceValues(func() (*connection, error) {
		config, err := configure()
		if err != nil {
			return nil, err
		}
		config = dynamic.ConfigFor(config)
		config.AcceptContentTypes, config.UserAgent = "application/json", "terraform-provider-morph"
		config.WarningHandler = rest.NoWarnings{}
		config.QPS = -1 // Terraform's parallelism is the limit
		config.Wrap(func(next http.RoundTripper) http.RoundTripper { return network{next} })
		transport, err := rest.TransportFor(config)
		return &connection{config, transport}, err
	})}
}

// attempt is one try of a request.
type attempt struct {
	*rest.RESTClient
	ctx       context.Context
	transport http.RoundTripper
	// retryAfter is the header of the last answer.
	retryAfter string
}

// once runs one try, within the limit for a request.
func (c *Client) once(ctx context.Context, try func(*attempt) error) (*attempt, error) {
	a := &attempt{}
	connected, err := c.connect()
	if err != nil {
		return a, err
	}
	var cancel context.CancelFunc
	a.ctx, cancel = context.WithTimeout(ctx, c.limits.Request)
	defer cancel()
	a.transport = connected.transport
	if a.RESTClient, err = rest.UnversionedRESTClientForConfigAndClient(connected.config, &http.Client{Transport: a}); err != nil {
		return a, err
	}
	return a, try(a)
}

// RoundTrip gives each request the attempt's context, and notes how long its answer asks us to wait.
func (a *attempt) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := a.transport.RoundTrip(request.WithContext(a.ctx))
	if err == nil {
		a.retryAfter = response.Header.Get("Retry-After")
	}
	return response, err
}

// Verb and Get turn off client-go's own retries, which know no time limit.
func (a *attempt) Verb(verb string) *rest.Request { return a.RESTClient.Verb(verb).MaxRetries(0) }

func (a *attempt) Get() *rest.Request { return a.Verb(http.MethodGet) }

func bodyOf(result rest.Result) ([]byte, error) {
	body, _ := result.Raw()
	return body, result.Error() // unlike Raw's, this error has the server's message
}

func decodeObject(body []byte, err error) (map[string]any, error) {
	if err != nil {
		return nil, err
	}
	var live unstructured.Unstructured
	if live.UnmarshalJSON(body) != nil || live.GetName() == "" { // the error would quote a Secret
		return nil, errors.New("the server's answer is not a Kubernetes object")
	}
	return live.Object, nil
}

// memo shares one answer for each key. It keeps no error.
type memo[T any] struct{ answers sync.Map }

func (m *memo[T]) get(key string, ask func() (T, error)) (T, error) {
	answer, _ := m.answers.LoadOrStore(key, sync.OnceValues(ask))
	value, err := answer.(func() (T, error))()
	if err != nil {
		m.forget(key)
	}
	return value, err
}

func (m *memo[T]) forget(key string) { m.answers.Delete(key) }
