package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
)

// ErrNotServed is the error for a kind that the cluster does not have in that version.
var ErrNotServed = errors.New("the cluster does not serve this kind")

// errNoAPIServer is for an answer such as a proxy's page, which would read as a cluster that serves nothing.
var errNoAPIServer = errors.New("the answer is not that of a Kubernetes API server")

// Resource is where the objects of a kind are, in one version.
type Resource struct {
	client     *Client
	apiVersion string
	served     metav1.APIResource
}

// Resource returns how a kind is addressed, or ErrNotServed. Only a hit is remembered,
// since this run may add the kind. It discovers one version of one group, not the whole cluster.
func (c *Client) Resource(ctx context.Context, apiVersion, kind string) (*Resource, error) {
	if _, err := schema.ParseGroupVersion(apiVersion); err != nil {
		return nil, err
	}
	for range 2 {
		resources, err := c.resources.get(apiVersion, func() ([]metav1.APIResource, error) {
			list, err := discover[metav1.APIResourceList](ctx, c, apiPath(apiVersion))
			return list.APIResources, err
		})
		if apierrors.IsNotFound(err) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("discovery of %s: %w", apiVersion, err)
		}
		// Where two resources have one kind, kubectl takes the last.
		for _, served := range slices.Backward(resources) {
			if isSubresource := strings.Contains(served.Name, "/"); served.Kind == kind && !isSubresource {
				return &Resource{client: c, apiVersion: apiVersion, served: served}, nil
			}
		}
		c.resources.forget(apiVersion)
	}
	return nil, fmt.Errorf("%w: %s in %s", ErrNotServed, kind, apiVersion)
}

// Serves asks the cluster anew whether it has a kind in a version. In doubt, it says yes.
func (c *Client) Serves(ctx context.Context, apiVersion, kind string) bool {
	c.resources.forget(apiVersion)
	_, err := c.Resource(ctx, apiVersion, kind)
	return !errors.Is(err, ErrNotServed)
}

// discover gets one of the server's documents about itself. client-go's discovery client would
// link the Go types of all built-in kinds, and register them at each start of the provider.
func discover[T any](ctx context.Context, c *Client, path string) (document T, err error) {
	err = c.retry(ctx, func(a *attempt) error {
		body, err := bodyOf(a.Get().AbsPath(path).Do(a.ctx))
		if err == nil && json.Unmarshal(body, &document) != nil {
			return errNoAPIServer
		}
		return err
	})
	return document, err
}

// Versions returns the apiVersions that the cluster serves in the group of one. It does not ask for
// aggregated discovery, which leaves out a group whose server is down, as if it were gone.
func (c *Client) Versions(ctx context.Context, apiVersion string) ([]string, error) {
	list, err := discover[metav1.APIGroupList](ctx, c, "/apis")
	if err == nil && !slices.ContainsFunc(list.Groups, isNamed) {
		err = errNoAPIServer
	}
	if err != nil {
		return nil, fmt.Errorf("discovery of groups: %w", err)
	}
	name, _, grouped := strings.Cut(apiVersion, "/")
	if !grouped {
		return []string{"v1"}, nil
	}
	var versions []string
	for _, group := range list.Groups {
		for _, version := range group.Versions {
			if group.Name == name {
				versions = append(versions, version.GroupVersion)
			}
		}
	}
	return versions, nil
}

func isNamed(group metav1.APIGroup) bool { return group.Name != "" }

// Minor returns the 34 of a cluster that behaves as release 1.34.
func (c *Client) Minor(ctx context.Context) (int, error) {
	info, err := discover[version.Info](ctx, c, "/version")
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSuffix(cmp.Or(info.EmulationMinor, info.Minor), "+"))
}

// OpenAPI returns the OpenAPI v3 document of a group's version, which needs no right to read
// CRDs, and its path. The document is nil if the cluster has none, or does not show it.
func (c *Client) OpenAPI(ctx context.Context, apiVersion string) (path string, document []byte, err error) {
	path = "/openapi/v3" + apiPath(apiVersion)
	err = c.retry(ctx, func(a *attempt) (err error) {
		document, err = bodyOf(a.Get().AbsPath(path).Do(a.ctx))
		return err
	})
	if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		return path, nil, nil
	}
	return path, document, err
}

func apiPath(apiVersion string) string {
	if strings.Contains(apiVersion, "/") {
		return "/apis/" + apiVersion
	}
	return "/api/" + apiVersion
}
