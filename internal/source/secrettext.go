package source

import (
	"regexp"
	"strings"
	"sync"
)

// Text that has no tree, since it cannot be parsed or is only a string, is judged by its look.
var (
	kindValue = lazyRegexp(`(?i)\bkind\W{1,12}(\w+)`)
	dataKey   = lazyRegexp(`(?i)\b(string)?data\\?["']?\s*[:=]`)
	// otherSecrets are the marks of a plan, a state and a kubeconfig.
	otherSecrets = lazyRegexp(`stringData|(format|terraform)_version|sensitive|resource_changes|planned_values|client-key-data|current-context|PRIVATE KEY`)
	secretWords  = lazyRegexp(`(?i)secret|sensitive|passw|token|stringData`)
)

// longestSearched is the size past which a text counts as secret, since these patterns read only some megabytes a second.
const longestSearched = 2 << 20

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// LooksSecret reports whether YAML or JSON that could not be read as a resource
// may hold a secret: a Secret under any spelling, data of no known kind, a plan,
// a state or a kubeconfig. Pass the whole file, since a stray "---" cuts a value
// off from its kind.
func LooksSecret(text []byte) bool {
	return len(text) > longestSearched || otherSecrets().Match(text) || namesSecret(text) || dataKey().Match(text) && !namesKind(text, "ConfigMap")
}

// CodeLooksSecret is LooksSecret for Terraform code, where any name can hold a secret.
func CodeLooksSecret(text []byte) bool { return namesSecret(text) || secretWords().Match(text) }

func namesSecret(text []byte) bool { return len(text) > longestSearched || namesKind(text, "Secret") }

func hasDataKey(text []byte) bool { return len(text) > longestSearched || dataKey().Match(text) }

func namesKind(text []byte, kind string) bool {
	for {
		match := kindValue().FindSubmatchIndex(text)
		if match == nil {
			return false
		}
		if isNear(string(text[match[2]:match[3]]), kind) {
			return true
		}
		text = text[match[2]:]
	}
}

// holdsSecretManifest reports whether a string is the YAML or JSON of a Secret
// with values, as in a patch or in the annotation that kubectl writes.
func holdsSecretManifest(text string) bool {
	if len(text) < len("stringData: {}") || !strings.Contains(text, "ata") {
		return false
	}
	if strings.Contains(text, "stringData:") || strings.Contains(text, `stringData":`) {
		return true
	}
	return strings.Contains(text, "kind") && hasDataKey([]byte(text)) && namesSecret([]byte(text))
}
