package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/suggest"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/fieldpath"
)

// filters are the flags that narrow what is judged and what is reported.
type filters struct {
	skip   []string
	ignore []ignoreRule
	notes  []string
}

type ignoreRule struct {
	code diag.Code
	path fieldpath.Pattern // empty for everywhere
}

func newFilters(options Options) (filters, error) {
	f := filters{}
	for _, list := range options.Skip {
		for kind := range strings.SplitSeq(list, ",") {
			f.skip = append(f.skip, strings.TrimSpace(kind))
		}
	}
	var codes []string
	for _, info := range Codes() {
		codes = append(codes, string(info.Code))
	}
	for _, text := range options.Ignore {
		code, field, _ := strings.Cut(text, ":")
		if !slices.Contains(codes, code) {
			return f, diag.Diagnostic{Suggestion: suggest.Closest(code, slices.Values(codes)),
				Message: fmt.Sprintf("--ignore %q: the codes are %s", text, strings.Join(codes, ", "))}
		}
		rule := ignoreRule{code: diag.Code(code)}
		if field != "" {
			var err error
			if rule.path, err = fieldpath.ParseLenient(field); err != nil {
				f.notes = append(f.notes, fmt.Sprintf("--ignore %q matches nothing: %v", text, err))
				continue
			}
		}
		f.ignore = append(f.ignore, rule)
	}
	return f, nil
}

func (f filters) skips(apiVersion, kind string) bool {
	return kind != "" && slices.ContainsFunc(f.skip, func(name string) bool {
		return strings.EqualFold(name, kind) || strings.EqualFold(name, apiVersion+"/"+kind)
	})
}

func (f filters) ignores(found diag.Diagnostic) bool {
	return slices.ContainsFunc(f.ignore, func(rule ignoreRule) bool {
		return rule.code == found.Code && rule.path.Covers(found.Path)
	})
}

// placeholder is envsubst's and Flux's ${NAME}, also with a default or another operator.
var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{#?[A-Za-z_]\w*([:=\-+?#%/^,][^}]*)?\}`) })

// withUnknowns makes unknown what SOPS has encrypted, and placeholders if they count.
func withUnknowns(resource *tree.Value, hasPlaceholders bool) *tree.Value {
	isEncrypted := render.IsEncrypted(resource)
	if isEncrypted {
		resource = resource.Without("sops")
	} else if !hasPlaceholders {
		return resource
	}
	return render.WithUnknowns(resource, func(text string) bool {
		return isEncrypted && render.IsCiphertext(text) || hasPlaceholders && strings.Contains(text, "${") && placeholder().MatchString(text)
	})
}
