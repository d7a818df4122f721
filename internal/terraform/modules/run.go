// Package modules expands a root module into the instances of its blocks and of
// the modules that it calls, and gives their names values: variables, locals,
// outputs and the data sources that need only local files. A name is evaluated
// on first use, once for each instance of its module.
package modules

import (
	"github.com/morphcheck/morphcheck/internal/terraform/config"
	"github.com/morphcheck/morphcheck/internal/terraform/expr"
	"github.com/morphcheck/morphcheck/internal/terraform/files"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Unknowns says which values of variables an evaluation takes for unknown.
type Unknowns uint8

// The choices, of which each includes the one before.
const (
	NoVariables Unknowns = iota
	RootDefaults
	AllDefaults
	AllVariables
)

// A Root is a module with the values of its variables.
type Root struct {
	Loader      *config.Loader
	Module      *config.Module
	Assignments config.Assignments
	// Unit is set if Terragrunt runs the module.
	Unit *Unit
}

// A Unit is what Terragrunt adds to a root module.
type Unit struct {
	// Dir is absolute. Terragrunt copies its files over the module's.
	Dir string
	// Inputs gives variables their values, unless Assignments do.
	Inputs *partial.Value
}

// An Outcome is what an evaluation has learnt besides its instances.
type Outcome struct {
	UsedDefault bool
	// MissedSecrets is set if a limit has ended the search for lines that hold a secret.
	MissedSecrets bool
	Visited       map[*config.Module]bool
	// Moves are those of all modules, with whole addresses.
	Moves []config.Move
	// Forgotten holds the addresses, without keys, below which nothing is known to be
	// destroyed: those of removed blocks that do not destroy, and of modules that are not read.
	Forgotten []string
}

// An Instance is one instance of a block that reaches a cluster, or stands for those
// that cannot be listed, or is a module block or a local that fails.
type Instance struct {
	Block *config.Block
	// BlockAddress is Address without keys.
	Address, BlockAddress string
	// Cluster is the same for instances whose providers have one configuration, and "" if that is not known.
	Cluster string
	// Uncertain is set if it may not exist, and Absent if it does not with the values at hand.
	Uncertain, Absent bool
	// InUncertainModule is set if its module may not exist.
	InUncertainModule bool
	// Imported is set if an import block leads to its block.
	Imported bool
	// Why says what is not known of the block's instances, and may be a mistake.
	Why *partial.Cause
	// Bodies has one element, unless the instance is uncertain and several are candidates.
	Bodies []Body
}

// A Body gives the arguments of an instance.
type Body struct {
	// Budget is that of the instance.
	Budget *limits.Budget

	block     *config.Block
	env       expr.Env
	evaluator *expr.Evaluator
}

// Argument evaluates an argument, which is null if the block does not set it.
func (b Body) Argument(name string) *partial.Value {
	if written := b.block.Attributes[name]; written != nil {
		return b.env.Eval(b.Budget, written)
	}
	return partial.Null(b.block.Pos)
}

// Hide keeps out of excerpts each line that a value, or what it was computed from, was written on.
func (b Body) Hide(v *partial.Value) { b.evaluator.Hide(v) }

// A run is one evaluation of a root module.
type run struct {
	Root
	Outcome
	unknowns  Unknowns
	budget    *limits.Budget
	folder    *files.Folder
	evaluator *expr.Evaluator
	// pending holds the names that are being evaluated, outermost first.
	pending []string

	visit func(*Instance) bool
	// stopped is set once a limit on the whole root module has been reported.
	stopped bool
	scopes  []*scope
	// failedLocals have a mistake that Terraform stops at, even if no manifest takes that part of them.
	failedLocals []*Instance
}

func (root Root) newRun(budget *limits.Budget, unknowns Unknowns) *run {
	folder := root.Loader.Store.Folder(root.Module.Dir)
	return &run{Root: root, Outcome: Outcome{Visited: map[*config.Module]bool{}}, unknowns: unknowns, budget: budget,
		folder: folder, evaluator: expr.NewEvaluator(root.Loader.Parser, folder)}
}

// Evaluate passes each instance to visit, which returns false if a limit has
// stopped it. The other instances of its block would only repeat that.
func (root Root) Evaluate(budget *limits.Budget, unknowns Unknowns, visit func(*Instance) bool) Outcome {
	r := root.newRun(budget, unknowns)
	if r.visit = visit; unknowns == NoVariables {
		r.evaluator.StartHiding()
	}
	r.rootScope().walk()
	for _, local := range r.failedLocals {
		r.emit(local)
	}
	if unknowns == NoVariables {
		r.budget = budget.Remainder() // this work must not cost a reevaluation its steps
		for _, s := range r.scopes {
			s.noteEffects()
		}
		r.MissedSecrets = r.budget.IsRootSpent()
	}
	return r.Outcome
}

// Recovering runs work. The libraries panic on values that they do not expect,
// which must cost one resource and not the run.
func Recovering(pos tree.Pos, work func()) (why *partial.Cause) {
	defer func() {
		if problem := recover(); problem != nil {
			why = partial.Because(pos, "the evaluator failed (%T); please report this", problem)
		}
	}()
	work()
	return nil
}

// emit reports whether the other instances of the block are wanted.
func (r *run) emit(instance *Instance) bool {
	r.pending = nil
	goesOn := r.visit(instance)
	r.stopped = !goesOn && r.budget.IsRootSpent()
	return goesOn
}

// walk emits the instances of a module instance and of those that it calls.
func (s *scope) walk() {
	s.run.Visited[s.module] = true
	s.run.scopes = append(s.run.scopes, s)
	for _, move := range s.module.Moves {
		s.run.Moves = append(s.run.Moves, config.Move{From: s.address + move.From, To: s.address + move.To})
	}
	for _, address := range s.module.Forgotten {
		s.run.Forgotten = append(s.run.Forgotten, s.blockAddress+address)
	}
	for _, b := range s.module.Blocks {
		if b.Kind == config.Call && s.run.Loader.Callee(s.module, b) == nil {
			s.run.Forgotten = append(s.run.Forgotten, s.blockAddress+b.Name)
		}
		if _, isLocalCall := b.LocalSource(); s.run.stopped || !isLocalCall && !b.ReachesCluster() {
			continue
		}
		s.run.pending = nil
		why := Recovering(b.Pos, func() {
			if b.ReachesCluster() {
				s.walkResource(b)
			} else {
				s.walkCall(b)
			}
		})
		if why != nil {
			s.run.emit(s.newInstance(b, instance{why: why}))
		}
	}
}

func (s *scope) newInstance(b *config.Block, i instance) *Instance {
	return &Instance{Block: b, Address: s.address + b.Name + i.key, BlockAddress: s.blockAddress + b.Name, Why: i.why,
		Uncertain: s.uncertain || i.uncertain, Absent: s.absent || i.absent, InUncertainModule: s.uncertain,
		Imported: s.run.Module.Imported[s.blockAddress+b.Name]}
}

func (s *scope) walkResource(b *config.Block) {
	for _, i := range s.instances(s.run.budget, b) {
		instance, budget := s.newInstance(b, i), s.run.budget.Child()
		budget.KeepText(len(instance.Address)+len(instance.BlockAddress), 0)
		for _, env := range i.envs {
			instance.Bodies = append(instance.Bodies, Body{budget, b, env, s.run.evaluator})
		}
		if !s.module.Named[b.Name].Repeated { // such blocks are examples of which only one is used at a time
			instance.Cluster = s.cluster(budget, b, i.general)
		}
		if !s.run.emit(instance) {
			return
		}
	}
}

func (s *scope) walkCall(b *config.Block) {
	children := s.childrenOf(s.run.budget, b)
	for i, callee := range children {
		if callee.why.IsReported() && (i == 0 || callee.why != children[i-1].why) && !s.run.stopped {
			s.run.emit(s.newInstance(b, instance{why: callee.why}))
		}
		if callee.scope != nil && !s.run.stopped {
			callee.scope.walk()
		}
	}
}
