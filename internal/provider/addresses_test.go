package provider

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTwoAddressesAreFoundInEitherOrder(t *testing.T) {
	steps := map[string]func(*uses) string{
		"delete": func(u *uses) string { return u.destroy(true) },
		"leave":  func(u *uses) string { return u.destroy(false) },
		"keep":   (*uses).keep,
		"create": func(u *uses) string { return u.create(false) },
		// Terraform plans a replacement twice.
		"replace": func(u *uses) string { return u.create(true) + u.create(false) },
	}
	for _, c := range []struct{ first, second, want string }{
		{"delete", "create", movedWarning},
		{"delete", "replace", movedWarning},
		{"leave", "create", movedWarning},
		{"delete", "keep", deletedWarning},
		{"keep", "keep", sharedWarning},
		{"keep", "create", sharedWarning},
		{"create", "create", sharedWarning},
		{"leave", "keep", ""},
		{"delete", "delete", ""},
	} {
		for _, order := range [][2]string{{c.first, c.second}, {c.second, c.first}} {
			var object uses
			assert.Empty(t, steps[order[0]](&object), order)
			assert.Equal(t, c.want, steps[order[1]](&object), order)
		}
	}
}
