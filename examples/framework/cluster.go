package main

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	k8sschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/morphcheck/morphcheck/openapi"
	"github.com/morphcheck/morphcheck/schema"
)

// cluster holds what all resources share. Schemas come from files, so a plan needs no server.
type cluster struct {
	registry *schema.Registry
	kinds    func() []schema.Kind
	client   dynamic.Interface
}

func connect(kubeconfig string, crds []string) (*cluster, error) {
	var sources []openapi.Source
	for _, path := range crds {
		sources = append(sources, openapi.Path(path))
	}
	registry, err := openapi.Load(sources...)
	if err != nil {
		return nil, err
	}
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return nil, err
	}
	client, err := dynamic.NewForConfig(config)
	return &cluster{registry: registry, kinds: sync.OnceValue(registry.Kinds), client: client}, err
}

// identity names an object. A part that is not known yet is empty.
type identity struct{ apiVersion, kind, namespace, name string }

// endpoint is one object on the server.
type endpoint struct {
	dynamic.ResourceInterface
	name   string
	schema *schema.Schema
}

func (c *cluster) endpointOf(id identity) (endpoint, error) {
	s, err := c.registry.Lookup(id.apiVersion, id.kind)
	if err != nil {
		return endpoint{}, err
	}
	for _, kind := range c.kinds() {
		if kind.APIVersion == id.apiVersion && kind.Kind == id.kind {
			namespace := ""
			if kind.Scope == schema.Namespaced {
				namespace = cmp.Or(id.namespace, metav1.NamespaceDefault)
			}
			resource := k8sschema.FromAPIVersionAndKind(id.apiVersion, id.kind).GroupVersion().WithResource(kind.Plural)
			return endpoint{c.client.Resource(resource).Namespace(namespace), id.name, s}, nil
		}
	}
	return endpoint{}, fmt.Errorf("the URL of %s is not known", id.kind)
}

func (e endpoint) get(ctx context.Context) (*unstructured.Unstructured, error) {
	return withoutManagedFields(e.Get(ctx, e.name, metav1.GetOptions{}))
}

func (e endpoint) apply(ctx context.Context, body map[string]any, force bool) (*unstructured.Unstructured, error) {
	options := metav1.ApplyOptions{FieldManager: "example", Force: force}
	return withoutManagedFields(e.Apply(ctx, e.name, &unstructured.Unstructured{Object: body}, options))
}

// withoutManagedFields keeps the server's bookkeeping out of the state.
func withoutManagedFields(object *unstructured.Unstructured, err error) (*unstructured.Unstructured, error) {
	if err == nil {
		object.SetManagedFields(nil)
	}
	return object, err
}
