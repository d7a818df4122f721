package admission

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"sync"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	celmutation "k8s.io/apiserver/pkg/cel/mutation"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

const (
	// maxPatchedSize is the server's limit on a request, in bytes. Each copy can double an object.
	maxPatchedSize = 3 << 20
	// maxRounds bounds the operations after which the object is written out anew.
	maxRounds = 100

	// unknownText takes the place of an unknown value while the object is JSON.
	unknownText = "\x00unknown"
)

var errTooManyRounds = undecided(fmt.Sprint("it has more than the limit of ", maxRounds, " copies"))

// jsonPatch applies a list of JSONPatch values, with the library that the server uses.
func jsonPatch(result ref.Val, object *tree.Value, kind *kinds.Kind) (*tree.Value, error) {
	operations, err := operationsOf(result)
	if err != nil {
		return nil, err
	}
	document, _ := json.Marshal(object.WithUnknownsAs(text(unknownText)).ToExactGo()) // a tree without unknowns is JSON
	for rounds := 0; len(operations) > 0; rounds++ {
		if rounds > maxRounds {
			return nil, errTooManyRounds
		}
		count := 1
		for count < len(operations) && operations[count-1].Kind() != "copy" {
			count++
		}
		document, err = applyOperations(operations[:count], document, kind)
		switch operations = operations[count:]; {
		case err != nil && object.HasUnknown():
			return nil, errUnknownInput
		case errors.Is(err, jsonpatch.ErrTestFailed):
			return object, nil
		case err != nil:
			return nil, err
		case len(document) > maxPatchedSize:
			return nil, fmt.Errorf("its result is over the API server's limit of %d bytes", maxPatchedSize)
		}
	}
	patched, problems := yamljson.ParseJSON("", document)
	if problems.HasErrors() || patched.Kind() != tree.Object {
		return nil, refusal{errors.New("its result is no object")}
	}
	return patched.Unplaced().Rewrite(func(part *tree.Value) *tree.Value {
		if part.Text() == unknownText {
			return unknown
		}
		return part
	}), nil
}

// tokenLists matches an append to the lists that most clusters give each Pod for its service account's token.
var tokenLists = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(/spec/(?:volumes|(?:initC|c)ontainers/\d+/volumeMounts))/-$`)
})

func applyOperations(operations jsonpatch.Patch, document []byte, kind *kinds.Kind) (_ []byte, err error) {
	defer func() {
		if recover() != nil { // as for a test with no value, on which the server's handler panics too
			err = refusal{errors.New("an operation is malformed")}
		}
	}()
	patched, err := operations.Apply(document)
	if !errors.Is(err, jsonpatch.ErrMissing) || !kind.Is("", "Pod") {
		return patched, err
	}
	lists := map[string]bool{}
	for _, operation := range operations {
		path, _ := operation.Path()
		if list := tokenLists().FindStringSubmatch(path); list != nil && !lists[list[1]] {
			lists[list[1]] = true
			create, _ := jsonpatch.DecodePatch(fmt.Appendf(nil, `[{"op": "test", "path": %[1]q, "value": null}, {"op": "add", "path": %[1]q, "value": []}]`, list[1]))
			if withList, err := create.Apply(document); err == nil {
				document = withList
			}
		}
	}
	return operations.Apply(document)
}

func operationsOf(result ref.Val) (jsonpatch.Patch, error) {
	list, isList := result.(traits.Lister)
	if !isList {
		return nil, errors.New("its result is no list")
	}
	var operations []map[string]any
	for items := list.Iterator(); items.HasNext() == types.True; {
		native, err := items.Next().ConvertToNative(reflect.TypeFor[*celmutation.JSONPatchVal]())
		item, isPatch := native.(*celmutation.JSONPatchVal)
		if err != nil || !isPatch {
			return nil, errors.New("its result has an item that is no JSONPatch")
		}
		operation := map[string]any{"op": item.Op, "path": item.Path}
		if item.From != "" {
			operation["from"] = item.From
		}
		if item.Val != nil {
			value, err := toTree(item.Val)
			if err != nil {
				return nil, err
			}
			operation["value"] = value.ToExactGo()
		}
		operations = append(operations, operation)
	}
	encoded, _ := json.Marshal(operations) // they hold only JSON data
	return jsonpatch.DecodePatch(encoded)
}
