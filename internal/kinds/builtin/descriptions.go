package builtin

import (
	_ "embed" // for the descriptions
	"encoding/json"
	"sync"
)

// The descriptions are the comments of Kubernetes' API types: copyright The Kubernetes
// Authors, under the Apache License 2.0. All releases share one section of them.
//
//go:embed data/descriptions
var compressedDescriptions []byte

var descriptions = sync.OnceValue(func() section { return inflate(compressedDescriptions) })

// Descriptions returns the description of each field of a definition, and its own under "".
// They are in no schema, so that a check does not pay for them.
func Descriptions(definition string) map[string]string {
	var texts map[string]string
	if definition != "" {
		_ = json.Unmarshal(descriptions().entries[definition], &texts) // another definition has none
	}
	return texts
}
