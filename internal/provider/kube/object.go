package kube

import (
	"context"
	"errors"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"github.com/morphcheck/morphcheck/internal/object"
)

// Object is the place of one object in a cluster.
type Object struct {
	*Resource
	// ID has no namespace if the kind has none.
	ID object.ID
}

// Object returns where an object is in one version, or ErrNotServed.
func (c *Client) Object(ctx context.Context, apiVersion string, id object.ID) (*Object, error) {
	resource, err := c.Resource(ctx, apiVersion, id.Kind)
	if err != nil {
		return nil, err
	}
	if !resource.IsNamespaced() {
		id.Namespace = ""
	}
	return &Object{resource, id}, nil
}

// IsNamespaced reports whether the kind's objects live in namespaces.
func (r *Resource) IsNamespaced() bool { return r.served.Namespaced }

// Find returns an object, in another version if its own is not served any more.
// It returns nil only if the API server itself says that the object or its whole
// kind is gone. A bare 404 could be a proxy's.
func (c *Client) Find(ctx context.Context, apiVersion string, id object.ID) (*Object, map[string]any, error) {
	in := func(apiVersion string) (*Object, map[string]any, error) {
		o, err := c.Object(ctx, apiVersion, id)
		if err != nil {
			return nil, nil, err
		}
		live, err := o.Get(ctx)
		return o, live, err
	}
	o, live, err := in(apiVersion)
	if !errors.Is(err, ErrNotServed) && !apierrors.IsNotFound(err) {
		return o, live, err
	}
	c.resources.forget(apiVersion)
	versions, err := c.Versions(ctx, apiVersion)
	for _, version := range versions {
		// No cluster loses a kind of the core group.
		if o, live, err := in(version); !errors.Is(err, ErrNotServed) || version == "v1" {
			return o, live, err
		}
	}
	return nil, nil, err
}

func (r *Resource) request(a *attempt, verb, namespace string) *rest.Request {
	return a.Verb(verb).AbsPath(apiPath(r.apiVersion)).
		NamespaceIfScoped(namespace, r.IsNamespaced() && namespace != "").Resource(r.served.Name)
}

func (o *Object) request(a *attempt, verb string) *rest.Request {
	return o.Resource.request(a, verb, o.ID.Namespace).Name(o.ID.Name)
}

// Get returns nil if the object does not exist.
func (o *Object) Get(ctx context.Context) (live map[string]any, err error) {
	err = o.client.retry(ctx, func(a *attempt) (err error) {
		live, err = o.get(a)
		return err
	})
	return live, err
}

func (o *Object) get(a *attempt) (map[string]any, error) {
	live, err := decodeObject(bodyOf(o.request(a, http.MethodGet).Do(a.ctx)))
	if o.isNotFound(err) {
		return nil, nil
	}
	return live, err
}

// isNotFound reports whether the API server itself says that this very object is missing.
func (o *Object) isNotFound(err error) bool {
	var status apierrors.APIStatus
	if !apierrors.IsNotFound(err) || apierrors.IsUnexpectedServerError(err) || !errors.As(err, &status) {
		return false
	}
	return status.Status().Details != nil && status.Status().Details.Name == o.ID.Name
}

// Metadata gives access to an object's metadata. All is empty for nil.
func Metadata(live map[string]any) metav1.Object { return &unstructured.Unstructured{Object: live} }
