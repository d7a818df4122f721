// Command bench prints the figures of docs/performance.md. Run it from the root of
// the repository:
//
//	go run ./bench [-corpus FOLDER] [crds] [growth] [race] [cluster] [kustomize]
//
// The Go benchmarks beside it time the library's calls.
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

func run(corpus string, parts []string) error {
	known := []string{"growth", "race", "cluster", "kustomize", "crds"}
	if len(parts) == 0 {
		parts = known
	}
	work, err := os.MkdirTemp("", "morphcheck-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work) //nolint:errcheck // scratch files
	fmt.Printf("%s/%s, %d cores, %s\n", runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0), runtime.Version())
	for _, part := range parts {
		switch {
		case !slices.Contains(known, part):
			err = fmt.Errorf("no part %q: choose from %v", part, known)
		case part == "crds":
			err = printCRDs(work)
		case part == "cluster":
			err = printCluster(work)
		case part == "kustomize":
			err = printKustomize(work)
		case part == "growth":
			err = printGrowth(work)
		default:
			err = printRace(work, corpus)
		}
		if err != nil {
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
