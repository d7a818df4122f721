package dryrun

import (
	"errors"
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/morphcheck/morphcheck/internal/tree"
)

func isNil(object runtime.Object) bool {
	value := reflect.ValueOf(object)
	return object == nil || value.Kind() == reflect.Pointer && value.IsNil()
}

// read returns an object as a client would send it.
func (s *Server) read(object runtime.Object) (*tree.Value, error) {
	if isNil(object) {
		return nil, errors.New("the object is nil")
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return nil, err
	}
	value, found := tree.FromGo(content)
	if found.HasErrors() {
		return nil, found.Err()
	}
	if _, isUnstructured := object.(runtime.Unstructured); isUnstructured || value.Get("apiVersion").Text() != "" && value.Get("kind").Text() != "" {
		return value, nil
	}
	names, _, err := s.scheme.ObjectKinds(object)
	if err != nil || len(names) != 1 {
		return nil, fmt.Errorf("the kind of %T is not known: pass a Scheme that has it once, or set its apiVersion and kind", object)
	}
	return value.With("apiVersion", text(names[0].GroupVersion().String())).With("kind", text(names[0].Kind)), nil
}

// writeBack replaces all of an object. A typed one keeps its TypeMeta, which is mostly empty.
func writeBack(value *tree.Value, object runtime.Object) error {
	content, _ := value.ToGo().(map[string]any) // what the server stores is an object
	if target, isUnstructured := object.(runtime.Unstructured); isUnstructured {
		target.SetUnstructuredContent(content)
		return nil
	}
	target, name := reflect.ValueOf(object).Elem(), object.GetObjectKind().GroupVersionKind()
	fresh := reflect.New(target.Type())
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(content, fresh.Interface()); err != nil {
		return fmt.Errorf("dryrun: the stored object does not fit %T: %w", object, err)
	}
	target.Set(fresh.Elem())
	object.GetObjectKind().SetGroupVersionKind(name)
	return nil
}

func text(s string) *tree.Value { return tree.NewString(s, tree.Pos{}) }

func emptyObject() *tree.Value { return tree.NewObject(nil, tree.Pos{}) }
