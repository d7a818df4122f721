package morphtest

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/schema"
	"github.com/morphcheck/morphcheck/validate"
)

// Options change how [Options.Manifests] judges. The zero Options are those of [Manifests].
type Options struct {
	// Validator may come from [validate.NewWith], for a cluster's feature gates or a way to apply.
	Validator *validate.Validator
	// Base is a pattern for the files that the cluster holds, as manifests or as exports. A
	// resource with the group, kind, namespace and name of one is judged as an update, and its
	// golden file says so. The test fails if no file matches, if one cannot be read, or if
	// two different objects have one name.
	Base string
}

// base holds the objects that updates start from.
type base map[object.ID]*manifest.Value

func readBase(pattern string, registry *schema.Registry) (base, error) {
	if pattern == "" {
		return base{}, nil
	}
	names, err := matches(pattern)
	if err != nil {
		return nil, err
	}
	objects := base{}
	for _, name := range names {
		if strings.HasSuffix(name, goldenSuffix) {
			continue
		}
		if err := objects.add(name, registry); err != nil {
			return nil, err
		}
	}
	if len(objects) == 0 {
		return nil, errors.New("no file that it matches holds a named object")
	}
	return objects, nil
}

func (b base) add(name string, registry *schema.Registry) error {
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	values, unread := manifest.Parse(name, data)
	for _, value := range values {
		s, _ := registry.For(value) // its version may no longer be served
		unread = source.Redact((*tree.Value)(value), (*kinds.Handle)(s).Node(), unread)
		id, isNamed := idOf(value, (*kinds.Handle)(s).Kind())
		if earlier := b[id]; earlier != nil && !tree.Equal((*tree.Value)(earlier), (*tree.Value)(value)) {
			return fmt.Errorf("%s has another %s than an earlier document", name, id)
		}
		if isNamed {
			b[id] = value
		}
	}
	return unread.Err()
}

// find returns the object that a resource updates, or nil.
func (b base) find(resource *manifest.Value, kind *kinds.Kind) *manifest.Value {
	id, _ := idOf(resource, kind)
	if found := b[id]; found != nil {
		return found
	}
	id, _ = idOf(resource, nil)
	return b[id]
}

// idOf takes a nil kind for a version that the registry lacks.
func idOf(resource *manifest.Value, kind *kinds.Kind) (object.ID, bool) {
	scope := kinds.UnknownScope
	if kind != nil {
		scope = kind.Scope
	}
	return object.IDOf((*tree.Value)(resource), scope)
}
