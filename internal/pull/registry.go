package pull

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/helmpath"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content/oci"
	"oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"

	"github.com/morphcheck/morphcheck/internal/cache"
	"github.com/morphcheck/morphcheck/internal/pull/web"
	"github.com/morphcheck/morphcheck/internal/version"
)

// ociRepository is a repository of a registry, or a mirror's folder in the OCI image layout.
type ociRepository interface {
	oras.ReadOnlyTarget
	registry.TagLister
}

// registries opens OCI repositories with the user's own logins. oras keeps each
// login to its registry and that registry's token service, also across a redirect.
type registries struct {
	web    *web.Client
	client func() (*auth.Client, error)
}

func newRegistries(client *web.Client) *registries {
	return &registries{web: client, client: sync.OnceValues(func() (*auth.Client, error) {
		helm, helmErr := credentials.NewStore(cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), helmpath.ConfigPath("registry", "config.json")), credentials.StoreOptions{})
		docker, err := credentials.NewStoreFromDocker(credentials.StoreOptions{})
		if err = cmp.Or(helmErr, err); err != nil {
			return nil, fmt.Errorf("cannot read your logins to registries: %w", err)
		}
		return &auth.Client{
			Client:     client.Anonymous(),
			Header:     http.Header{"User-Agent": {"morphcheck/" + version.String()}},
			Cache:      auth.NewCache(),
			Credential: credentials.Credential(credentials.NewStoreWithFallbacks(helm, docker)),
		}, nil
	})}
}

func (r *registries) open(ctx context.Context, address string) (ociRepository, error) {
	location, err := r.web.Locate(address)
	if err != nil {
		return nil, err
	}
	if location.Path != "" {
		layout, err := oci.NewFromFS(ctx, os.DirFS(location.Path))
		if _, absent := os.Stat(location.Path); errors.Is(absent, fs.ErrNotExist) {
			return nil, notFound("the mirror has nothing for it at " + location.Path)
		} else if err != nil {
			return nil, fmt.Errorf("%s is no folder in the OCI image layout", location.Path)
		}
		return layout, nil
	}
	target, err := url.Parse(location.URL)
	if err != nil {
		return nil, fmt.Errorf("%s is no URL", cache.ShownURL(location.URL))
	}
	repository := &remote.Repository{Reference: registry.Reference{Registry: target.Host, Repository: strings.Trim(target.Path, "/")}, PlainHTTP: target.Scheme == "http"}
	if err := repository.Reference.Validate(); err != nil {
		return nil, err
	}
	shared, err := r.client()
	if err != nil {
		return nil, err
	}
	client := *shared
	if password, hasPassword := target.User.Password(); hasPassword {
		client.Cache = auth.NewCache()
		client.Credential = auth.StaticCredential(target.Host, auth.Credential{Username: target.User.Username(), Password: password})
	}
	repository.Client = &client
	if target.Scheme == "oci" && (target.Hostname() == "localhost" || net.ParseIP(target.Hostname()).IsLoopback()) {
		repository.PlainHTTP = r.lacksTLS(ctx, target.Host)
	}
	return repository, nil
}

// lacksTLS reports whether a registry answers in plain HTTP. Like Docker, a pull allows that on this machine alone.
func (r *registries) lacksTLS(ctx context.Context, host string) bool {
	_, err := web.Download(ctx, r.web.Anonymous(), "https://"+host+"/v2/")
	return errors.Is(err, http.ErrSchemeMismatch)
}
