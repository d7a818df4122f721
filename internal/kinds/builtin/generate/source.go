package main

import (
	"context"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// source type-checks the declarations of one release's modules. Nothing is
// compiled and no dependency is needed, since API types refer only to each other.
type source struct {
	folders  map[string]string // by module path
	files    *token.FileSet
	packages map[string]*types.Package
	markers  map[token.Pos]markers // by the position of a type's or field's name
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

func newSource(folders map[string]string) *source {
	return &source{
		folders:  folders,
		files:    token.NewFileSet(),
		packages: map[string]*types.Package{},
		markers:  map[token.Pos]markers{},
	}
}

func download(version string) (*source, error) {
	folders := map[string]string{}
	for _, module := range []string{"k8s.io/api", "k8s.io/apimachinery", "k8s.io/apiextensions-apiserver", "k8s.io/kube-aggregator"} {
		command := exec.CommandContext(context.Background(), "go", "mod", "download", "-json", module+"@"+version)
		command.Dir = os.TempDir() // Outside our module, so that go.sum stays as it is.
		command.Stderr = os.Stderr
		output, err := command.Output()
		if err != nil {
			return nil, fmt.Errorf("downloading %s: %w\n%s", module, err, output)
		}
		var downloaded struct{ Dir string }
		if err := json.Unmarshal(output, &downloaded); err != nil {
			return nil, fmt.Errorf("downloading %s: %w", module, err)
		}
		folders[module] = downloaded.Dir
	}
	return newSource(folders), nil
}

// apiPackages loads every package that declares an API group's version.
func (s *source) apiPackages() ([]*types.Package, error) {
	var packages []*types.Package
	for module, folder := range s.folders {
		pattern := "pkg/apis/*/v[0-9]*"
		switch module {
		case "k8s.io/apimachinery":
			continue
		case "k8s.io/api":
			pattern = "*/v[0-9]*"
		}
		matches, err := filepath.Glob(filepath.Join(folder, pattern, "register.go"))
		if err != nil {
			return nil, err
		}
		for _, match := range matches {
			pkg, err := s.Import(module + filepath.ToSlash(strings.TrimPrefix(filepath.Dir(match), folder)))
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
	for module, folder := range s.folders {
		inner, ok := strings.CutPrefix(path, module+"/")
		if !ok {
			continue
		}
		files, err := s.parse(filepath.Join(folder, inner))
		if err != nil {
			return nil, err
		}
		// Other modules are missing, so errors are expected. One that spoils
		// an API field is reported when that field's schema is built.
		config := types.Config{Importer: s, IgnoreFuncBodies: true, Error: func(error) {}}
		s.packages[path], _ = config.Check(path, s.files, files, nil)
		return s.packages[path], nil
	}
	return nil, fmt.Errorf("%s is not in an API module", path)
}

func (s *source) parse(folder string) ([]*ast.File, error) {
	pkg, err := build.ImportDir(folder, 0)
	if err != nil {
		return nil, err
	}
	var files []*ast.File
	for _, name := range pkg.GoFiles {
		if strings.Contains(name, "generated") {
			continue // Most of the text, and none of the types.
		}
		file, err := parser.ParseFile(s.files, filepath.Join(folder, name), nil, parser.ParseComments|parser.SkipObjectResolution)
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
			s.markers[node.Name.Pos()] = parseMarkers(endingOn[start-2], doc)
		case *ast.Field:
			found := parseMarkers(node.Doc)
			for _, name := range node.Names {
				s.markers[name.Pos()] = found
			}
			if embedded, ok := node.Type.(*ast.SelectorExpr); ok {
				s.markers[embedded.Sel.Pos()] = found
			} else {
				s.markers[node.Type.Pos()] = found
			}
		}
		return true
	})
}
