package main

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"os/exec"
	"strings"
)

// source type-checks the declarations of one release's modules. Nothing is
// compiled and no dependency is needed, since API types refer only to each other.
type source struct {
	modules  map[string]fs.FS // by module path
	files    *token.FileSet
	packages map[string]*types.Package
	markers  map[token.Pos]markers           // by the position of a type's or field's name
	comments map[token.Pos]*ast.CommentGroup // likewise
}

// markers are the "+name=value" lines of a declaration's comments.
type markers map[string][]string

func (m markers) has(name string) bool { return len(m[name]) > 0 }

func (m markers) first(name string) string {
	if !m.has(name) {
		return ""
	}
	return m[name][0]
}

func parseMarkers(comments ...*ast.CommentGroup) markers {
	found := markers{}
	for _, comment := range comments {
		for line := range strings.Lines(comment.Text()) {
			if marker, ok := strings.CutPrefix(strings.TrimSpace(line), "+"); ok {
				name, value, _ := strings.Cut(marker, "=")
				found[name] = append(found[name], value)
			}
		}
	}
	return found
}

func newSource(modules map[string]fs.FS) *source {
	return &source{
		modules:  modules,
		files:    token.NewFileSet(),
		packages: map[string]*types.Package{},
		markers:  map[token.Pos]markers{},
		comments: map[token.Pos]*ast.CommentGroup{},
	}
}

func download(version string) (*source, error) {
	modules := map[string]fs.FS{}
	for _, module := range apiModules(minorOf(version)) {
		var err error
		if modules[module], err = openModule(module + "@" + version); err != nil {
			return nil, fmt.Errorf("downloading %s: %w", module, err)
		}
	}
	return newSource(modules), nil
}

// openModule reads a module from its zip file. The go command downloads and
// verifies that even for a module that needs a newer Go, and only then fails.
func openModule(moduleAtVersion string) (fs.FS, error) {
	command := exec.CommandContext(context.Background(), "go", "mod", "download", "-json", moduleAtVersion)
	command.Dir = os.TempDir() // Outside our module, so that go.sum stays as it is.
	command.Stderr = os.Stderr
	output, runErr := command.Output()
	var downloaded struct{ Zip, Sum string }
	if err := json.Unmarshal(output, &downloaded); err != nil || downloaded.Sum == "" {
		return nil, fmt.Errorf("%w\n%s", errors.Join(runErr, err), output)
	}
	archive, err := zip.OpenReader(downloaded.Zip)
	if err != nil {
		return nil, err
	}
	return fs.Sub(archive, moduleAtVersion)
}

// apiPackages loads every package that declares an API group's version.
func (s *source) apiPackages() ([]*types.Package, error) {
	var packages []*types.Package
	for module, files := range s.modules {
		pattern := "pkg/apis/*/v[0-9]*"
		switch module {
		case "k8s.io/apimachinery":
			continue
		case "k8s.io/api":
			pattern = "*/v[0-9]*"
		}
		matches, err := fs.Glob(files, pattern+"/register.go")
		if err != nil {
			return nil, err
		}
		for _, match := range matches {
			pkg, err := s.Import(module + "/" + strings.TrimSuffix(match, "/register.go"))
			if err != nil {
				return nil, err
			}
			packages = append(packages, pkg)
		}
	}
	return packages, nil
}

// Import implements [types.Importer].
func (s *source) Import(path string) (*types.Package, error) {
	if pkg, ok := s.packages[path]; ok {
		return pkg, nil
	}
	for module, files := range s.modules {
		inner, ok := strings.CutPrefix(path, module+"/")
		if !ok {
			continue
		}
		parsed, err := s.parse(files, inner)
		if err != nil {
			return nil, err
		}
		// Other modules are missing, so errors are expected. One that spoils
		// an API field is reported when that field's schema is built.
		config := types.Config{Importer: s, IgnoreFuncBodies: true, Error: func(error) {}}
		s.packages[path], _ = config.Check(path, s.files, parsed, nil)
		return s.packages[path], nil
	}
	return nil, fmt.Errorf("%s is not in an API module", path)
}

func (s *source) parse(module fs.FS, folder string) ([]*ast.File, error) {
	names, err := fs.Glob(module, folder+"/*.go")
	if err != nil {
		return nil, err
	}
	var files []*ast.File
	for _, name := range names {
		if strings.Contains(name, "generated") || strings.HasSuffix(name, "_test.go") {
			continue // Most of the text, and none of the types.
		}
		text, err := fs.ReadFile(module, name)
		if err != nil {
			return nil, err
		}
		file, err := parser.ParseFile(s.files, name, text, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		s.collectMarkers(file)
		files = append(files, file)
	}
	return files, nil
}

func (s *source) collectMarkers(file *ast.File) {
	line := func(pos token.Pos) int { return s.files.Position(pos).Line }
	endingOn := map[int]*ast.CommentGroup{}
	for _, comment := range file.Comments {
		endingOn[line(comment.End())] = comment
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.TypeSpec:
			// A type's markers are in its doc comment or in the block above that.
			start := line(node.Pos())
			doc := endingOn[start-1]
			if doc != nil {
				start = line(doc.Pos())
			}
			s.markers[node.Name.Pos()], s.comments[node.Name.Pos()] = parseMarkers(endingOn[start-2], doc), doc
		case *ast.Field:
			found := parseMarkers(node.Doc)
			for _, name := range node.Names {
				s.markers[name.Pos()], s.comments[name.Pos()] = found, node.Doc
			}
			if embedded, ok := node.Type.(*ast.SelectorExpr); ok {
				s.markers[embedded.Sel.Pos()], s.comments[embedded.Sel.Pos()] = found, node.Doc
			} else {
				s.markers[node.Type.Pos()] = found
			}
		}
		return true
	})
}
