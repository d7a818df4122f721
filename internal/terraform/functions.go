package terraform

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"math"
	"net/url"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

type builtin struct {
	minArgs, maxArgs int
	apply            func(*call) *value
	// keepsBranches is set if the function follows its argument's alternatives itself.
	keepsBranches bool
}

const anyNumber = math.MaxInt

// newFunctions returns Terraform's pure functions. Any other yields an unknown.
func newFunctions() map[string]builtin {
	functions := map[string]builtin{}
	add := func(name string, minArgs, maxArgs int, apply func(*call) *value) {
		functions[name] = builtin{minArgs: minArgs, maxArgs: maxArgs, apply: apply}
	}
	for name, f := range map[string]function.Function{
		"abs": stdlib.AbsoluteFunc, "ceil": stdlib.CeilFunc, "floor": stdlib.FloorFunc, "log": stdlib.LogFunc,
		"max": stdlib.MaxFunc, "min": stdlib.MinFunc, "parseint": stdlib.ParseIntFunc, "pow": stdlib.PowFunc,
		"signum": stdlib.SignumFunc, "lower": stdlib.LowerFunc, "upper": stdlib.UpperFunc, "title": stdlib.TitleFunc,
		"strrev": stdlib.ReverseFunc, "csvdecode": stdlib.CSVDecodeFunc, "formatdate": stdlib.FormatDateFunc,
		"timeadd": stdlib.TimeAddFunc, "sort": stdlib.SortFunc,
		"setintersection": stdlib.SetIntersectionFunc, "setsubtract": stdlib.SetSubtractFunc, "setunion": stdlib.SetUnionFunc,
	} {
		add(name, 1, anyNumber, func(c *call) *value { return c.library(f) })
	}
	for name, f := range map[string]function.Function{
		"chomp": stdlib.ChompFunc, "trim": stdlib.TrimFunc, "trimprefix": stdlib.TrimPrefixFunc,
		"trimspace": stdlib.TrimSpaceFunc, "trimsuffix": stdlib.TrimSuffixFunc,
	} {
		add(name, 1, 2, func(c *call) *value { return c.textual(f) })
	}
	for name, f := range map[string]function.Function{"regex": stdlib.RegexFunc, "regexall": stdlib.RegexAllFunc, "substr": stdlib.SubstrFunc} {
		add(name, 2, 3, func(c *call) *value {
			if anyVague(c.args...) {
				return c.unknown()
			}
			return c.textual(f)
		})
	}
	for name, f := range map[string]function.Function{
		"chunklist": stdlib.ChunklistFunc, "coalescelist": stdlib.CoalesceListFunc, "compact": stdlib.CompactFunc,
		"reverse": stdlib.ReverseListFunc, "slice": stdlib.SliceFunc, "zipmap": stdlib.ZipmapFunc,
	} {
		add(name, 1, anyNumber, func(c *call) *value { return c.rearranging(f) })
	}
	for name, ty := range map[string]cty.Type{
		"tobool": cty.Bool, "tonumber": cty.Number, "tostring": cty.String,
		"tolist": cty.List(cty.DynamicPseudoType), "tomap": cty.Map(cty.DynamicPseudoType), "toset": cty.Set(cty.DynamicPseudoType),
	} {
		functions[name] = builtin{1, 1, func(c *call) *value { return c.convert(c.args[0], ty, nil) }, true}
	}
	for name, edit := range map[string]func(string) string{
		"base64encode": toBase64, "urlencode": url.QueryEscape, "basename": filepath.Base, "dirname": filepath.Dir,
		"md5": digest(md5.New, hex.EncodeToString), "sha1": digest(sha1.New, hex.EncodeToString),
		"sha256": digest(sha256.New, hex.EncodeToString), "sha512": digest(sha512.New, hex.EncodeToString),
		"base64sha256": digest(sha256.New, base64.StdEncoding.EncodeToString),
		"base64sha512": digest(sha512.New, base64.StdEncoding.EncodeToString),
	} {
		add(name, 1, 1, onStrings(func(c *call, texts []string) *value { return newString(edit(texts[0]), c.pos) }))
	}
	for name, test := range map[string]func(string, string) bool{
		"startswith": strings.HasPrefix, "endswith": strings.HasSuffix, "strcontains": strings.Contains,
	} {
		add(name, 2, 2, onStrings(func(c *call, texts []string) *value { return newBool(test(texts[0], texts[1]), c.pos) }))
	}
	for name, apply := range map[string]func(*call) *value{
		"alltrue": func(c *call) *value { return c.quantified(false) }, "anytrue": func(c *call) *value { return c.quantified(true) },
		"distinct": (*call).distinct, "flatten": (*call).flatten, "keys": (*call).keys, "values": (*call).values,
		"length": (*call).length, "one": (*call).one, "sum": (*call).sum, "transpose": (*call).transpose,
		"base64decode": onStrings(base64decode), "abspath": onStrings(abspath), "fileexists": onStrings(fileexists),
		"file": onStrings(file), "filebase64": onStrings(filebase64), "cidrnetmask": onStrings(cidrnetmask),
		"yamldecode": decoding(yamljson.YAMLDecode), "jsondecode": decoding(parseJSON),
		"provider::manifest_decode": decoding(parseAsKubectl), "provider::manifest_decode_multi": (*call).decodeAll,
	} {
		add(name, 1, 1, apply)
	}
	for name, apply := range map[string]func(*call) *value{
		"yamlencode": (*call).yamlencode, "jsonencode": (*call).jsonencode, "sensitive": (*call).sensitive,
		"nonsensitive": func(c *call) *value { return c.args[0].withSensitivity(false) },
	} {
		functions[name] = builtin{1, 1, apply, true}
	}
	add("cidrhost", 2, 2, onStrings(cidrhost))
	add("cidrsubnet", 3, 3, onStrings(cidrsubnet))
	add("coalesce", 1, anyNumber, (*call).coalesce)
	add("concat", 1, anyNumber, (*call).concat)
	add("contains", 2, 2, (*call).contains)
	add("element", 2, 2, (*call).nthElement)
	add("fileset", 2, 2, onStrings(fileset))
	add("format", 1, anyNumber, func(c *call) *value { return c.format(stdlib.FormatFunc) })
	add("formatlist", 1, anyNumber, func(c *call) *value { return c.format(stdlib.FormatListFunc) })
	add("indent", 2, 2, (*call).indent)
	add("index", 2, 2, (*call).indexOf)
	add("join", 2, anyNumber, (*call).join)
	add("lookup", 2, 3, (*call).lookupKey)
	add("merge", 0, anyNumber, (*call).merge)
	add("range", 1, 3, (*call).numberRange)
	add("replace", 3, 3, (*call).replace)
	add("setproduct", 2, anyNumber, (*call).setproduct)
	add("split", 2, 2, (*call).split)
	add("templatefile", 2, 2, (*call).templatefile)
	add("templatestring", 2, 2, func(c *call) *value { return c.render(c.args[0], c.args[1], c.pos) })
	return functions
}

