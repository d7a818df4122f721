package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
)

// Row is one row of the three tables, for the tests that take it out.
type Row struct {
	Name, Definition, Field string
	table                   string
	// Without runs a function while the row is out of its table.
	Without func(func())
}

func (r Row) IsOfUpdates() bool { return r.table == "update" }

// CanMake spares most trials of a row. Each finding starts with its code.
func (r Row) CanMake(findings []string) bool {
	code := map[string]diag.Code{"update": diag.CodeImmutable, "warning": diag.CodeServerWarning}[r.table]
	return code == "" || slices.ContainsFunc(findings, func(finding string) bool { return strings.HasPrefix(finding, string(code)) })
}

// The keys of the rows that hold for more than their definition.
const AnyKind, PodTemplateDefinition = anyKind, podTemplateDefinition

func Rows() []Row {
	t := allTables()
	rows := slices.Concat(
		rowsOf("rule", t.rules, func(r rule) string { return r.field }),
		rowsOf("warning", t.warnings, func(r rule) string { return r.field }),
		rowsOf("update", t.updates, func(r updateRule) string { return r.field }))
	slices.SortFunc(rows, func(a, b Row) int { return cmp.Compare(a.Name, b.Name) })
	return rows
}

func rowsOf[R any](tableName string, table map[string][]R, field func(R) string) []Row {
	var rows []Row
	for definition, all := range table {
		for i, row := range all {
			name := fmt.Sprintf("%s %d of %s (%s)", tableName, i+1, definition, cmp.Or(field(row), "whole"))
			rows = append(rows, Row{name, definition, field(row), tableName, func(run func()) {
				table[definition] = slices.Delete(slices.Clone(all), i, i+1)
				defer func() { table[definition] = all }()
				run()
			}})
		}
	}
	return rows
}
