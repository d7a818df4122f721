//go:build acceptance

package provider_test

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
)

// fault spoils the answers to some requests.
type fault struct {
	Method, Path, Message string
	// Answer is a status code, or "drop".
	Answer any
	// Lands is set if the request reaches the server all the same.
	Lands bool
	Times int
	met   int
}

// faultyProxy stands on loopback before the test's API server.
type faultyProxy struct {
	mutex  sync.Mutex
	faults []fault
}

func (p *faultyProxy) start(t *testing.T, cluster *rest.Config) string {
	target, err := url.Parse(cluster.Host)
	require.NoError(t, err)
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.Transport, err = rest.TransportFor(cluster)
	require.NoError(t, err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f, spoiled := p.take(r)
		if !spoiled {
			forward.ServeHTTP(w, r)
			return
		}
		if f.Lands {
			forward.ServeHTTP(httptest.NewRecorder(), r)
		}
		code, isCode := f.Answer.(float64)
		if !isCode {
			panic(http.ErrAbortHandler)
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(int(code))
		_ = json.NewEncoder(w).Encode(map[string]any{"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": code, "message": f.Message})
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func (p *faultyProxy) take(r *http.Request) (fault, bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for i, f := range p.faults {
		if f.met < cmp.Or(f.Times, 1) && f.Method == r.Method && regexp.MustCompile(f.Path).MatchString(r.URL.RequestURI()) {
			p.faults[i].met++
			return f, true
		}
	}
	return fault{}, false
}

// set replaces the faults, and returns those of the old ones that no request met.
func (p *faultyProxy) set(faults []fault) (unmet []fault) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, f := range p.faults {
		if f.met == 0 {
			unmet = append(unmet, f)
		}
	}
	p.faults = faults
	return unmet
}