// onStrings makes a function of one that takes known strings.
func onStrings(apply func(*call, []string) *value) func(*call) *value {
	return func(c *call) *value {
		texts := make([]string, len(c.args))
		for i, arg := range c.args {
			if arg = c.convert(arg, cty.String, nil); !arg.isText() {
				return c.refuse()
			}
			texts[i] = arg.text
			c.spend(len(arg.text) / bytesPerStep)
		}
		return apply(c, texts).derivedFrom(c.args...)
	}
}

func decoding(parse parser) func(*call) *value {
	return func(c *call) *value {
		v, _ := c.decode(c.args[0], parse, c.pos)
		return v
	}
}

func toBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func base64decode(c *call, texts []string) *value {
	decoded, err := base64.StdEncoding.DecodeString(texts[0])
	if err != nil || !utf8.Valid(decoded) {
		return c.refuse()
	}
	return newString(string(decoded), c.pos)
}

func digest(newHash func() hash.Hash, encode func([]byte) string) func(string) string {
	return func(text string) string {
		h := newHash()
		h.Write([]byte(text))
		return encode(h.Sum(nil))
	}
}

func (c *call) sensitive() *value {
	c.conceal(c.expr.Range())
	return c.args[0].withSensitivity(true)
}

// format refuses a width, or a number of repeats, that would fill the memory.
func (c *call) format(f function.Function) *value {
	all := newList(c.args[1:], c.pos)
	size, rows := len(c.args[0].text), 1
	for _, verb := range strings.Split(c.args[0].text, "%")[1:] {
		flags := verb[:len(verb)-len(strings.TrimLeft(verb, "+-# .[]0123456789"))]
		for digits := range strings.FieldsFuncSeq(flags, func(r rune) bool { return r < '0' || r > '9' }) {
			width, _ := strconv.Atoi(digits)
			size += min(width, maxValueSize)
		}
		if strings.Contains(flags, "[") {
			size += all.size
		}
	}
	if c.name == "formatlist" {
		for _, arg := range c.args {
			if rows = max(rows, len(arg.items)); arg.kind == tree.String {
				size += arg.size
			}
		}
	}
	switch {
	case size > maxValueSize/rows:
		return tooLarge(c.pos)
	case c.args[0].has(vague):
		return c.unknown()
	}
	v := c.textual(f)
	if v.isUnknown() && all.has(vague) && !v.cause.isReported() && c.args[0].has(holdsManifest) { // a hole is no number
		return c.args[0].identityOnly(because(c.pos, "format is given a value that is not known"), c.pos)
	}
	return v
}

