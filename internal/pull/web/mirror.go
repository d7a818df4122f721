package web

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/cache"
)

type mirror struct{ from, to string }

// Location is where an address is read from. Exactly one field is set.
type Location struct {
	URL string
	// Path is a file or folder below a mirror that is a folder.
	Path string
}

// parseMirrors reads flags of the form FROM=TO, and puts the longest FROM first.
func parseMirrors(flags []string) ([]mirror, error) {
	var mirrors []mirror
	for _, flag := range flags {
		from, to, _ := strings.Cut(flag, "=")
		if !strings.Contains(from, ":") || to == "" {
			return nil, errors.New("write FROM=TO, where FROM is the start of a URL, and TO is a URL or a folder")
		}
		mirrors = append(mirrors, mirror{cache.ShownURL(from), strings.TrimPrefix(to, "file://")})
	}
	slices.SortStableFunc(mirrors, func(a, b mirror) int { return len(b.from) - len(a.from) })
	return mirrors, nil
}

// Locate applies the mirrors to an address. A mirror does not get the address's user or password.
func (c *Client) Locate(address string) (Location, error) {
	for _, mirror := range c.mirrors {
		rest, matches := mirror.below(cache.ShownURL(address))
		if !matches {
			continue
		}
		plain, err := url.PathUnescape(rest)
		if err != nil || slices.Contains(strings.FieldsFunc(plain, func(r rune) bool { return r == '/' || r == '\\' }), "..") {
			return Location{}, fmt.Errorf("%s leads out of its mirror", cache.ShownURL(address))
		}
		if strings.Contains(mirror.to, "://") || IsSCP(mirror.to) {
			located := Below(mirror.to, rest)
			if _, query, _ := strings.Cut(address, "?"); query != "" && !strings.Contains(located, "?") {
				located += "?" + query
			}
			return Location{URL: located}, nil
		}
		if _, err := os.Stat(mirror.to); err != nil {
			return Location{}, fmt.Errorf("cannot read the mirror %s: %v", mirror.to, errors.Unwrap(err)) //nolint:errorlint // it must not pass for a file that was not found
		}
		path, err := filepath.Abs(filepath.Join(mirror.to, filepath.FromSlash(plain)))
		return Location{Path: path}, err
	}
	return Location{URL: address}, nil
}

// below returns the rest of an address that starts with FROM. Only whole segments
// match, so https://example.com does not match https://example.com.test.
func (m mirror) below(address string) (rest string, matches bool) {
	rest, matches = strings.CutPrefix(address+"/", m.from)
	isWhole := strings.HasSuffix(m.from, "/") || strings.HasSuffix(m.from, ":") || strings.HasPrefix(rest, "/")
	if rest == ".git/" && strings.Contains(strings.Replace(m.from, "://", "", 1), "/") {
		return "", matches // git takes a repository's name with or without this
	}
	return strings.Trim(rest, "/"), matches && isWhole
}

// Below returns the address of a path below another address, which may end in a query.
func Below(base, path string) string {
	address, query, hasQuery := strings.Cut(base, "?")
	if path != "" && !strings.HasSuffix(address, "/") && !strings.HasSuffix(address, ":") {
		address += "/"
	}
	if hasQuery {
		return address + path + "?" + query
	}
	return address + path
}

// IsSCP reports whether an address has git's short form for SSH: user@host:path.
func IsSCP(address string) bool {
	host, _, hasColon := strings.Cut(address, ":")
	return hasColon && strings.ContainsAny(host, "@.") && !strings.ContainsAny(host, `/\`) && !strings.Contains(address, "://")
}
