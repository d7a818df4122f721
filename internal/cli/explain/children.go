package explain

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/report"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// summaryLength is the number of characters of a child's description that are shown.
const summaryLength = 70

// maxRows ends a listing in which shared definitions multiply. The largest CRDs have about 15,000.
const maxRows = 100_000

func (f Field) listFields(out io.Writer, recursive bool) error {
	if len(membersOf(f.Node).Properties) == 0 {
		return nil
	}
	var text strings.Builder
	list := listing{table: tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.DiscardEmptyColumns), recursive: recursive}
	list.add(f, nil)
	err := list.table.Flush()
	fmt.Fprint(out, "\nFields:\n")
	for line := range strings.Lines(text.String()) {
		fmt.Fprintln(out, strings.TrimRight(line, " \n"))
	}
	if list.rows > maxRows {
		return fmt.Errorf("there are more than the limit of %d fields to list; name a field further down", maxRows)
	}
	return err
}

type listing struct {
	table     *tabwriter.Writer
	recursive bool
	rows      int
}

// add lists a field's children. Above holds the nodes that the listing is inside of.
func (l *listing) add(parent Field, above []*kinds.Node) {
	holder := membersOf(parent.Node)
	above = append(above, holder)
	for name := range holder.PropertyNames() {
		if l.rows++; l.rows > maxRows {
			return
		}
		child, _ := parent.child(diag.Key(name)) // the name is declared
		repeats := slices.Contains(above, membersOf(child.Node))
		var summary string
		if !l.recursive {
			summary = tree.Shorten(firstSentence(cmp.Or(child.Description, child.Node.Description)), summaryLength)
		} else if repeats {
			summary = "(holds itself)"
		}
		fmt.Fprintf(l.table, "%s%s\v%s\v%s\v%s\n", strings.Repeat("  ", len(above)), report.Printable(name), typeName(child.Node),
			report.Printable(child.notes(parent)), report.Printable(summary))
		if l.recursive && !repeats {
			l.add(child, above)
		}
	}
}

// notes leaves out the immutability that a field has only from its parent.
func (f Field) notes(parent Field) string {
	var notes []string
	if f.Default != nil {
		notes = append(notes, "default "+tree.Shorten(asJSON(f.Default), 20))
	} else if f.Required {
		notes = append(notes, "required")
	}
	if own := f.immutability(); own != "" && own != parent.immutability() {
		notes = append(notes, "immutable")
	}
	return strings.Join(notes, ", ")
}

// firstSentence ends at a full stop that ends no abbreviation.
func firstSentence(text string) string {
	words := strings.Fields(text)
	for i, word := range words[:max(len(words)-1, 0)] {
		bare, ends := strings.CutSuffix(word, ".")
		if ends && !slices.Contains([]string{"i.e", "e.g", "ie", "eg", "ex", "vs", "cf", "a.k.a", "aka", "incl", "approx"}, strings.ToLower(strings.TrimLeft(bare, `("'`))) {
			return strings.Join(append(words[:i], bare), " ")
		}
	}
	return strings.Join(words, " ")
}
