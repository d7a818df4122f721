// Package limits bounds the time and memory that Terraform code can take. It has
// the limits that docs/terraform.md lists, and the Budget that evaluation spends.
// Work is counted in steps and never in seconds, so that a verdict does not
// depend on the machine.
package limits

// Limits on code.
const (
	SourceSize   = 16 << 20  // of one file of code, or one template
	SourceTokens = 2_000_000 // words and signs in one file of code, or one template
	ModuleTokens = 3_000_000 // words and signs in the files of one module
	// CodeNodes bounds the expressions that a whole run keeps, since any module may call any other.
	CodeNodes = 2_000_000
	// TemplatePieces bounds the interpolations and lines of one template. A long run of lines counts as a few.
	TemplatePieces = 30_000
	Nesting        = 5_000 // of code, and of a value
	ModuleDepth    = 64
)

// Limits on values.
const (
	ValueSize = 64 << 20
	// NodeSize is what a value counts for besides its text.
	NodeSize = 32
	Exponent = 1023 // of two, as in a float64
	Range    = 1024 // Terraform's own
	// Branches bounds the branches of one value, and Variants those of one manifest.
	Branches = 64
	Variants = 256
)

// Limits on evaluation.
const (
	ExpressionDepth = 50_000 // through locals too
	TemplateDepth   = 64
	Instances       = 100_000 // of one block
	RootInstances   = 200_000
	GlobEntries     = 200_000
	Steps           = 2_000_000 // of one instance, or one local
	RootSteps       = 20_000_000
	// RootElements bounds the elements that a root module's locals and manifests keep in memory.
	RootElements = 3_000_000
	// RootManifestSize bounds the manifests of a root module together, which must all be judged.
	RootManifestSize = 512 << 20
	// BlockFindings bounds the findings of all instances of one block.
	BlockFindings = 200_000
)
