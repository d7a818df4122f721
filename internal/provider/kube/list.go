package kube

import (
	"context"
	"errors"
	"net/http"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/pager"
)

// List returns the objects that match the selectors, in one namespace or with "" in all.
// It asks for them in pages.
func (r *Resource) List(ctx context.Context, namespace, labelSelector, fieldSelector string) ([]map[string]any, error) {
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		page := &unstructured.UnstructuredList{}
		return page, r.client.retry(ctx, func(a *attempt) error {
			body, err := bodyOf(r.request(a, http.MethodGet, namespace).
				SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion).Do(a.ctx))
			if err == nil && page.UnmarshalJSON(body) != nil { // the error would quote a Secret
				return errors.New("the server's answer is not a list of Kubernetes objects")
			}
			return err
		})
	})
	list, _, err := pages.List(ctx, metav1.ListOptions{LabelSelector: labelSelector, FieldSelector: fieldSelector})
	if err != nil {
		return nil, err
	}
	var objects []map[string]any
	err = meta.EachListItem(list, func(item runtime.Object) error {
		if object, isObject := item.(*unstructured.Unstructured); isObject {
			objects = append(objects, object.Object)
		}
		return nil
	})
	return objects, err
}
