package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/morphcheck/morphcheck/internal/testkit/testlsp"
)

// An editedFile gets a new text with each edit, which every second time has a mistake.
type editedFile struct {
	title, path string
	edits       int
	// right is a line of the file. Numbered takes its place, and wrong does if there is to be a mistake.
	right, numbered, wrong string
}

func printEditor(work string) error {
	morphcheck, err := install(work, "morphcheck", "./cmd/morphcheck")
	if err != nil {
		return err
	}
	folder := filepath.Join(work, "editor")
	if err := errors.Join(fluxRepository(folder, 100, 1), withFluxComponents(folder), commitAll(folder)); err != nil {
		return err
	}
	fmt.Print("\n| An edit of | Edits | Answer | A whole check | Share | Memory after each tenth of the edits, MiB |\n|---|---|---|---|---|---|\n")
	for _, file := range []editedFile{
		{"One app's Deployment", "apps/app7/deployment.yaml", 1000, "replicas: 2", "replicas: %d", "replcas: %d"},
		{"Its Flux Kustomization", "clusters/cluster0/app7.yaml", 100, "interval: 10m", "interval: %dm", "intervl: %dm"},
	} {
		whole, err := alternate(7, []string{morphcheck, "--fail-on-skipped", folder})
		if err != nil {
			return err
		}
		answer, memory, err := file.typeInto(morphcheck, folder)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %d | %.1f ms | %.3f s | 1/%.0f | %s |\n", file.title, file.edits, answer.Seconds()*1000,
			whole[0].wall.Seconds(), whole[0].wall.Seconds()/answer.Seconds(), strings.Join(memory, " "))
	}
	return nil
}

// typeInto returns the median time from an edit to its diagnostics, and the server's resident memory along the way.
func (f editedFile) typeInto(morphcheck, folder string) (_ time.Duration, memory []string, err error) {
	path, server := filepath.Join(folder, f.path), exec.Command(morphcheck, "lsp")
	saved, readErr := os.ReadFile(path)
	in, inErr := server.StdinPipe()
	out, outErr := server.StdoutPipe()
	if err := errors.Join(readErr, inErr, outErr, server.Start()); err != nil {
		return 0, nil, err
	}
	client, err := testlsp.Start(out, in, nil)
	if err != nil {
		return 0, nil, errors.Join(err, server.Process.Kill())
	}
	defer func() { err = errors.Join(err, client.Stop(), server.Wait()) }()
	var times []time.Duration
	for i := range f.edits + 1 { // the first opens the file
		line, start := fmt.Sprintf([]string{f.numbered, f.wrong}[i%2], i+1), time.Now()
		found, err := client.Edit(path, strings.Replace(string(saved), f.right, line, 1))
		times = append(times, time.Since(start))
		if found = slices.DeleteFunc(found, func(d testlsp.Diagnostic) bool { return d.Severity != 1 }); err != nil || (len(found) > 0) != (i%2 == 1) {
			return 0, nil, errors.Join(err, fmt.Errorf("the answer to %q is %v", line, found))
		}
		if i > 0 && i%(f.edits/10) == 0 {
			memory = append(memory, residentMiB(server.Process.Pid))
		}
	}
	slices.Sort(times[1:])
	return times[1+f.edits/2], memory, nil
}

// residentMiB returns "?" on any system but Linux.
func residentMiB(pid int) string {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, found := strings.Cut(string(status), "VmRSS:")
	if !found {
		return "?"
	}
	kib, _ := strconv.Atoi(strings.Fields(rest)[0])
	return strconv.Itoa(kib / 1024)
}
