package tohcl

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/terraform/config"
	"github.com/morphcheck/morphcheck/internal/terraform/files"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/typed"
)

// A Mover rewrites typed resources of hashicorp/kubernetes as morph_manifest, each with
// its moved block. The new block sends the same object, and keeps the old one's expressions.
type Mover struct {
	loader *config.Loader
	// isGiven reports whether the blocks of a file, by its absolute path, are moved too.
	isGiven func(string) bool
	modules map[*config.Module]map[string]*move
}

// A move is one block on its way.
type move struct {
	block *config.Block
	typ   typed.Type
	// name is that of the new block.
	name    string
	written bool

	*symbols
	typed.Conversion
	pending map[tree.Pos]typed.Pending
	// errors keep the block from being written.
	errors diag.List
}

// NewMover returns a mover for the code among some paths, which are files or folders.
func NewMover(fs source.FS, paths []string) (*Mover, error) {
	store, err := files.NewStore(fs, nil, false)
	isGiven := func(file string) bool {
		return slices.ContainsFunc(paths, func(path string) bool {
			absolute, _ := filepath.Abs(path) // the store has found the working directory
			return absolute == file || fs.IsDir(path)
		})
	}
	return &Mover{config.NewLoader(store), isGiven, map[*config.Module]map[string]*move{}}, err
}

// IsTyped reports whether the address of an instance is that of a typed resource.
func IsTyped(address string) bool {
	_, isTyped := typed.Lookup(strings.Split(blockOf(address), ".")[0])
	return isTyped
}

// blockOf returns the type and name at the end of an address.
func blockOf(address string) string {
	names := strings.Split(config.WithoutKeys(address), ".")
	return strings.Join(names[max(len(names)-2, 0):], ".")
}

// Move returns the two blocks for the block of an instance in a file, or nil if an earlier instance has had them.
// With an error among the findings there are none.
func (m *Mover) Move(file, address string) ([]byte, diag.List) {
	absolute, _ := filepath.Abs(file) // the store has found the working directory
	var moves map[string]*move
	if config.IsSource(file) {
		moves = m.movesOf(m.loader.Module(filepath.Dir(absolute)))
	}
	mv := moves[blockOf(address)]
	switch {
	case mv == nil:
		return nil, diag.List{{Severity: diag.Error, Code: diag.CodeTerraform, Position: diag.Position{File: file, Line: 1, Column: 1},
			Message: "a typed resource is moved from its code", Help: "give the .tf file in place of the plan"}}
	case mv.written:
		return nil, nil
	}
	mv.written = true
	if len(mv.errors) > 0 {
		return nil, mv.errors
	}
	w := &moveWriter{move: mv, others: moves, parser: m.loader.Parser}
	code := w.blocks()
	if w.found.HasErrors() {
		return nil, w.found
	}
	return hclwrite.Format(code), w.found
}

// movesOf names and converts all typed blocks of a module at once, since they refer to each other.
func (m *Mover) movesOf(module *config.Module) map[string]*move {
	if module == nil || m.modules[module] != nil {
		return m.modules[module]
	}
	moves, taken := map[string]*move{}, map[string]bool{}
	for _, b := range module.Blocks {
		if b.Body == nil || !m.isGiven(b.File) {
			continue
		}
		t, isTyped := typed.Lookup(b.Labels[0])
		if !isTyped {
			continue
		}
		mv := &move{block: b, typ: t, symbols: newSymbols(m.loader.Parser)}
		base := strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(t.Name, typed.Prefix), "_v1"), "_v2") + "_" + b.Labels[1]
		mv.name = base
		for n := 2; taken[mv.name] || module.Named[mv.address()] != nil; n++ {
			mv.name = base + "_" + strconv.Itoa(n)
		}
		mv.convert()
		moves[b.Name], taken[mv.name] = mv, true
	}
	m.modules[module] = moves
	return moves
}

func (mv *move) address() string { return client.MorphManifest.Name + "." + mv.name }

