package pull

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/morphcheck/morphcheck/internal/cache"
	"github.com/morphcheck/morphcheck/internal/pull/web"
	"github.com/morphcheck/morphcheck/internal/tree"
)

const (
	maxGitDuration = 10 * time.Minute
	maxGitMessage  = 400
	discovery      = "/info/refs"
)

var (
	// gitURL and scpURL match the addresses that can be neither a local path, an option nor a helper program.
	gitURL = lazyPattern(`^(https?|ssh|git)://([^-/\s][^/\s]*@)?[\w\[][\w.:\[\]-]*(/\S*)?$`)
	scpURL = lazyPattern(`^(\w[\w.-]*@\w[\w.-]*|\w[\w-]*\.[\w.-]+):[\w~/][^\s:]*$`)
	// busy and redirected match git's words for an HTTP status.
	busy       = lazyPattern(`(returned error:|HTTP) (408|429|5\d\d)`)
	redirected = lazyPattern(`returned error: 30\d`)
)

// repositoryVariables would lead git to the repository of a hook that runs a pull.
var repositoryVariables = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY",
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_NAMESPACE", "GIT_PREFIX", "GIT_QUARANTINE_PATH"}

// gitClient runs the user's git, with its credentials, against one remote repository.
type gitClient struct {
	web *web.Client
	// address is a URL, or the absolute path in a mirror that is a folder.
	address string
	// scratch is a temporary folder, which becomes a bare repository if something is fetched.
	scratch string
}

func newGitClient(client *web.Client, address string) (*gitClient, error) {
	if !gitURL().MatchString(address) && !scpURL().MatchString(address) {
		return nil, fmt.Errorf("%q is no https, http, ssh or git address", cache.ShownURL(address))
	}
	location, err := client.Locate(address)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "morphcheck-")
	return &gitClient{web: client, address: cmp.Or(location.Path, location.URL), scratch: scratch}, err
}

func (g *gitClient) close() { _ = os.RemoveAll(g.scratch) } // it only takes up space

// stream runs git in the scratch folder, and hands its output to read.
func (g *gitClient) stream(ctx context.Context, read func(io.Reader) error, args ...string) error {
	ctx, cancel := context.WithTimeout(ctx, maxGitDuration)
	defer cancel()
	command := exec.CommandContext(ctx, "git", append([]string{"--git-dir", g.scratch,
		"-c", "http.followRedirects=false", "-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=120",
		"-c", "core.hooksPath=" + os.DevNull, "-c", "gc.auto=0", "-c", "maintenance.auto=false"}, args...)...)
	command.Env = append(slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(repositoryVariables, name)
	}), "GIT_TERMINAL_PROMPT=0", "LC_ALL=C")
	var complaints bytes.Buffer
	output, writer := io.Pipe()
	command.Dir, command.Stdout, command.Stderr, command.WaitDelay = g.scratch, writer, &complaints, time.Second
	if err := command.Start(); err != nil {
		return errors.New("cannot run git: " + err.Error())
	}
	ended := make(chan error)
	go func() {
		err := command.Wait()
		_ = writer.Close() // closing a pipe never fails
		ended <- err
	}()
	readErr := read(output)
	if readErr != nil {
		cancel()
	}
	_, _ = io.Copy(io.Discard, output)
	// An ssh that stays for later connections keeps git's pipes open, which is no failure.
	if err := <-ended; readErr == nil && err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		said := cmp.Or(strings.Join(strings.Fields(complaints.String()), " "), cmp.Or(ctx.Err(), err).Error())
		return errors.New("git: " + tree.Shorten(web.Redact(errors.New(said)).Error(), maxGitMessage))
	}
	return readErr
}

func (g *gitClient) run(ctx context.Context, args ...string) (string, error) {
	var output []byte
	err := g.stream(ctx, func(stream io.Reader) (err error) {
		if output, err = io.ReadAll(io.LimitReader(stream, web.MaxSize)); len(output) == web.MaxSize {
			return errors.New("git's answer does not end")
		}
		return err
	}, args...)
	return strings.TrimSpace(string(output)), err
}

// ask runs a command against the remote repository, and tries again if that is busy or has moved.
func (g *gitClient) ask(ctx context.Context, command []string, refs ...string) (string, error) {
	retries := g.web.Retries
	for attempt := 0; ; attempt++ {
		output, err := g.run(ctx, slices.Concat(command, []string{"--", g.address}, refs)...)
		switch {
		case err == nil || attempt >= retries.MaxRetry:
			return output, err
		case redirected().MatchString(err.Error()):
			if !g.followRedirect(ctx) {
				return "", errors.New("the repository has moved; write its new address")
			}
		case busy().MatchString(err.Error()):
			select {
			case <-ctx.Done():
			case <-time.After(min(retries.Backoff(attempt, nil), retries.MaxWait)):
			}
		default:
			return "", err
		}
	}
}

// followRedirect finds where the repository has moved. Git itself would go on
// sending the new host the headers, such as a token, that are set for the old one.
func (g *gitClient) followRedirect(ctx context.Context) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimRight(cache.ShownURL(g.address), "/")+discovery+"?service=git-upload-pack", nil)
	if err != nil {
		return false
	}
	response, err := g.web.Anonymous().Do(request)
	if err != nil {
		return false
	}
	_ = response.Body.Close() // only its address is needed
	moved, isRepository := strings.CutSuffix(cache.ShownURL(response.Request.URL.String()), discovery)
	if !isRepository || response.Request.Response == nil || !gitURL().MatchString(moved) {
		return false
	}
	// Credentials in the URL stay with their own host.
	origin := request.URL.Scheme + "://" + request.URL.Host + "/"
	if rest, isSameHost := strings.CutPrefix(moved, origin); isSameHost {
		moved = strings.Join(strings.SplitN(g.address, "/", 4)[:3], "/") + "/" + rest
	}
	g.address = moved
	return true
}
