package plan

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	managed "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/morphcheck/morphcheck/diag"
)

const privateVersion = 1

// private is what a resource remembers beside its attributes. A field may be added within
// a version, if its zero value means what the earlier releases did.
type private struct {
	Version int `json:"morphcheck"`
	// Written is unset until the first write after a move or an import.
	Written bool `json:"written,omitempty"`
	// Accepted has a digest, by path, of each value that the server stored in place
	// of ours at the last write. Writing again would change nothing, so it is no drift.
	Accepted map[string]string `json:"accepted,omitempty"`
	// Drift is where the object last departed from the manifest in any other way.
	Drift []departure `json:"drift,omitempty"`
	// UID is that of the object that the resource last wrote or imported.
	UID string `json:"uid,omitempty"`
	// Imported is set while the manifest is one that Describe made up, and nobody has applied.
	Imported bool `json:"imported,omitempty"`
	// Refreshed is set from a refresh until the next change is applied.
	Refreshed bool `json:"refreshed,omitempty"`
	// Sent has, in the notation of managedFields, what writes that were reported as failed
	// would add or change. SentBy has their field managers, where the state does not.
	Sent   fieldSet `json:"sent,omitzero"`
	SentBy []string `json:"sentBy,omitempty"`
	// WriteOnly says where the last write had write-only fields.
	WriteOnly mask `json:"writeOnly,omitempty"`
	// WriteOnlyFields has a digest of the name of each of them.
	WriteOnlyFields []string `json:"writeOnlyFields,omitempty"`
	// Manager is the resource's own field manager, if the last write had one.
	Manager string `json:"manager,omitempty"`
	// Holders are the object's other field managers. Rewritten has the manifest's fields that
	// they hold with another spelling or value than the manifest has.
	Holders   holders  `json:"holders,omitempty"`
	Rewritten fieldSet `json:"rewritten,omitzero"`
	// Found has the fields of an imported object, until the first write.
	Found fieldSet `json:"found,omitzero"`
	// Terminating is set if the last refresh saw the object being deleted.
	Terminating bool `json:"terminating,omitempty"`
	// Unseen is set if the last refresh could not be made, since the cluster was not known.
	Unseen bool `json:"unseen,omitempty"`
	// Earlier has what a patch has overwritten.
	Earlier []earlierValue `json:"earlier,omitempty"`
}

func (p private) accepts(d departure) bool {
	digest, recorded := p.Accepted[d.key()]
	return recorded && digest == d.digest()
}

func (p private) sent() *managed.Set { return managed.NewSet().Union(p.Sent.orEmpty()) }

// planned returns the private state of a plan, given the stored one.
func (p private) planned(stored []byte) []byte {
	if !p.Refreshed && len(p.Earlier) == 0 {
		return stored
	}
	p.Refreshed = false
	return p.bytes()
}

// readPrivate takes another provider's private state for an empty one.
func readPrivate(data []byte) (private, error) {
	var header struct {
		Version int `json:"morphcheck"`
	}
	_ = json.Unmarshal(data, &header)
	var memory private
	switch {
	case header.Version == 0:
	case header.Version > privateVersion:
		return memory, fmt.Errorf("the resource's private state has format %d, which only a newer release of the provider reads", header.Version)
	default:
		if err := json.Unmarshal(data, &memory); err != nil {
			return memory, fmt.Errorf("the resource's private state is damaged: %w", err)
		}
	}
	return memory, nil
}

func (p private) bytes() []byte {
	p.Version = privateVersion
	data, _ := json.Marshal(p) // strings and numbers only
	return data
}

// fieldSet is written in the notation of managedFields. Its zero value is empty.
type fieldSet struct{ *managed.Set }

func (s fieldSet) orEmpty() *managed.Set {
	if s.Set == nil {
		return managed.NewSet()
	}
	return s.Set
}

func (s fieldSet) has(name managed.Path) bool { return s.Set != nil && s.Has(name) }

func (s fieldSet) IsZero() bool { return s.orEmpty().Empty() }

func (s fieldSet) MarshalJSON() ([]byte, error) { return s.orEmpty().ToJSON() }

func (s *fieldSet) UnmarshalJSON(data []byte) error {
	s.Set = managed.NewSet()
	return s.FromJSON(bytes.NewReader(data))
}

// storedPath is written as a list of keys and indexes.
type storedPath diag.Path

func (p storedPath) MarshalJSON() ([]byte, error) {
	steps := make([]any, len(p))
	for i, step := range p {
		if index, isIndex := step.Index(); isIndex {
			steps[i] = index
		} else {
			steps[i], _ = step.Key()
		}
	}
	return json.Marshal(steps)
}

func (p *storedPath) UnmarshalJSON(data []byte) error {
	var steps []any
	if err := json.Unmarshal(data, &steps); err != nil {
		return err
	}
	for _, step := range steps {
		switch step := step.(type) {
		case string:
			*p = append(*p, diag.Key(step))
		case float64:
			*p = append(*p, diag.Index(int(step)))
		default:
			return errors.New("a step of a path is neither a key nor an index")
		}
	}
	return nil
}