func (c *call) indent() *value {
	spaces, known := c.integer(c.args[0])
	switch {
	case !known || spaces < 0:
		return c.refuse()
	case spaces > maxValueSize/(strings.Count(c.args[1].text, "\n")+1):
		return tooLarge(c.pos)
	}
	return c.textual(stdlib.IndentFunc)
}

func (c *call) split() *value {
	switch {
	case c.args[0].has(vague) || c.args[1].has(vague) && !c.args[1].isMultiline():
		return c.unknown()
	case strings.Count(c.args[1].text, c.args[0].text) > maxValueSize/nodeSize:
		return tooLarge(c.pos)
	}
	return c.textual(stdlib.SplitFunc)
}

// replace takes a search between slashes for a regular expression.
func (c *call) replace() *value {
	if c.args[0].rewritten {
		c.args = []*value{c.asRewritten(c.args[0]), c.args[1], c.args[2]}
	}
	text, search, replacement := c.args[0].text, c.args[1], c.args[2].text
	switch {
	case c.args[0].isUnknown():
		return c.unknown()
	case search.has(vague):
		return c.args[0].identityOnly(because(c.pos, "replace searches for text that is not known"), c.pos)
	}
	f, growth := stdlib.ReplaceFunc, strings.Count(text, search.text)*len(replacement)
	if len(search.text) > 1 && strings.HasPrefix(search.text, "/") && strings.HasSuffix(search.text, "/") {
		pattern, err := regexp.Compile(search.text[1 : len(search.text)-1])
		if err != nil {
			return c.refuse()
		}
		matches := len(pattern.FindAllStringIndex(text, maxValueSize/max(len(replacement), nodeSize)+1))
		f, growth = stdlib.RegexReplaceFunc, matches*len(replacement)+strings.Count(replacement, "$")*len(text)
		c.args = []*value{c.args[0], search.slice(1, len(search.text)-1), c.args[2]}
	}
	if growth > maxValueSize {
		return tooLarge(c.pos)
	}
	v := c.textual(f)
	if c.args[0].has(vague) && !v.has(vague) { // the pattern has eaten the holes
		return c.unknown()
	}
	return v
}

func (c *call) numberRange() *value {
	before := c.failures
	v := c.library(stdlib.RangeFunc)
	bounds := []float64{0, 0, 1}
	for i, arg := range c.args {
		bounds[i] = arg.toTree().Float()
	}
	if c.failures > before && bounds[2] != 0 && math.Abs((bounds[1]-bounds[0])/bounds[2]) > maxRange {
		v = pastLimit(c.pos, "range makes more than Terraform's limit of %d numbers", maxRange)
		v.cause.pastLimit = false // Terraform fails too, so try catches it
	}
	return v
}
