// Package testplan checks a value against its plan as Terraform does, with
// Terraform's own decoder.
package testplan

import (
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"
)

// Kept returns an error unless go-cty decodes both values, and actual has every
// value and type that planned knew.
func Kept(planned, actual tftypes.Value) error {
	before, errBefore := decoded(planned)
	after, errAfter := decoded(actual)
	if err := errors.Join(errBefore, errAfter); err != nil {
		return err
	}
	return kept(before, after, "object")
}

func decoded(v tftypes.Value) (cty.Value, error) {
	wire, err := v.MarshalMsgPack(tftypes.DynamicPseudoType) //nolint:staticcheck // what tfprotov6.NewDynamicValue calls
	if err != nil {
		return cty.NilVal, err
	}
	return msgpack.Unmarshal(wire, cty.DynamicPseudoType)
}

func kept(planned, actual cty.Value, path string) error {
	switch {
	case planned.Type() == cty.DynamicPseudoType:
		return nil
	case len(actual.Type().TestConformance(planned.Type())) > 0:
		return fmt.Errorf("%s: the type changed: %v", path, actual.Type().TestConformance(planned.Type()))
	case !planned.IsKnown():
		return nil
	case !actual.IsKnown() || planned.IsNull() != actual.IsNull():
		return fmt.Errorf("%s: was %#v, but is %#v", path, planned, actual)
	case planned.IsNull():
		return nil
	case planned.Type().IsPrimitiveType():
		if !planned.RawEquals(actual) {
			return fmt.Errorf("%s: was %#v, but is %#v", path, planned, actual)
		}
		return nil
	case planned.LengthInt() != actual.LengthInt():
		return fmt.Errorf("%s: had %d elements, but has %d", path, planned.LengthInt(), actual.LengthInt())
	}
	for a, b := planned.ElementIterator(), actual.ElementIterator(); a.Next() && b.Next(); {
		key, before := a.Element()
		other, after := b.Element()
		if !key.RawEquals(other) {
			return fmt.Errorf("%s: %#v has vanished", path, key)
		}
		if err := kept(before, after, fmt.Sprintf("%s[%#v]", path, key)); err != nil {
			return err
		}
	}
	return nil
}
