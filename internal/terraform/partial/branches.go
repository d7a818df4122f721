package partial

import (
	"slices"

	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// An unknown condition yields an unknown value with two branches. Branches are
// only ever followed one at a time, with all other conditions still unknown.
// That keeps the cost linear, and never pairs branches that exclude each other.

// Branches returns what the value is on one branch or another of unknown conditions.
func (v *Value) Branches() []*Value { return v.branches }

// HasBranches reports whether the value, or a part of it, has branches.
func (v *Value) HasBranches() bool { return v.has(holdsBranches) }

// WithBranches adds branches. An empty one is how Terraform code says "not in
// this case", and has nothing to check. A branch that fails does not fail the
// value, since it may not be taken.
func (v *Value) WithBranches(branches ...*Value) *Value {
	kept := slices.Clip(v.branches)
	for _, branch := range branches {
		if !branch.IsUnknown() && !branch.IsEmpty() {
			kept = append(kept, branch.WithoutBranches().Bound())
		}
		kept = append(kept, branch.branches...)
	}
	if len(kept) == len(v.branches) {
		return v
	}
	v = v.clone()
	v.branches = kept[:min(len(kept), limits.Branches)]
	v.traits |= holdsBranches
	return v
}

// WithoutBranches returns what is known of the value on all branches.
func (v *Value) WithoutBranches() *Value {
	if len(v.branches) == 0 {
		return v
	}
	v = v.clone()
	v.branches = nil
	return v
}

// Across applies an operation to values, and to each branch of each.
func Across(budget *limits.Budget, args []*Value, operation func([]*Value) *Value) *Value {
	result := operation(args)
	if !result.HasUnknown() || result.IsPastLimit() {
		return result
	}
	var branches []*Value
	for i, arg := range args {
		for _, branch := range arg.branches {
			if len(branches) < limits.Branches && budget.MayBranch() && budget.Spend(len(args)) {
				taken := slices.Clone(args)
				taken[i] = branch
				branches = append(branches, operation(taken))
			}
		}
	}
	return result.WithBranches(branches...)
}

// Apply is Across for one value.
func (v *Value) Apply(budget *limits.Budget, operation func(*Value) *Value) *Value {
	return Across(budget, []*Value{v}, func(args []*Value) *Value { return operation(args[0]) })
}

// WithBranchesOnItems moves a list's branches down to the items in which they
// differ, so that they survive iteration.
func (v *Value) WithBranchesOnItems() *Value {
	if v.kind != tree.List || len(v.branches) == 0 {
		return v
	}
	items := slices.Clone(v.items)
	var others []*Value
	for _, branch := range v.branches {
		if len(branch.items) != len(items) {
			others = append(others, branch)
			continue
		}
		for i, item := range branch.items {
			if items[i].HasUnknown() && (item.text != items[i].text || item.size != items[i].size) {
				items[i] = items[i].WithBranches(item)
			}
		}
	}
	return List(items, v.pos).WithBranches(others...)
}

// Variants returns the value, and then the value with each branch in it taken.
func (v *Value) Variants() []*Value {
	if !v.HasBranches() {
		return []*Value{v}
	}
	finder := variantFinder{all: []*Value{v}, seen: map[partAtDepth]bool{}}
	finder.visit(v, 0, func(variant *Value) { finder.all = append(finder.all, variant) })
	return finder.all
}

type partAtDepth struct {
	part  *Value
	depth int
}

type variantFinder struct {
	all  []*Value
	seen map[partAtDepth]bool
}

func (f *variantFinder) isFull() bool { return len(f.all) >= limits.Variants }

// visit passes to emit each value that part may be.
func (f *variantFinder) visit(part *Value, depth int, emit func(*Value)) {
	if !part.HasBranches() || f.isFull() || f.seen[partAtDepth{part, depth}] {
		return
	}
	f.seen[partAtDepth{part, depth}] = true
	for i, item := range part.items {
		f.visit(item, depth+1, func(taken *Value) {
			items := slices.Clone(part.items)
			items[i] = taken
			if item.IsOptional() { // its like may come more than once
				items = append(items, item.WithoutBranches())
			}
			emit(List(items, part.pos))
		})
	}
	for i, field := range part.fields {
		take := func(taken *Value) {
			fields := slices.Clone(part.fields)
			fields[i] = NewField(field.Key, field.Pos, taken)
			fields[i].SensitiveKey = field.SensitiveKey
			emit(Object(fields, part.pos))
		}
		if field.hasOnlyAKey() && !f.isFull() {
			take(UnknownFrom(field.Value.pos, field.Value))
		}
		f.visit(field.Value, depth+1, take)
	}
	for _, branch := range part.branches {
		if !f.isFull() {
			emit(branch)
			f.visit(branch, depth, emit)
		}
	}
}

// hasOnlyAKey reports whether a field may be absent, and only its key can be checked.
func (f *Field) hasOnlyAKey() bool {
	return f.Value.IsOptional() && len(f.Value.branches) == 0 && !HasHoles(f.Key)
}
