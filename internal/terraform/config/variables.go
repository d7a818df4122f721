package config

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/terraform/syntax"
)

// Assignments hold each value that files give to a variable, by its name. The last wins.
type Assignments map[string][]hclsyntax.Expression

// Value returns what a variable is given, or nil.
func (a Assignments) Value(name string) hclsyntax.Expression {
	if all := a[name]; len(all) > 0 {
		return all[len(all)-1]
	}
	return nil
}

// Assign adds the values in the text of a file of variables, or says what is wrong with it.
func (l *Loader) Assign(values Assignments, absolute string, data []byte) *diag.Diagnostic {
	return l.assign(values, l.Parser.File(absolute, data))
}

func (l *Loader) assign(values Assignments, file *syntax.File) *diag.Diagnostic {
	if file.Problem != nil {
		return file.Problem
	}
	attributes, problems := file.Body.JustAttributes()
	if l.Parser.Fail(file, problems) {
		return file.Problem
	}
	for name, attribute := range attributes {
		values[name] = append(values[name], l.Parser.Native(file, attribute.Expr, false))
	}
	return nil
}

// AutomaticFiles returns the files of variables that Terraform loads by itself in a folder, in its order.
func (l *Loader) AutomaticFiles(dir string) []string {
	var standard, automatic []string
	entries, _ := l.Store.FS.ReadDir(dir) // a folder that cannot be listed has none
	for _, entry := range entries {
		switch name := strings.TrimSuffix(entry.Name(), ".json"); {
		case name == "terraform.tfvars":
			standard = append(standard, filepath.Join(dir, entry.Name()))
		case strings.HasSuffix(name, ".auto.tfvars"):
			automatic = append(automatic, filepath.Join(dir, entry.Name()))
		}
	}
	return append(standard, automatic...)
}

// AssignmentsOf returns the values of a root module's variables: those of its
// automatic files, then those of some more files, and then the given ones.
func (l *Loader) AssignmentsOf(m *Module, given Assignments, more ...string) Assignments {
	values := Assignments{}
	for _, file := range l.Parser.Files(slices.Concat(l.AutomaticFiles(m.Dir), more)...) {
		if problem := l.assign(values, file); problem != nil {
			problem.Severity = diag.Warning // it is often encrypted in a checkout
			problem.Message += "; its variables are taken as not given"
			l.broken[file.Absolute] = *problem
		}
	}
	for name, exprs := range given {
		values[name] = append(values[name], exprs...)
	}
	for _, b := range m.Blocks {
		if b.Kind == Variable && b.IsSensitive() {
			for _, expr := range values[b.Labels[0]] {
				l.Parser.Hide(expr.Range())
			}
		}
	}
	return values
}
