// Package web downloads for a pull. It applies the user's mirrors, gives each
// host only its own credentials, tries again when a server is busy, and keeps
// credentials out of its errors.
package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"oras.land/oras-go/v2/registry/remote/retry"

	"github.com/morphcheck/morphcheck/internal/cache"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// Limits of one download.
const (
	MaxSize     = yamljson.MaxFileSize
	MaxDuration = 5 * time.Minute

	maxSilence   = 30 * time.Second
	maxRedirects = 10
)

// Client is safe for concurrent use.
type Client struct {
	// Retries says when and how often a request is sent again.
	Retries retry.GenericPolicy

	mirrors          []mirror
	transport        *http.Transport
	helmRepositories func() ([]helmRepository, error)
}

// New returns a client with mirrors of the form FROM=TO.
func New(mirrorFlags []string) (*Client, error) {
	mirrors, err := parseMirrors(mirrorFlags)
	if err != nil {
		return nil, err
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.ResponseHeaderTimeout = maxSilence
	return &Client{
		Retries: retry.GenericPolicy{Retryable: retry.DefaultPredicate, Backoff: retry.DefaultBackoff, MaxWait: maxSilence, MaxRetry: 4},
		mirrors: mirrors, transport: transport, helmRepositories: sync.OnceValues(readHelmRepositories),
	}, nil
}

// IsHTTP reports whether an address is an http or https URL.
func IsHTTP(address string) bool {
	scheme, _, _ := strings.Cut(strings.ToLower(address), "://")
	return scheme == "https" || scheme == "http"
}

// Anonymous returns an HTTP client that has neither mirrors nor credentials.
func (c *Client) Anonymous() *http.Client { return c.over(c.transport) }

func (c *Client) over(transport http.RoundTripper) *http.Client {
	return &http.Client{
		Transport:     &retry.Transport{Base: transport, Policy: func() retry.Policy { return &c.Retries }},
		Timeout:       MaxDuration,
		CheckRedirect: checkRedirect,
	}
}

func checkRedirect(request *http.Request, via []*http.Request) error {
	request.Header.Del("Referer") // its query may hold a token
	switch {
	case len(via) >= maxRedirects:
		return fmt.Errorf("it redirects more than %d times", maxRedirects)
	case via[len(via)-1].URL.Scheme == "https" && request.URL.Scheme != "https":
		return errors.New("it redirects from https to an address with no TLS")
	}
	return nil
}

// Get returns what is at an address. If there is nothing, the error is [fs.ErrNotExist].
func (c *Client) Get(ctx context.Context, address string) ([]byte, error) {
	return c.GetAs(ctx, address, address)
}

// GetAs is Get with the credentials of a repository, if the address is on the repository's host.
func (c *Client) GetAs(ctx context.Context, repository, address string) ([]byte, error) {
	location, err := c.Locate(address)
	if err != nil {
		return nil, err
	}
	if location.Path != "" {
		text, err := source.FS{}.ReadFile(location.Path, MaxSize)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", location.Path, source.Cause(err))
		}
		return text, nil
	}
	if !IsHTTP(location.URL) {
		return nil, fmt.Errorf("%s is no http or https address", cache.ShownURL(location.URL))
	}
	target, err := url.Parse(location.URL)
	if err != nil {
		return nil, fmt.Errorf("%s is no URL", cache.ShownURL(location.URL))
	}
	owner := target
	if located, err := c.Locate(repository); err == nil && target.User == nil {
		if home, err := url.Parse(located.URL); err == nil && originOf(home) == originOf(target) {
			owner = home
		}
	}
	credentials, err := c.loginFor(owner)
	if err != nil {
		return nil, err
	}
	return Download(ctx, c.over(credentials), location.URL)
}

// Download is Get through another client, and with no mirror.
func Download(ctx context.Context, client *http.Client, address string) ([]byte, error) {
	text, err := download(ctx, client, address)
	if withAddress := (*url.Error)(nil); errors.As(err, &withAddress) {
		err = withAddress.Err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot get %s: %w", cache.ShownURL(address), Redact(err))
	}
	return text, nil
}

func download(ctx context.Context, client *http.Client, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close() //nolint:errcheck // it was only read
	switch {
	case response.StatusCode == http.StatusNotFound || response.StatusCode == http.StatusGone:
		return nil, fs.ErrNotExist
	case response.StatusCode != http.StatusOK:
		return nil, errors.New("the server answers " + response.Status)
	case response.ContentLength > MaxSize:
		return nil, yamljson.ErrTooLarge
	}
	text, err := io.ReadAll(io.LimitReader(response.Body, MaxSize+1))
	if len(text) > MaxSize {
		return nil, yamljson.ErrTooLarge
	}
	return text, err
}

var urlInText = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`://[^\s"']+`) })

// Redact takes the credentials out of each URL in the message of another program or library.
func Redact(err error) error {
	if err == nil {
		return nil
	}
	return redacted{err}
}

type redacted struct{ error }

func (r redacted) Unwrap() error { return r.error }

func (r redacted) Error() string {
	return urlInText().ReplaceAllStringFunc(r.error.Error(), func(rest string) string {
		return strings.TrimPrefix(cache.ShownURL("https"+rest), "https")
	})
}
