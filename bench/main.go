// Command bench prints the figures of docs/performance.md. Run it from the root of
// the repository:
//
//	go run ./bench [-corpus FOLDER] [PART...]
//
// With no part it prints all. The Go benchmarks beside it time the library's calls.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
)

func main() {
	corpus := flag.String("corpus", "", "race on the projects in this `folder`, each with crds/ and real/, instead of on examples/")
	flag.Parse()
	if err := run(*corpus, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// A part prints its tables, and may write into a folder of scratch files.
type part struct {
	name  string
	print func(work string) error
}

func run(corpus string, names []string) error {
	parts := []part{
		{"growth", printGrowth},
		{"race", func(work string) error { return printRace(work, corpus) }},
		{"cluster", printCluster},
		{"kustomize", printKustomize},
		{"flux", printFlux},
		{"editor", printEditor},
		{"helm", printHelm},
		{"crds", printCRDs},
	}
	var known []string
	for _, part := range parts {
		known = append(known, part.name)
	}
	if len(names) == 0 {
		names = known
	}
	work, err := os.MkdirTemp("", "morphcheck-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work) //nolint:errcheck // scratch files
	fmt.Printf("%s/%s, %d cores, %s\n", runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0), runtime.Version())
	for _, name := range names {
		i := slices.Index(known, name)
		if i < 0 {
			return fmt.Errorf("no part %q: choose from %v", name, known)
		}
		if err := parts[i].print(work); err != nil {
			return err
		}
	}
	return nil
}

// install builds a command into the work folder and returns its path.
func install(work, name, source string) (string, error) {
	command := exec.Command("go", "install", source)
	command.Env, command.Stderr = append(os.Environ(), "GOBIN="+work), os.Stderr
	if err := command.Run(); err != nil {
		return "", fmt.Errorf("go install %s: %w", source, err)
	}
	return exec.LookPath(filepath.Join(work, name))
}

func writeFile(name string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	return os.WriteFile(name, text, 0o600)
}
