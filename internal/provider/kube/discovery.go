package kube

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/restmapper"
)

// ErrNotServed is the error for a kind that the cluster does not have in that version.
var ErrNotServed = errors.New("the cluster does not serve this kind")

// errNoAPIServer is for an answer such as a proxy's page, which would read as a cluster that serves nothing.
var errNoAPIServer = errors.New("the answer is not that of a Kubernetes API server")

// Resource is where the objects of a kind are, in one version.
type Resource struct {
	client  *Client
	mapping *meta.RESTMapping
}

// Resource returns how a kind is addressed, or ErrNotServed. Only a hit is remembered,
// since this run may add the kind. It discovers one version of one group, not the whole cluster.
func (c *Client) Resource(ctx context.Context, apiVersion, kind string) (*Resource, error) {
	version, err := schema.ParseGroupVersion(apiVersion)
	if err != nil {
		return nil, err
	}
	for range 2 {
		mapper, err := c.mappers.get(apiVersion, func() (meta.RESTMapper, error) { return c.discover(ctx, version) })
		if apierrors.IsNotFound(err) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("discovery of %s: %w", apiVersion, err)
		}
		// The mapper also knows a kind in lower case, and its List.
		if mapping, err := mapper.RESTMapping(version.WithKind(kind).GroupKind(), version.Version); err == nil {
			if all, _ := mapper.KindsFor(mapping.Resource); slices.Contains(all, mapping.GroupVersionKind) {
				return &Resource{client: c, mapping: mapping}, nil
			}
		}
		c.mappers.forget(apiVersion)
	}
	return nil, fmt.Errorf("%w: %s in %s", ErrNotServed, kind, apiVersion)
}

// Serves asks the cluster anew whether it has a kind in a version. In doubt, it says yes.
func (c *Client) Serves(ctx context.Context, apiVersion, kind string) bool {
	c.mappers.forget(apiVersion)
	_, err := c.Resource(ctx, apiVersion, kind)
	return !errors.Is(err, ErrNotServed)
}

func (c *Client) discover(ctx context.Context, version schema.GroupVersion) (meta.RESTMapper, error) {
	var list *metav1.APIResourceList
	err := c.retry(ctx, func(a *attempt) (err error) {
		list, err = a.discovery().ServerResourcesForGroupVersion(version.String())
		return asAnswer(err)
	})
	if err != nil {
		return nil, err
	}
	group := metav1.APIGroup{Name: version.Group, Versions: []metav1.GroupVersionForDiscovery{{GroupVersion: version.String(), Version: version.Version}}}
	return restmapper.NewDiscoveryRESTMapper([]*restmapper.APIGroupResources{
		{Group: group, VersionedResources: map[string][]metav1.APIResource{version.Version: list.APIResources}}}), nil
}

// asAnswer names the cause of an answer that cannot be decoded.
func asAnswer(err error) error {
	if err == nil || errors.As(err, new(apierrors.APIStatus)) || errors.As(err, new(interface{ Timeout() bool })) || IsNetworkError(err) {
		return err
	}
	return errNoAPIServer
}

// Versions returns the apiVersions that the cluster serves in the group of one.
func (c *Client) Versions(ctx context.Context, apiVersion string) ([]string, error) {
	var list *metav1.APIGroupList
	err := c.retry(ctx, func(a *attempt) (err error) {
		if list, err = a.discovery().ServerGroups(); err == nil && !slices.ContainsFunc(list.Groups, isNamed) {
			return errNoAPIServer
		}
		return asAnswer(err)
	})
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
func (c *Client) Minor(ctx context.Context) (minor int, err error) {
	err = c.retry(ctx, func(a *attempt) error {
		info, err := a.discovery().ServerVersion()
		if err != nil {
			return err
		}
		if info.EmulationMinor != "" {
			info.Minor = info.EmulationMinor
		}
		minor, err = strconv.Atoi(strings.TrimSuffix(info.Minor, "+"))
		return err
	})
	return minor, err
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
