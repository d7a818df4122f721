package git

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// repository is where git runs. GitDir is set for a submodule.
type repository struct{ folder, gitDir string }

func (r repository) command(args ...string) *exec.Cmd {
	git := exec.Command("git", append([]string{"-c", "core.fsmonitor=false"}, args...)...)
	// A partial clone would fetch what it lacks, and a check opens no connection.
	git.Dir, git.Env = r.folder, append(os.Environ(), "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=")
	if r.gitDir != "" { // in a hook, git's variables name the outer repository's files
		git.Env = slices.DeleteFunc(git.Env, func(variable string) bool { return strings.HasPrefix(variable, "GIT_INDEX_FILE=") })
		git.Env = append(git.Env, "GIT_DIR="+r.gitDir, "GIT_WORK_TREE="+r.folder)
	}
	return git
}

func (r repository) output(input string, args ...string) (string, error) {
	git := r.command(args...)
	git.Stdin = strings.NewReader(input)
	text, err := git.Output()
	var failed *exec.ExitError
	if errors.As(err, &failed) {
		return "", fmt.Errorf("git %s: %s", args[0], bytes.TrimSpace(failed.Stderr))
	} else if err != nil {
		return "", fmt.Errorf("cannot run git: %w", err)
	}
	return string(text), nil
}

// records is output for a command with -z.
func (r repository) records(input string, args ...string) ([]string, error) {
	text, err := r.output(input, args...)
	if text == "" {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(text, "\x00"), "\x00"), nil
}

// setting returns a value of git's configuration, which is empty if it is not set.
func (r repository) setting(args ...string) string {
	text, _ := r.output("", append([]string{"config"}, args...)...)
	return strings.TrimSpace(text)
}

func (r repository) has(commit string) bool {
	_, err := r.output("", "cat-file", "-e", commit)
	return err == nil
}

// staged is what the index says of a path. One that is sparse is kept out of the working tree.
type staged struct{ isSubmodule, isSparse bool }

func (r repository) readIndex() map[string]staged {
	records, _ := r.records("", "ls-files", "-z", "-t", "--stage") // with no index, nothing is staged
	index := map[string]staged{}
	for _, record := range records {
		head, path, _ := strings.Cut(record, "\t")
		index[path] = staged{isSubmodule: strings.Contains(head, " 160000 "), isSparse: strings.HasPrefix(head, "S")}
	}
	return index
}
