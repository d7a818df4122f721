package kustomize

import (
	"fmt"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// The time that kustomize takes grows with the square of the resources of a root,
// and of the entries of a list or an object. A value takes it some 800 bytes.
const (
	mostResources = 1500
	mostEntries   = 10_000
	mostValues    = 1_000_000
	mostBytes     = 32 << 20
	// mostCopies is how often the patches and replacements of a root may multiply one value.
	mostCopies = 4096
)

// readBodies reports what cannot be parsed or is past a limit, so that kustomize never meets it.
func (r *root) readBodies() {
	size, values, widest, largest, read := 0, 0, 0, 0, map[*file]bool{}
	for _, k := range r.all {
		widest = max(widest, k.file.read().widest)
	}
	for _, u := range r.uses {
		if u.body != nil && !read[u.body] {
			c := u.body.read()
			values, widest, largest = values+c.values, max(widest, c.widest), max(largest, c.largest)
			if read[u.body], size = true, size+len(c.text); c.fault != nil {
				r.faults = append(r.faults, *c.fault)
			}
		}
	}
	pos, limit := r.value.Pos(), ""
	switch copies, last := r.countCopies(); {
	case len(r.faults) > 0:
	case size > mostBytes:
		limit = fmt.Sprintf("its files are larger than the limit of %d MiB for one root", mostBytes>>20)
	case values > mostValues:
		limit = fmt.Sprintf("it has more than the limit of %d values for one root", mostValues)
	case widest > mostEntries:
		limit = fmt.Sprintf("a list or an object in it has more than the limit of %d entries", mostEntries)
	case r.countResources() > mostResources:
		limit = fmt.Sprintf("it has more than the limit of %d resources for one root", mostResources)
	case copies > mostCopies || copies*largest > mostBytes:
		pos, limit = last, fmt.Sprintf("its patches copy values into each other past the limit of %d copies or %d MiB", mostCopies, mostBytes>>20)
	}
	if limit != "" {
		found := fault(pos, "the kustomization is not built, since "+limit)
		found.Help = "split it, or check its output: kustomize build DIR | morphcheck"
		r.faults = append(r.faults, *found)
	}
}

// countResources counts a base as often as it is used. An empty one counts too, since it takes time.
func (r *root) countResources() int {
	counts := map[*kustomization]int{}
	for _, k := range r.all {
		for _, e := range k.entries {
			switch {
			case e.child != nil:
				counts[k] += max(counts[e.child], 1)
			case e.role == generatorRole:
				counts[k]++
			case e.role == resourceRole && e.body != nil:
				counts[k] += len(e.body.read().parts)
			}
		}
		counts[k] = min(counts[k], mostResources+1)
	}
	return counts[r.kustomization]
}

// A copying takes the value at one path of a resource to another.
type copying struct {
	from, to []string
	pos      tree.Pos
}

// countCopies bounds how often a value can be multiplied by copies of earlier copies, which may double
// it each time. It also returns the place of the last one that it counted.
func (r *root) countCopies() (most int, last tree.Pos) {
	var made []copying
	var sizes []int
	for _, u := range r.uses {
		for _, next := range u.copyings() {
			size := 1
			for i, earlier := range made {
				if shorter := min(len(earlier.to), len(next.from)); slices.Equal(earlier.to[:shorter], next.from[:shorter]) {
					size = min(size+sizes[i], mostCopies+1)
				}
			}
			if made, sizes = append(made, next), append(sizes, size); size > 1 && size > most {
				most, last = size, next.pos
			}
			if most > mostCopies || len(made) > mostCopies {
				return mostCopies + 1, next.pos
			}
		}
	}
	return most, last
}

// copyings returns those of a JSON patch, and the replacements that copy a value into itself.
func (u use) copyings() (found []copying) {
	add := func(operation *tree.Value) *tree.Value {
		if name := operation.Get("op").Text(); name == "copy" || name == "move" {
			found = append(found, copying{anyItem(pointer(operation.Get("from"))), anyItem(pointer(operation.Get("path"))), operation.Pos()})
		}
		from := anyItem(strings.Split(operation.Dig("source", "fieldPath").Text(), "."))
		for _, target := range operation.Get("targets").Items() {
			for _, path := range target.Get("fieldPaths").Items() {
				if to := anyItem(strings.Split(path.Text(), ".")); len(to) > len(from) && slices.Equal(to[:len(from)], from) {
					found = append(found, copying{from, to, path.Pos()})
				}
			}
		}
		return operation
	}
	var bodies []*file
	if u.body != nil && (u.role == patchRole || u.role == pluginRole) {
		bodies = append(bodies, u.body)
	}
	for _, read := range u.inputs {
		if u.key == "replacements" || u.role == pluginRole {
			bodies = append(bodies, read.file)
		}
	}
	if u.key == "replacements" {
		add(u.value)
	}
	for _, body := range bodies {
		for _, t := range body.read().parts {
			t.value.Rewrite(add)
			for _, key := range [...]string{"patch", "jsonOp"} { // of one of kustomize's own plugins
				for _, inner := range parse("", []byte(t.value.Get(key).Text()), "", nil).parts {
					add(inner.value)
				}
			}
		}
	}
	return found
}

// anyItem makes the items of a list alike, since an insertion shifts them.
func anyItem(tokens []string) []string {
	for i, token := range tokens {
		if strings.Trim(token, "-0123456789") == "" || strings.HasPrefix(token, "[") {
			tokens[i] = "*"
		}
	}
	return tokens
}
