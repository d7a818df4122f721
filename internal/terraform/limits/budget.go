package limits

import "fmt"

// bytesPerStep is how much text costs one step.
const bytesPerStep = 64

// bytesPerElement is how much text takes the memory of one element.
const bytesPerElement = 128

// valueWeight is how many elements of a manifest take the memory of one element of a value.
const valueWeight = 4

// LibraryCost is how many steps a call into go-cty takes, besides its data.
const LibraryCost = 6

// A Budget counts the work of one instance or one named value. All budgets
// that descend from one NewBudget share the limits of a root module.
type Budget struct {
	root             *totals
	steps            int
	depth, templates int
}

type totals struct{ steps, elements, manifestSize, instances int }

// NewBudget returns the budget of a root module.
func NewBudget() *Budget { return &Budget{root: new(totals)} }

// Child returns a budget with steps of its own, at the depth that b has reached.
func (b *Budget) Child() *Budget {
	return &Budget{root: b.root, depth: b.depth, templates: b.templates}
}

// Remainder returns a root module's budget for evaluating it once more, with what b has left.
func (b *Budget) Remainder() *Budget {
	used := *b.root
	used.instances = 0
	return &Budget{root: &used}
}

// Spend counts steps, and reports whether work may go on.
func (b *Budget) Spend(steps int) bool {
	b.steps += steps
	b.root.steps += steps
	return b.steps <= Steps && !b.IsRootSpent()
}

// SpendBytes counts the work on so much text.
func (b *Budget) SpendBytes(size int) bool { return b.Spend(size / bytesPerStep) }

// SpendOn counts a walk over a value of some size, which is one text or many elements.
func (b *Budget) SpendOn(size int, isText bool) bool {
	if isText {
		return b.SpendBytes(size)
	}
	return b.Spend(size / NodeSize)
}

// Keep counts a manifest of this size that stays in memory. What the budget took
// no steps to build is shared with another result, and is not counted again.
func (b *Budget) Keep(size int) { b.root.elements += min(size/NodeSize, b.steps) }

// KeepValue is Keep for a result that stays with all that it was computed from.
func (b *Budget) KeepValue(size int) { b.Keep(valueWeight * size) }

// KeepText counts a text of so many bytes and lines that stays in memory.
func (b *Budget) KeepText(size, lines int) { b.root.elements += size/bytesPerElement + lines/2 }

// AddManifest counts a manifest that is to be judged, and reports whether it may be.
func (b *Budget) AddManifest(size int) bool {
	b.root.manifestSize += size
	return !b.IsRootSpent()
}

// AddInstances counts instances, and reports whether they may be made.
func (b *Budget) AddInstances(count int) bool {
	b.root.instances += count
	return !b.IsRootSpent()
}

// MayBranch reports whether there are steps to spare for the branches of unknown
// conditions, which must never cost a manifest its verdict.
func (b *Budget) MayBranch() bool {
	return b.steps < Steps/2 && b.root.steps < RootSteps/2 && b.root.manifestSize < RootManifestSize/2
}

// IsRootSpent reports whether a limit on the whole root module has been passed.
func (b *Budget) IsRootSpent() bool {
	t := b.root
	return t.steps > RootSteps || t.elements > RootElements || t.manifestSize > RootManifestSize || t.instances > RootInstances
}

// Exceeded names the limit for which work has stopped.
func (b *Budget) Exceeded() string {
	switch t := b.root; {
	case t.instances > RootInstances:
		return fmt.Sprintf("the root module has more than the limit of %d instances", RootInstances)
	case t.elements > RootElements:
		return fmt.Sprintf("the locals and manifests of the root module have more than the limit of %d elements", RootElements)
	case t.manifestSize > RootManifestSize:
		return fmt.Sprintf("the manifests of the root module are larger than the limit of %d MiB", RootManifestSize>>20)
	case t.steps > RootSteps:
		return fmt.Sprintf("evaluating the root module takes more than the limit of %d steps", RootSteps)
	}
	return fmt.Sprintf("evaluating one instance or local takes more than the limit of %d steps", Steps)
}

// Enter starts an expression, unless that is too deep. Leave ends it.
func (b *Budget) Enter() bool { return descend(&b.depth, ExpressionDepth) }

// Leave ends an expression.
func (b *Budget) Leave() { b.depth-- }

// EnterTemplate starts a template, unless that is too deep. LeaveTemplate ends it.
func (b *Budget) EnterTemplate() bool { return descend(&b.templates, TemplateDepth) }

// LeaveTemplate ends a template.
func (b *Budget) LeaveTemplate() { b.templates-- }

func descend(depth *int, limit int) bool {
	if *depth >= limit {
		return false
	}
	*depth++
	return true
}
