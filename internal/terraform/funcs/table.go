package funcs

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"math"
	"net/url"
	"path/filepath"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/morphcheck/morphcheck/internal/terraform/codec"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
)

type definition struct {
	minArgs, maxArgs int
	apply            func(*call) *partial.Value
	// followsBranches is set if the function follows its argument's branches itself.
	followsBranches bool
}

const anyNumber = math.MaxInt

type definitions map[string]definition

func (d definitions) add(name string, minArgs, maxArgs int, apply func(*call) *partial.Value) {
	d[name] = definition{minArgs: minArgs, maxArgs: maxArgs, apply: apply}
}

// table holds the functions by name. A provider's has the provider's type in its name.
var table = sync.OnceValue(func() definitions {
	d := definitions{}
	d.addFromLibrary()
	d.addOnText()
	d.addOnCollections()
	d.addOnFiles()
	d.addConversions()
	return d
})

func (d definitions) addFromLibrary() {
	for name, f := range map[string]function.Function{
		"abs": stdlib.AbsoluteFunc, "ceil": stdlib.CeilFunc, "floor": stdlib.FloorFunc, "log": stdlib.LogFunc,
		"max": stdlib.MaxFunc, "min": stdlib.MinFunc, "parseint": stdlib.ParseIntFunc, "pow": stdlib.PowFunc,
		"signum": stdlib.SignumFunc, "lower": stdlib.LowerFunc, "upper": stdlib.UpperFunc, "title": stdlib.TitleFunc,
		"strrev": stdlib.ReverseFunc, "formatdate": stdlib.FormatDateFunc, "timeadd": stdlib.TimeAddFunc, "sort": stdlib.SortFunc,
		"setintersection": stdlib.SetIntersectionFunc, "setsubtract": stdlib.SetSubtractFunc, "setunion": stdlib.SetUnionFunc,
	} {
		d.add(name, 1, anyNumber, func(c *call) *partial.Value { return c.library(f) })
	}
	for name, f := range map[string]function.Function{
		"chomp": stdlib.ChompFunc, "trim": stdlib.TrimFunc, "trimprefix": stdlib.TrimPrefixFunc,
		"trimspace": stdlib.TrimSpaceFunc, "trimsuffix": stdlib.TrimSuffixFunc,
	} {
		d.add(name, 1, 2, func(c *call) *partial.Value { return c.textual(f) })
	}
	for name, f := range map[string]function.Function{
		"chunklist": stdlib.ChunklistFunc, "coalescelist": stdlib.CoalesceListFunc, "compact": stdlib.CompactFunc,
		"reverse": stdlib.ReverseListFunc, "slice": stdlib.SliceFunc, "zipmap": stdlib.ZipmapFunc,
	} {
		d.add(name, 1, anyNumber, func(c *call) *partial.Value { return c.rearranging(f) })
	}
	d.add("cidrhost", 2, 2, onStrings(cidrhost))
	d.add("cidrnetmask", 1, 1, onStrings(cidrnetmask))
	d.add("cidrsubnet", 3, 3, onStrings(cidrsubnet))
}

func (d definitions) addOnText() {
	for name, edit := range map[string]func(string) string{
		"base64encode": toBase64, "urlencode": url.QueryEscape, "basename": filepath.Base, "dirname": filepath.Dir,
		"md5": digest(md5.New, hex.EncodeToString), "sha1": digest(sha1.New, hex.EncodeToString),
		"sha256": digest(sha256.New, hex.EncodeToString), "sha512": digest(sha512.New, hex.EncodeToString),
		"base64sha256": digest(sha256.New, base64.StdEncoding.EncodeToString),
		"base64sha512": digest(sha512.New, base64.StdEncoding.EncodeToString),
	} {
		d.add(name, 1, 1, onStrings(func(c *call, texts []string) *partial.Value { return partial.String(edit(texts[0]), c.pos) }))
	}
	for name, test := range map[string]func(string, string) bool{
		"startswith": strings.HasPrefix, "endswith": strings.HasSuffix, "strcontains": strings.Contains,
	} {
		d.add(name, 2, 2, onStrings(func(c *call, texts []string) *partial.Value { return partial.Bool(test(texts[0], texts[1]), c.pos) }))
	}
	d.add("base64decode", 1, 1, onStrings(base64decode))
	d.add("format", 1, anyNumber, func(c *call) *partial.Value { return c.format(stdlib.FormatFunc) })
	d.add("formatlist", 1, anyNumber, func(c *call) *partial.Value { return c.format(stdlib.FormatListFunc) })
	d.add("indent", 2, 2, (*call).indent)
	d.add("join", 2, anyNumber, (*call).join)
	d.add("regex", 2, 2, func(c *call) *partial.Value { return c.onKnownText(stdlib.RegexFunc) })
	d.add("regexall", 2, 2, (*call).regexall)
	d.add("replace", 3, 3, (*call).replace)
	d.add("split", 2, 2, (*call).split)
	d.add("substr", 3, 3, func(c *call) *partial.Value { return c.onKnownText(stdlib.SubstrFunc) })
}

