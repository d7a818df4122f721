package web

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"

	"helm.sh/helm/v4/pkg/helmpath"
	clienttransport "k8s.io/client-go/transport"
	"sigs.k8s.io/yaml"
)

// helmRepository is what "helm repo add" has stored.
type helmRepository struct {
	Name     string `json:"name"`
	URL      string `json:"url"`
	Username string `json:"username"`
	Password string `json:"password"`
	CertFile string `json:"certFile"`
	KeyFile  string `json:"keyFile"`
	CAFile   string `json:"caFile"`
	Insecure bool   `json:"insecure_skip_tls_verify"`
}

func readHelmRepositories() ([]helmRepository, error) {
	name := cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml"))
	text, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var file struct {
		Repositories []helmRepository `json:"repositories"`
	}
	if yaml.Unmarshal(text, &file) != nil { // the parser's message could quote a password
		return nil, fmt.Errorf("%s is no list of Helm repositories", name)
	}
	return file.Repositories, nil
}

// HelmRepository returns the URL that the user has given a name with "helm repo add".
func (c *Client) HelmRepository(name string) (string, error) {
	repositories, err := c.helmRepositories()
	for _, repository := range repositories {
		if repository.Name == name {
			return repository.URL, nil
		}
	}
	return "", cmp.Or(err, fmt.Errorf("you have no Helm repository named %q; add it with helm repo add", name))
}

// login is a transport that gives credentials to one origin. It looks at each
// request by itself, so no redirect can take them elsewhere.
type login struct {
	origin     string
	user       *url.Userinfo
	own, other http.RoundTripper
}

func (l login) RoundTrip(request *http.Request) (*http.Response, error) {
	if originOf(request.URL) != l.origin {
		return l.other.RoundTrip(request)
	}
	if l.user != nil {
		request = request.Clone(request.Context())
		password, _ := l.user.Password()
		request.SetBasicAuth(l.user.Username(), password)
	}
	return l.own.RoundTrip(request)
}

func originOf(address *url.URL) string {
	port := cmp.Or(address.Port(), map[string]string{"http": "80", "https": "443"}[address.Scheme])
	return address.Scheme + "://" + strings.ToLower(address.Hostname()) + ":" + port
}

// loginFor returns the credentials of a URL: those in it, or else those of the
// user's Helm repository that holds it.
func (c *Client) loginFor(address *url.URL) (login, error) {
	repositories, err := c.helmRepositories()
	if err != nil {
		return login{}, err
	}
	var nearest helmRepository
	for _, repository := range repositories {
		known, err := url.Parse(repository.URL)
		if err == nil && originOf(known) == originOf(address) && len(repository.URL) > len(nearest.URL) &&
			strings.HasPrefix(address.Path+"/", strings.TrimSuffix(known.Path, "/")+"/") {
			nearest = repository
		}
	}
	found := login{origin: originOf(address), user: address.User, own: c.transport, other: c.transport}
	if found.user == nil && nearest.Username+nearest.Password != "" {
		found.user = url.UserPassword(nearest.Username, nearest.Password)
	}
	settings := clienttransport.TLSConfig{CertFile: nearest.CertFile, KeyFile: nearest.KeyFile, Insecure: nearest.Insecure}
	if !nearest.Insecure {
		settings.CAFile = nearest.CAFile
	}
	config, err := clienttransport.TLSConfigFor(&clienttransport.Config{TLS: settings})
	if err != nil {
		return login{}, fmt.Errorf("your Helm repository %s: %w", nearest.Name, err)
	}
	if config != nil {
		own := c.transport.Clone()
		own.TLSClientConfig, found.own = config, own
	}
	return found, nil
}
