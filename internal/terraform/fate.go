package terraform

import (
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/terraform/config"
	"github.com/morphcheck/morphcheck/internal/terraform/manifests"
)

// addresses indexes the resources of a root module.
type addresses struct {
	instances map[string]*manifests.Resource
	// protected holds the blocks of which Terraform may destroy no instance, or of which the instances are not known.
	protected map[string]bool
}

func addressesOf(resources []*manifests.Resource) addresses {
	all := addresses{map[string]*manifests.Resource{}, map[string]bool{}}
	for _, r := range resources {
		if !r.Absent {
			all.instances[r.Address] = r
		}
		all.protected[r.Block] = all.protected[r.Block] || r.PreventsDestroy || r.Uncertain && !r.Absent
	}
	return all
}

// Fate says what this root module does with an instance that an earlier revision of it had. It returns the
// instance's address now, after the moved blocks. If isKept is false, Terraform destroys the instance's object,
// unless the resource at that address makes the same object and can update it.
func (r *Root) Fate(earlier string) (address string, isKept bool) {
	address = earlier
	for range r.moves { // a chain has each at most once
		i := slices.IndexFunc(r.moves, func(move config.Move) bool { return moves(move, address) })
		if i < 0 {
			break
		}
		address = r.moves[i].To + address[len(r.moves[i].From):]
	}
	all, block := r.addresses(), config.WithoutKeys(address)
	// Terraform moves an instance by itself when count is added or taken away.
	for _, candidate := range [...]string{address, address + "[0]", strings.TrimSuffix(address, "[0]")} {
		if now := all.instances[candidate]; now != nil {
			return candidate, all.protected[block] || now.IgnoresChanges
		}
	}
	isForgotten := slices.ContainsFunc(r.forgotten, func(outer string) bool { return isWithin(block, outer) })
	return address, isForgotten || all.protected[block] || r.isPartial
}

// moves reports whether a moved block takes an address. One that only adds a key leaves alone those that have one.
func moves(move config.Move, address string) bool {
	return isWithin(address, move.From) && (!isWithin(move.To, move.From) || !strings.HasPrefix(address, move.From+"["))
}

func isWithin(address, outer string) bool {
	rest, found := strings.CutPrefix(address, outer)
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