func (d definitions) addOnCollections() {
	for name, apply := range map[string]func(*call) *partial.Value{
		"alltrue":  func(c *call) *partial.Value { return c.quantified(false) },
		"anytrue":  func(c *call) *partial.Value { return c.quantified(true) },
		"distinct": (*call).distinct, "flatten": (*call).flatten, "keys": (*call).keys, "values": (*call).values,
		"length": (*call).length, "one": (*call).one, "sum": (*call).sum, "transpose": (*call).transpose,
	} {
		d.add(name, 1, 1, apply)
	}
	d.add("coalesce", 1, anyNumber, (*call).coalesce)
	d.add("concat", 1, anyNumber, (*call).concat)
	d.add("contains", 2, 2, (*call).contains)
	d.add("element", 2, 2, (*call).element)
	d.add("index", 2, 2, (*call).index)
	d.add("lookup", 2, 3, (*call).lookup)
	d.add("merge", 0, anyNumber, (*call).merge)
	d.add("range", 1, 3, (*call).numberRange)
	d.add("setproduct", 2, anyNumber, (*call).setproduct)
}

func (d definitions) addOnFiles() {
	d.add("abspath", 1, 1, onStrings(abspath))
	d.add("file", 1, 1, (*call).file)
	d.add("filebase64", 1, 1, onStrings(filebase64))
	d.add("fileexists", 1, 1, onStrings(fileexists))
	d.add("fileset", 2, 2, onStrings(fileset))
	d.add("templatefile", 2, 2, func(c *call) *partial.Value { return c.host.Render(c.file(), c.args[1]) })
	d.add("templatestring", 2, 2, func(c *call) *partial.Value { return c.host.Render(c.args[0], c.args[1]) })
}

func (d definitions) addConversions() {
	onWhole := func(name string, apply func(*call) *partial.Value) { d[name] = definition{1, 1, apply, true} }
	for name, ty := range map[string]cty.Type{
		"tobool": cty.Bool, "tonumber": cty.Number, "tostring": cty.String,
		"tolist": cty.List(cty.DynamicPseudoType), "tomap": cty.Map(cty.DynamicPseudoType), "toset": cty.Set(cty.DynamicPseudoType),
	} {
		onWhole(name, func(c *call) *partial.Value { return c.convert(c.args[0], ty).WithSymbol("") })
	}
	for name, dialect := range map[string]codec.Dialect{
		"yamldecode": codec.YAML, "jsondecode": codec.JSON,
		"provider::kubernetes::manifest_decode": codec.Kubectl, "provider::morph::decode": codec.Release,
	} {
		d.add(name, 1, 1, func(c *call) *partial.Value {
			v, _ := codec.Decode(c.budget, c.args[0], dialect, c.pos)
			return v
		})
	}
	d.add("provider::kubernetes::manifest_decode_multi", 1, 1, func(c *call) *partial.Value { return codec.DecodeAll(c.budget, c.args[0], c.pos) })
	d.add("provider::morph::stages", 2, 2, (*call).stages)
	d.add("csvdecode", 1, 1, (*call).csvdecode)
	onWhole("yamlencode", func(c *call) *partial.Value { return codec.Encode(c.budget, c.args[0], codec.YAML, c.pos) })
	onWhole("jsonencode", func(c *call) *partial.Value { return codec.Encode(c.budget, c.args[0], codec.JSON, c.pos) })
	onWhole("sensitive", (*call).sensitive)
	onWhole("nonsensitive", (*call).nonsensitive)
}

func (c *call) sensitive() *partial.Value {
	c.budget.SpendOn(c.args[0].Size(), c.args[0].Len() == 0)
	marked := c.args[0].AsSensitive()
	c.host.Hide(marked)
	return marked
}

func (c *call) nonsensitive() *partial.Value {
	c.budget.SpendOn(c.args[0].Size(), c.args[0].Len() == 0)
	return c.args[0].AsNonsensitive()
}
