// Package features knows the API server's feature gates: their defaults in each
// release, the syntax of --feature-gates, and the fields that a server drops
// while a gate is off.
//
// The zero Gates stands for a server that was started without the flag.
package features

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/internal/suggest"
)

// Gate is the name of a feature gate.
type Gate string

// These two set every alpha or beta gate that is not named itself.
const (
	allAlpha Gate = "AllAlpha"
	allBeta  Gate = "AllBeta"
)

// Gates holds the settings of --feature-gates. It never changes.
type Gates struct{ settings map[Gate]bool }

// Parse reads settings such as "ImageVolume=true,HPAScaleToZero=false". Like the
// server, it refuses a name that no release has, and lets a later setting win.
func Parse(text string) (Gates, error) {
	settings := map[Gate]bool{}
	for setting := range strings.SplitSeq(text, ",") {
		if strings.TrimSpace(setting) == "" {
			continue
		}
		name, value, found := strings.Cut(setting, "=")
		name = strings.TrimSpace(name)
		gate := Gate(strings.TrimPrefix(strings.TrimPrefix(name, "kube:"), ":")) // the server's own component
		if _, known := histories()[gate]; !known && gate != allAlpha && gate != allBeta {
			return Gates{}, unknownGate(name)
		}
		on, err := strconv.ParseBool(strings.TrimSpace(value))
		if !found || err != nil {
			return Gates{}, fmt.Errorf("%q must be %s=true or %[2]s=false", setting, gate)
		}
		settings[gate] = on
	}
	return Gates{settings}, nil
}

func unknownGate(name string) error {
	closest := suggest.Closest(name, func(yield func(string) bool) {
		for gate := range histories() {
			if !yield(string(gate)) {
				return
			}
		}
	})
	if closest == "" {
		return fmt.Errorf("unknown feature gate %q", name)
	}
	return fmt.Errorf("unknown feature gate %q; did you mean %q?", name, closest)
}

// Validate refuses a setting that a server of release 1.minor could not have:
// one against a gate that is locked, gone, or not there yet.
func (g Gates) Validate(minor int) error {
	for _, gate := range slices.Sorted(maps.Keys(g.settings)) {
		if on := g.settings[gate]; gate != allAlpha && gate != allBeta && on != g.Enabled(gate, minor) {
			return fmt.Errorf("the feature gate %s cannot be %t in Kubernetes 1.%d", gate, on, minor)
		}
	}
	return nil
}

// Enabled reports whether a gate is on in release 1.minor.
func (g Gates) Enabled(gate Gate, minor int) bool {
	state := stateOf(gate, minor)
	if g.settings != nil && !state.locked {
		if on, set := g.settings[gate]; set {
			return on
		}
		if on, set := g.settings[state.group]; set {
			return on
		}
	}
	return state.on
}

// state is what a gate is from a release on.
type state struct {
	minor      int
	on, locked bool
	group      Gate // allAlpha, allBeta or none
}

func stateOf(gate Gate, minor int) state {
	for _, s := range slices.Backward(histories()[gate]) {
		if s.minor <= minor {
			return s
		}
	}
	return state{locked: true}
}

//go:embed gates.txt
var gatesText string

var histories = sync.OnceValue(func() map[Gate][]state {
	states := map[string]state{
		"alpha": {group: allAlpha}, "beta-off": {group: allBeta}, "beta": {on: true, group: allBeta},
		"off": {}, "on": {on: true}, "never": {locked: true}, "always": {on: true, locked: true},
	}
	all := map[Gate][]state{}
	for line := range strings.Lines(gatesText) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		gate, changes, _ := strings.Cut(line, " ")
		for change := range strings.FieldsSeq(changes) {
			release, name, _ := strings.Cut(change, ":")
			s := states[name]
			s.minor, _ = strconv.Atoi(release) // a test reads every line
			all[Gate(gate)] = append(all[Gate(gate)], s)
		}
	}
	return all
})