func (mv *move) convert() {
	mv.Conversion, mv.pending = mv.typ.ConvertPending(mv.body(mv.block.Body))
	refuse := func(message, help string) {
		mv.errors = append(mv.errors, diag.Diagnostic{Severity: diag.Error, Code: diag.CodeTerraform, Position: mv.block.Pos.Position(), Message: message, Help: help})
	}
	switch mv.errors = mv.Refused; {
	case mv.typ.Edits:
		refuse("it edits an object that something else has made, so there is nothing to move", "write a morph_patch, and a removed block")
	case mv.Successor != "":
		refuse("its API is removed", "move it to "+mv.Successor+" first")
	case len(mv.Unread) > 0:
		refuse("no field is known for "+strings.Join(mv.Unread, ", "), "write the manifest by hand")
	case mv.Object.Dig("metadata", "name") == nil:
		refuse(client.MorphManifest.Name+" needs a name, and cannot use generate_name", "give it the name that it has in the cluster")
	}
}

// blocks returns the new block and the moved block.
func (w *moveWriter) blocks() []byte {
	var code bytes.Buffer
	attributes := w.block.Attributes
	fmt.Fprintf(&code, "resource %q %q {\n", client.MorphManifest.Name, w.name)
	if provider, _ := config.SplitAddress(attributes["provider"]); strings.Contains(provider, ".") {
		_, alias, _ := strings.Cut(w.source(attributes["provider"]), ".")
		fmt.Fprintf(&code, "provider = morph.%s\n", strings.TrimSuffix(alias, `"`))
	}
	for _, name := range [...]string{"count", "for_each"} {
		if written := attributes[name]; written != nil {
			fmt.Fprintf(&code, "%s = %s\n\n", name, w.source(written))
		}
	}
	manifest, writeOnly := w.splitWriteOnly()
	fmt.Fprintf(&code, "manifest = %s\n", w.value(tidy(manifest, w.typ.Root()), true))
	code.WriteString(writeOnly)
	if written := attributes["depends_on"]; written != nil {
		w.inDependsOn = true
		fmt.Fprintf(&code, "\ndepends_on = %s\n", w.source(written))
		w.inDependsOn = false
	}
	w.lifecycle(&code)
	fmt.Fprintf(&code, "}\n\nmoved {\nfrom = %s\nto = %s\n}\n", w.block.Name, w.address())
	for pos := range w.dynamic {
		w.errorf(pos, "this dynamic block has no one place in the manifest")
	}
	return code.Bytes()
}

// splitWriteOnly takes from a Secret what it has in data_wo and binary_data_wo, and returns the arguments that hold that.
func (w *moveWriter) splitWriteOnly() (manifest *tree.Value, arguments string) {
	manifest, writeOnly := w.Object, tree.NewObject(nil, tree.Pos{})
	var revisions []string
	for _, each := range [...][2]string{{"data_wo_revision", "stringData"}, {"binary_data_wo_revision", "data"}} {
		if revision, value := w.block.Attributes[each[0]], manifest.Get(each[1]); revision != nil && value != nil {
			manifest, writeOnly, revisions = manifest.Without(each[1]), writeOnly.With(each[1], value), append(revisions, w.source(revision))
		}
	}
	if len(revisions) == 0 {
		return manifest, ""
	}
	return manifest, fmt.Sprintf("\nmanifest_wo = %s\nmanifest_wo_version = %s\n", w.value(writeOnly, true), strings.Join(revisions, " + "))
}

func (w *moveWriter) lifecycle(code *bytes.Buffer) {
	var settings string
	for _, name := range [...]string{"enabled", "create_before_destroy", "prevent_destroy"} {
		if written := w.block.Attributes[config.Lifecycle+name]; written != nil {
			settings += name + " = " + w.source(written) + "\n"
		}
	}
	if settings != "" {
		fmt.Fprintf(code, "\nlifecycle {\n%s}\n", settings)
	}
	if written := w.block.Attributes[config.Lifecycle+"ignore_changes"]; written != nil {
		w.warn(w.parser.Pos(written.Range()), "ignore_changes is not carried over", "name those fields in computed_fields")
	}
	if written := w.block.ReplaceTriggers; written != nil {
		w.warn(w.parser.Pos(written.Range()), "replace_triggered_by is not carried over", "add it to the new block")
	}
}
