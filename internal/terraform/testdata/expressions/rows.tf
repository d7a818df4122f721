locals {
  word    = "héllo"
  numbers = [3, 1, 2]
  people  = [{ name = "ann", team = "a", tags = ["x"] }, { name = "bob", team = "b", tags = [] }, { name = "cy", team = "a", tags = ["y", "z"] }]
  sizes   = { small = 1, large = 3 }

  rows = {
    literals  = { s = "a\tb \u00e9 $${no} %%{no}", n = 1.25, big = 9007199254740993, e = 1e3, t = true, "quoted key" = [], (local.word) = {}, 5 = "five" }
    operators = { sum = 1 + 2 * 3, div = 7 / 2, mod = 7 % 4, neg = -local.numbers[0], text = "2" + 1, not = !true, and = true && 1 < 2, or = false || 2 >= 3 }
    equality  = { same = local.numbers == [3, 1, 2], kinds = 1 == "1", list = var.empty == [], typed = var.empty == tolist([]), null = local.sizes != null }
    templates = {
      plain = "${local.word}, ${local.numbers[1]} ${true}"
      whole = "${local.numbers}"
      loop  = "%{for i, n in local.numbers}${i}=${n}%{if n > 1}!%{else}.%{endif} %{endfor}"
      strip = "a  ${~"b"~}  c"
      flush = <<-EOT
        one
          two ${local.word}
        %{~for p in local.people~}
        - ${p.name}
        %{~endfor~}

        three
      EOT
      kept  = <<EOT
  indented
EOT
    }
    for = {
      list    = [for p in local.people : upper(p.name) if p.team == "a"]
      object  = { for k, v in local.sizes : "${k}-size" => v * 2 }
      grouped = { for p in local.people : p.team => p.name... }
      set     = [for k, v in toset(["b", "a", "b"]) : "${k}${v}"]
      numbers = [for n in toset([10, 9, 1]) : n]
      objects = [for p in toset([{ a = "z" }, { a = "b" }, { a = "m" }]) : p.a]
      nested  = flatten([for p in local.people : [for t in p.tags : "${p.name}/${t}"]])
    }
    splats      = { full = local.people[*].name, legacy = local.people.*.team, deep = local.people[*].tags[*], single = local.sizes[*].small, none = null[*] }
    conditions  = { chosen = local.numbers[0] > 2 ? "big" : "small", unified = true ? 1 : "a", objects = true ? { a = 1 } : { b = "x" }, lists = true ? [1, 2] : ["a"], lazy = false ? local.numbers[9] : 0 }
    paths       = { module = path.module, root = path.root, absolute = abspath(path.root) == path.cwd, base = basename("a/b.txt"), dir = dirname("a/b.txt") }
    variables   = { tfvars = var.from_tfvars, auto = var.from_auto, file = var.from_file, services = var.services, pair = var.pair }
    json-syntax = merge(local.from_json, { overridden = local.overridden })
    modules     = { one = module.single.name, whole = module.single, each = { for k, m in module.several : k => m.sizes }, counted = module.counted[*].name }
    recovery    = { try = try(local.sizes.medium, local.numbers[7], "none"), inner = try({ a = local.sizes.medium }, "outer"), can = can(local.sizes.small), cannot = can(tonumber("x")), file = try(file("absent"), "absent"), yaml = can(yamldecode("a: [")) }
    fallbacks = {
      attribute = try({ a = local.sizes.large, b = [local.numbers[7]] }, { a = 0, b = [] })
      template  = try("${local.sizes.medium}-x", "none")
      function  = try([length(local.word), tonumber(local.word)], [0])
      filter    = try([for p in local.people : p.name if p.absent], ["nobody"])
      decoded   = try(yamldecode("a: 1\nb: ${"["}"), { a = 2 })
      can       = [can({ a = local.numbers[7] }), can(upper(local.numbers))]
    }
    overrides = {
      later    = merge({ a = 1, b = [1] }, local.sizes, { a = "x", b = null })
      computed = merge({ small = "s" }, { for k, v in local.sizes : k => v if v < 2 })
      keyed    = merge({ a = 1 }, { (lower("A")) = 2 })
      read     = merge({ a = { b = 1 } }, { a = { b = 2 } }).a.b
      values   = values(merge({ a = 1, z = 1 }, { a = 2, b = 3 }))
      literal  = { a = 1, (lower("A")) = 2 }
    }
    collections = {
      merge     = merge({ a = 1, b = { c = 1 } }, null, { b = { d = 2 } }, [{ e = 1 }, { a = 2 }]...)
      concat    = concat(["a"], [], [1, { b = 2 }])
      lookup    = [lookup(local.sizes, "small", 0), lookup(local.sizes, "none", "x"), lookup(var.from_file, "none", 5)]
      element   = [element(local.numbers, 4), element(local.numbers, 0)]
      keys      = [keys(local.sizes), values(local.sizes), zipmap(["a", "b"], [[1], { c = 2 }])]
      length    = [length(local.word), length(local.sizes), length(local.numbers)]
      coalesce  = [coalesce(null, "", "a"), coalesce(1, "b"), coalescelist([], [{ a = 1 }])]
      distinct  = [distinct(["b", "a", "b"]), compact(["a", "", null, "b"]), sort(["b", "10", "9"]), reverse(local.people)[0]]
      slices    = [slice(local.people, 1, 2), chunklist(["a", "b", "c"], 2), range(3), range(1, 8, 3)]
      sets      = [setunion(["b"], ["a"]), setintersection(["a", "b"], ["b"]), setsubtract(["a", "b"], ["a"]), setproduct(["a", "b"], [1, 2])]
      search    = [contains(local.numbers, 2), index(local.numbers, 2), one(["a"]), one([]), sum(local.numbers)]
      truth     = [alltrue([true, "true"]), alltrue([]), anytrue([false]), anytrue([false, true])]
      types     = [tolist([1, "a"]), tomap({ a = true, b = "x" }), tostring(1), tonumber("1.5"), tobool("true")]
      transpose = transpose({ a = ["x", "y"], b = ["x"] })
    }
    numbers = { all = [abs(-1), ceil(1.2), floor(1.8), log(8, 2), max(local.numbers...), min(4, 5), parseint("ff", 16), pow(2, 10), signum(-3)] }
    strings = {
      case    = [lower("A"), upper(local.word), title("a b"), strrev("abc"), substr(local.word, 1, 3)]
      trim    = [chomp("a\n"), trim("?a!", "?!"), trimprefix("ab", "a"), trimsuffix("ab", "b"), trimspace(" a\n")]
      format  = [format("%s-%03d %v %q", "a", 7, [1], "q"), formatlist("%s=%s", ["a", "b"], "c"), indent(2, "a\nb\n")]
      split   = [split(",", "a,,b"), join("-", ["a", 1], ["b"]), split("\n", "a\nb\na\n")]
      replace = [replace("a.b", ".", "-"), replace("a1b22", "/(\\d+)/", "<$1>"), replace("a/b", "/", "_")]
      regex   = [regex("(?P<n>\\d+)", "a12"), regexall("[a-z]", "a1b")]
      test    = [startswith("ab", "a"), endswith("ab", "a"), strcontains("abc", "b")]
      codes   = [base64encode(local.word), base64decode("YQ=="), urlencode("a b/c"), md5("a"), sha1("a"), sha256("a"), sha512("a"), base64sha256("a"), base64sha512("a")]
      times   = [formatdate("YYYY-MM", "2030-01-31T12:00:00Z"), timeadd("2030-01-31T12:00:00Z", "24h")]
      network = [cidrhost("10.1.0.0/16", 258), cidrhost("10.1.0.0/16", -1), cidrsubnet("10.0.0.0/8", 8, 3), cidrsubnet("fd00::/48", 16, 258), cidrnetmask("10.0.0.0/12")]
    }
    files = {
      text      = file("${path.module}/files/docs/a.yaml")
      base64    = filebase64("files/docs/a.yaml")
      exists    = [fileexists("files/scalars.yaml"), fileexists("files/absent")]
      sets      = [fileset(path.module, "files/**/*.{yaml,yml}"), fileset("files/docs", "*"), fileset("files/docs", "../*.yaml")]
      template  = templatefile("files/list.tftpl", { people = local.people, sizes = local.sizes })
      string    = templatestring(local.greeting, { name = "ann" })
      documents = [for document in split("\n---\n", file("files/docs/b.yml")) : yamldecode(document)]
    }
    codecs = {
      yaml     = yamldecode(file("files/scalars.yaml"))
      rendered = yamldecode(templatefile("files/list.tftpl", { people = local.people, sizes = local.sizes }))
      json     = jsondecode("{\"a\": [1.5, null, \"\\u00e9\"], \"b\": {}}")
      csv      = csvdecode("a,b\n1,2\n")
      encoded  = [yamlencode(local.people), yamlencode({ text = "a\nb\n", none = null }), jsonencode(local.people), jsonencode("<a>")]
    }
  }
  greeting = "hello $${name}"
}
