package plan

import (
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Upgrade decodes a resource's stored JSON as the provider's own resource type.
// Manifest and object keep the types stored with them, whatever has become of
// their schema. An attribute that the type lacks is dropped, and one that the
// state lacks is null.
func Upgrade(raw []byte, resourceType tftypes.Object) (state tftypes.Value, err error) {
	defer func() {
		if recover() != nil { // tftypes panics on a value that contradicts its stored type
			err = errors.New("the stored state cannot be read: a value does not have its stored type")
		}
	}()
	state, err = tftypes.ValueFromJSONWithOpts(raw, resourceType, tftypes.ValueFromJSONOpts{IgnoreUndefinedAttributes: true})
	if err != nil {
		return state, fmt.Errorf("the stored state cannot be read: %w", err)
	}
	return state, nil
}
