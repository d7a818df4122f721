package check

import (
	"strings"

	"github.com/morphcheck/morphcheck/internal/kinds"
)

// queue holds results without their values, and in little room: those that are simply valid share all but their name and place.
type queue struct {
	items  []queued
	shapes map[shape]*Result
}

type queued struct {
	*Result
	file, name string
	line       int
}

// shape is all that sets one plain, valid result apart from another, but for its name and place.
type shape struct {
	cluster, apiVersion, kind, namespace string
	schema                               *kinds.Handle
}

func (q *queue) add(result Result) {
	item := queued{file: result.File, name: strings.Clone(result.Name), line: result.Line}
	isPlain := result.Status == Valid && len(result.Diagnostics) == 0 && !result.IsReplaced && result.Stored == nil &&
		result.Address == "" && result.Source == "" && result.Root == "" && result.Deployer == "" && result.Reason == ""
	if isPlain {
		item.Result = q.shapes[shapeOf(&result)]
	}
	if item.Result == nil {
		item.Result = detached(result)
		if isPlain {
			q.shapes[shapeOf(item.Result)] = item.Result
		}
	}
	q.items = append(q.items, item)
}

func shapeOf(result *Result) shape {
	return shape{result.Cluster, result.APIVersion, result.Kind, result.Namespace, result.Schema}
}

// detached returns a result that keeps neither its object alive nor, through a slice of it, its text.
func detached(result Result) *Result {
	result.Value, result.Written, result.Old, result.referrer, result.Name = nil, nil, nil, nil, ""
	result.APIVersion, result.Kind, result.Namespace = strings.Clone(result.APIVersion), strings.Clone(result.Kind), strings.Clone(result.Namespace)
	return &result
}

func (q *queue) at(i int) Result {
	item := q.items[i]
	result := *item.Result
	result.File, result.Name, result.Line = item.file, item.name, item.line
	return result
}

// edit returns a result to add diagnostics to.
func (q *queue) edit(i int) *Result {
	own := q.at(i)
	q.items[i].Result = &own
	return &own
}
