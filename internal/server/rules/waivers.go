package rules

import "github.com/morphcheck/morphcheck/internal/tree/findings"

// Some rules came after objects that break them could be stored. The server waives
// such a rule for an update of an object that breaks it already.

type waivers struct {
	// current names the waivable rule that is running, if any.
	current string
	// broken holds the rules that the stored object breaks, once that is needed.
	broken map[string]bool
	// collecting is set in the run over the stored object, which fills broken.
	collecting bool
}

// waivable runs checks that do not hold for an update if the stored object fails
// checks of that name, in any place.
func (c cursor) waivable(name string, checks ...check) {
	outer := c.waivers.current
	c.waivers.current = name
	c.try(checks...)
	c.waivers.current = outer
}

func waivable(name string, checks ...check) check {
	return func(c cursor) { c.waivable(name, checks...) }
}

// unlessStored is waivable for the very texts that the stored object has.
func unlessStored(check check) check {
	return func(c cursor) { c.waivable(c.value.Text(), check) }
}

// isWaived is asked when the running check has failed.
func (r *run) isWaived() bool {
	switch w := &r.waivers; {
	case w.current == "":
		return false
	case w.collecting:
		w.broken[w.current] = true
		return true
	default:
		return r.storedBreaks(w.current)
	}
}

// anyRule stands for all the rules that are never waived.
const anyRule = ""

func (r *run) storedBreaks(name string) bool {
	if r.isCreate() || r.waivers.collecting {
		return false
	}
	if r.waivers.broken == nil {
		r.waivers.broken = map[string]bool{}
		old := run{
			collector: findings.New(r.old), kind: r.kind, gates: r.gates, tables: r.tables,
			resource: r.old, compared: r.old, old: r.old, waivers: waivers{broken: r.waivers.broken, collecting: true},
		}
		old.root().checkResource()
		r.waivers.broken[anyRule] = old.errors > 0
	}
	return r.waivers.broken[name]
}
