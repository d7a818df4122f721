package kube

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

// network marks the errors of the connection itself. It stands below authentication, so
// that those of a credential plugin are not among them.
type network struct{ next http.RoundTripper }

type networkError struct{ error }

func (e networkError) Unwrap() error { return e.error }

func (n network) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := n.next.RoundTrip(request)
	if err != nil {
		return nil, networkError{err}
	}
	response.Body = networkBody{response.Body}
	return response, nil
}

type networkBody struct{ io.ReadCloser }

func (b networkBody) Read(buffer []byte) (int, error) {
	n, err := b.ReadCloser.Read(buffer)
	if err != nil && !errors.Is(err, io.EOF) {
		err = networkError{err}
	}
	return n, err
}

// IsNetworkError reports whether a request got no whole answer.
func IsNetworkError(err error) bool { return errors.As(err, new(networkError)) }

// Retryable reports whether the same request may succeed later. A refusal, a bad
// certificate and bad credentials do not pass.
func Retryable(err error) bool {
	var status apierrors.APIStatus
	if errors.As(err, &status) {
		switch code := status.Status().Code; {
		case code >= http.StatusInternalServerError:
			return !isRefusal(status.Status().Message)
		case code == http.StatusConflict: // as between two updates of a quota
			return apierrors.IsConflict(err) && !apierrors.HasStatusCause(err, metav1.CauseTypeFieldManagerConflict)
		default:
			return code == http.StatusTooManyRequests || code == http.StatusRequestTimeout
		}
	}
	var operation *net.OpError
	var name *net.DNSError
	switch {
	case errors.As(err, new(*tls.CertificateVerificationError)), errors.As(err, new(tls.RecordHeaderError)),
		errors.As(err, &operation) && operation.Op == "remote error", // a TLS alert, as for a client certificate
		errors.As(err, &name) && name.IsNotFound:
		return false
	}
	return IsNetworkError(err)
}

const goneVersion = "convert CR to an invalid group/version"

// isRefusal knows the refusals that come with the code 500. They have no reason or cause to tell them by.
func isRefusal(message string) bool {
	return strings.Contains(message, "failed to create typed ") || strings.Contains(message, "failed to convert new object") ||
		strings.Contains(message, "denied the request") || strings.Contains(message, goneVersion)
}

// IsUndeclaredField reports whether the server refused a write for a field that its schema lacks.
func IsUndeclaredField(err error) bool { return says(err, "field not declared in schema") }

// IsGoneVersion reports whether the server refused a write because managedFields name a version that the CRD has dropped.
func IsGoneVersion(err error) bool { return says(err, goneVersion) }

func says(err error, words string) bool {
	var status apierrors.APIStatus
	return errors.As(err, &status) && strings.Contains(status.Status().Message, words)
}

func isUnreachable(err error) bool {
	var operation *net.OpError
	return errors.As(err, &operation) && (operation.Op == "dial" || operation.Op == "proxyconnect")
}

type ifReachableKey struct{}

// IfReachable marks the requests that a caller can do without. They are not tried again
// while no connection can be made.
func IfReachable(ctx context.Context) context.Context {
	return context.WithValue(ctx, ifReachableKey{}, true)
}

func backoff(first, longest time.Duration) wait.DelayFunc {
	return wait.Backoff{Duration: first, Factor: 2, Jitter: 0.5, Steps: math.MaxInt, Cap: longest}.DelayFunc()
}

// retry tries a request until it succeeds, fails for good, or has had its time.
func (c *Client) retry(ctx context.Context, try func(*attempt) error) error {
	var last error
	var pause time.Duration
	start, nextPause := time.Now(), backoff(100*time.Millisecond, 4*time.Second)
	err := wait.DelayFunc(func() time.Duration { return pause }).Until(ctx, true, true, func(ctx context.Context) (bool, error) {
		a, err := c.once(ctx, try)
		if last != nil && ctx.Err() != nil && err != nil {
			return false, ctx.Err() // the fault before says more
		}
		since := c.failingSince(start, err)
		if last = err; !Retryable(err) || ctx.Err() != nil || isUnreachable(err) && ctx.Value(ifReachableKey{}) != nil {
			return true, nil
		}
		left, asked := c.limits.Retry-time.Since(since), delayAskedFor(a.retryAfter, err)
		if left <= asked {
			last = fmt.Errorf("%w (retry_for is %s)", err, c.limits.Retry)
			return true, nil
		}
		pause = max(min(nextPause(), left), asked)
		return false, nil
	})
	if err != nil && last != nil {
		return fmt.Errorf("%w: %w", last, err)
	} else if err != nil {
		return err
	}
	return last
}

// failingSince lets all requests share one outage, or each resource would wait it out anew.
func (c *Client) failingSince(start time.Time, err error) time.Time {
	if !isUnreachable(err) {
		c.unreachableSince.Store(nil)
		return start
	}
	now := time.Now()
	c.unreachableSince.CompareAndSwap(nil, &now)
	if since := c.unreachableSince.Load(); since != nil && since.Before(start) {
		return *since
	}
	return start
}

func delayAskedFor(retryAfter string, err error) time.Duration {
	if seconds, bad := strconv.ParseUint(retryAfter, 10, 31); bad == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, bad := http.ParseTime(retryAfter); bad == nil {
		return max(time.Until(date), 0)
	}
	seconds, _ := apierrors.SuggestsClientDelay(err)
	return time.Duration(seconds) * time.Second
}

// Poll repeats a step, ever more slowly, until nothing is pending, or it fails, or ctx ends.
// In that case the error says what was pending.
func Poll(ctx context.Context, step func() (pending string, err error)) error {
	var last string
	err := backoff(50*time.Millisecond, 1500*time.Millisecond).Until(ctx, true, true, func(context.Context) (bool, error) {
		pending, err := step()
		if pending != "" {
			last = pending
		}
		return pending == "", err
	})
	if err != nil && ctx.Err() != nil && last != "" { // says more than a request that was cut short
		return fmt.Errorf("%s: %w", last, ctx.Err())
	}
	return err
}
