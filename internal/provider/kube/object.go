package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
)

// lastLook is how long a write that has failed, or was interrupted, looks for its effect.
const lastLook = 5 * time.Second

// ID names an object. Namespace means nothing for a cluster-scoped kind.
type ID struct{ APIVersion, Kind, Namespace, Name string }

// Object is the place of one object in a cluster.
type Object struct {
	*Resource
	namespace, name string
}

// Object returns where an object is, or ErrNotServed.
func (c *Client) Object(ctx context.Context, id ID) (*Object, error) {
	resource, err := c.Resource(ctx, id.APIVersion, id.Kind)
	if err != nil {
		return nil, err
	}
	if !resource.IsNamespaced() {
		id.Namespace = ""
	}
	return &Object{resource, id.Namespace, id.Name}, nil
}

// IsNamespaced reports whether the kind's objects live in namespaces.
func (r *Resource) IsNamespaced() bool { return r.mapping.Scope.Name() == meta.RESTScopeNameNamespace }

// Key is the same for one object in all its versions, and for no other.
func (o *Object) Key() string {
	return o.mapping.Resource.GroupResource().String() + "/" + o.namespace + "/" + o.name
}

// Find returns an object, in another version if its own is not served any more.
// It returns nil only if the API server itself says that the object or its whole
// kind is gone. A bare 404 could be a proxy's.
func (c *Client) Find(ctx context.Context, id ID) (*Object, map[string]any, error) {
	in := func(apiVersion string) (*Object, map[string]any, error) {
		o, err := c.Object(ctx, ID{apiVersion, id.Kind, id.Namespace, id.Name})
		if err != nil {
			return nil, nil, err
		}
		live, err := o.Get(ctx)
		return o, live, err
	}
	o, live, err := in(id.APIVersion)
	if !errors.Is(err, ErrNotServed) && !apierrors.IsNotFound(err) {
		return o, live, err
	}
	c.mappers.forget(id.APIVersion)
	versions, err := c.Versions(ctx, id.APIVersion)
	for _, version := range versions {
		// No cluster loses a kind of the core group.
		if o, live, err := in(version); !errors.Is(err, ErrNotServed) || version == "v1" {
			return o, live, err
		}
	}
	return nil, nil, err
}

func (r *Resource) request(a *attempt, verb, namespace string) *rest.Request {
	return a.Verb(verb).AbsPath(apiPath(r.mapping.Resource.GroupVersion().String())).
		NamespaceIfScoped(namespace, r.IsNamespaced() && namespace != "").Resource(r.mapping.Resource.Resource)
}

func (o *Object) request(a *attempt, verb string) *rest.Request {
	return o.Resource.request(a, verb, o.namespace).Name(o.name)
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
	return status.Status().Details != nil && status.Status().Details.Name == o.name
}

// Apply is a server-side apply, with strict field validation.
type Apply struct {
	Body         map[string]any
	FieldManager string
	Force        bool
	// Landed is asked about the object after a failure, or about nil if there is none.
	Landed func(live map[string]any) bool
}

// ErrReplaced is the error of a write to an object that is gone, or was made anew.
var ErrReplaced = errors.New("the object was deleted during the write")

// Apply returns the object after a write, and the server's warnings. A write that landed is
// a success, however its answer was lost.
func (o *Object) Apply(ctx context.Context, write Apply) (live map[string]any, warnings []string, err error) {
	body, err := json.Marshal(write.Body)
	if err != nil {
		return nil, nil, err
	}
	uid, settled := Metadata(write.Body).GetUID(), false
	err = o.client.retry(ctx, func(a *attempt) (err error) {
		result := o.request(a, http.MethodPatch).SetHeader("Content-Type", string(types.ApplyPatchType)).Body(yamlSafe(body)).
			Param("fieldManager", write.FieldManager).Param("force", strconv.FormatBool(write.Force)).
			Param("fieldValidation", metav1.FieldValidationStrict).Do(a.ctx)
		for _, warning := range result.Warnings() {
			warnings = append(warnings, warning.Text)
		}
		if live, err = decodeObject(bodyOf(result)); err == nil || apierrors.IsUnauthorized(err) || isUnreachable(err) {
			return err
		}
		_, unseen := o.client.once(ctx, func(a *attempt) (err error) {
			live, err = o.get(a)
			return err
		})
		switch settled = unseen == nil; {
		case settled && write.Landed(live):
			return nil
		case settled && uid != "" && Metadata(live).GetUID() != uid:
			return ErrReplaced
		}
		return err
	})
	if err == nil {
		return live, warnings, nil
	}
	if !settled || ctx.Err() != nil {
		look, cancel := context.WithTimeout(IfReachable(context.WithoutCancel(ctx)), lastLook)
		defer cancel()
		if live, unseen := o.Get(look); unseen == nil && write.Landed(live) {
			return live, warnings, nil
		}
	}
	return nil, nil, err
}

// yamlSafe escapes the characters that JSON allows raw and YAML refuses or folds.
// The server reads an apply patch as YAML.
func yamlSafe(body []byte) []byte {
	var safe strings.Builder
	for _, r := range string(body) {
		if r >= 0x7f && r <= 0x9f || r == 0xfeff || r == 0xfffe || r == 0xffff {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return []byte(safe.String())
}

// Amend sends the JSON merge patch that patchFor makes for the object, and makes it
// anew from the object as it is then after any failure, until none is left to send.
func (o *Object) Amend(ctx context.Context, live map[string]any, patchFor func(live map[string]any) ([]byte, error)) error {
	if patch, err := patchFor(live); patch == nil {
		return err
	}
	uid, isCurrent := Metadata(live).GetUID(), true
	try := func(a *attempt) (err error) {
		if !isCurrent {
			if live, err = o.get(a); err != nil {
				return err
			} else if Metadata(live).GetUID() != uid {
				return ErrReplaced
			}
		}
		patch, err := patchFor(live)
		if isCurrent = false; patch == nil {
			return err
		}
		return o.request(a, http.MethodPatch).SetHeader("Content-Type", string(types.MergePatchType)).Body(patch).Do(a.ctx).Error()
	}
	const eagerTries = 5 // a controller that writes status meanwhile is no fault, whatever the limit on retries
	for range eagerTries {
		if _, err := o.client.once(ctx, try); err == nil {
			return nil
		} else if !apierrors.IsConflict(err) {
			break
		}
	}
	return o.client.retry(ctx, try)
}

// Delete asks for the object with that uid to be deleted. It succeeds too if the object is
// gone, or if another has taken its name.
func (o *Object) Delete(ctx context.Context, uid types.UID, propagation metav1.DeletionPropagation) error {
	options := metav1.DeleteOptions{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "DeleteOptions"}, PropagationPolicy: &propagation}
	if uid != "" {
		options.Preconditions = &metav1.Preconditions{UID: &uid}
	}
	body, err := json.Marshal(options)
	if err != nil {
		return err
	}
	return o.client.retry(ctx, func(a *attempt) error {
		err := o.request(a, http.MethodDelete).SetHeader("Content-Type", "application/json").Body(body).Do(a.ctx).Error()
		if err == nil || o.isNotFound(err) {
			return nil
		}
		if live, unseen := o.get(a); unseen == nil && (live == nil || Metadata(live).GetUID() != uid || Metadata(live).GetDeletionTimestamp() != nil) {
			return nil
		}
		return err
	})
}

// Metadata gives access to an object's metadata. All is empty for nil.
func Metadata(object map[string]any) metav1.Object { return &unstructured.Unstructured{Object: object} }
