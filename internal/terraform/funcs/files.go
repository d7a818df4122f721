package funcs

import (
	"path/filepath"

	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/internal/terraform/files"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
)

// file returns the same value for each call, so that a decoder around it runs once.
func (c *call) file() *partial.Value {
	name := c.convert(c.args[0], cty.String)
	if !name.IsText() {
		return c.refuse()
	}
	text := c.host.ReadFile(name.Text())
	if text.IsUnknown() && name.IsSensitive() {
		return partial.Unknown(c.pos, partial.Because(c.pos, "a file with a sensitive path cannot be read"))
	}
	return text.AsSensitiveAs(name)
}

func filebase64(c *call, texts []string) *partial.Value {
	data, err := c.host.Folder().ReadBytes(texts[0])
	if err != nil || files.InHome(texts[0]) {
		if text := c.file(); text.IsUnknown() {
			return text
		}
		return c.unknown()
	}
	c.budget.SpendBytes(len(data))
	return partial.String(toBase64(string(data)), c.pos)
}

func fileexists(c *call, texts []string) *partial.Value {
	if files.InHome(texts[0]) {
		return c.unknown()
	}
	return partial.Bool(c.host.Folder().IsFile(texts[0]), c.pos)
}

func abspath(c *call, texts []string) *partial.Value {
	return partial.String(filepath.ToSlash(c.host.Folder().Absolute(texts[0])), c.pos)
}

func fileset(c *call, texts []string) *partial.Value {
	names, ok := c.host.Folder().Glob(c.budget, texts[0], texts[1])
	if !ok {
		return partial.PastLimit(c.pos, "fileset looks at more than the limit of %d files", limits.GlobEntries)
	}
	return partial.Strings(names, c.pos).Typed(cty.Set(cty.String))
}
