package provider

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/bundle"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
)

// function is a row of the table of functions. An error is about its first argument.
type function struct {
	signature *tfprotov6.Function
	call      func(arguments []tftypes.Value) (*tree.Value, error)
}

func functions() map[string]function {
	anything := &tfprotov6.FunctionReturn{Type: tftypes.DynamicPseudoType}
	return map[string]function{
		"decode": {&tfprotov6.Function{
			Summary: "Reads YAML or JSON manifests as kubectl does.",
			Description: "Returns a tuple of manifests. The text may hold several documents and Lists. " +
				"Unlike with `yamldecode`, `0400` is octal, and a date stays as it is written. An error has its line.",
			DescriptionKind: tfprotov6.StringKindMarkdown, Return: anything,
			Parameters: []*tfprotov6.FunctionParameter{{Name: "text", Type: tftypes.String, Description: "The manifests."}},
		}, decodeManifests},
		"stages": {&tfprotov6.Function{
			Summary: "Sorts manifests into four maps for for_each.",
			Description: "Returns the maps `cluster` (built-in cluster-scoped kinds and CRDs), `secrets`, `namespaced` and `custom` " +
				"(custom resources, webhook configurations, and service-account token Secrets with no data), to be applied in that order. Keys are `Kind/namespace/name`, " +
				"or `Kind/name` for a cluster-scoped kind. Two manifests with one key are an error.",
			DescriptionKind: tfprotov6.StringKindMarkdown, Return: anything,
			Parameters: []*tfprotov6.FunctionParameter{
				{Name: "manifests", Type: tftypes.DynamicPseudoType, AllowUnknownValues: true, Description: "A list or tuple of manifests."},
				{Name: "namespace", Type: tftypes.String,
					Description: "The namespace of each manifest that names none, unless its kind is built in and cluster-scoped, or a CRD among the manifests says so."},
			},
		}, stageManifests},
	}
}

func decodeManifests(arguments []tftypes.Value) (*tree.Value, error) {
	manifests, err := bundle.Decode("text", as[string](arguments[0]))
	if problem := (diag.Diagnostic{}); errors.As(err, &problem) {
		err = fmt.Errorf("line %d, column %d: %s", problem.Position.Line, problem.Position.Column, problem.Message)
		if problem.Help != "" {
			err = fmt.Errorf("%w; %s", err, problem.Help)
		}
	}
	return tree.NewList(manifests, tree.Pos{}), err
}

func stageManifests(arguments []tftypes.Value) (*tree.Value, error) {
	manifests, found := tfvalue.Read(arguments[0])
	switch {
	case found.HasErrors() || manifests.IsUnknown():
		return manifests, found.Err()
	case manifests.Kind() != tree.List:
		return nil, errors.New("must be a list of manifests, such as decode returns")
	}
	stages, err := bundle.Stages(manifests.Items(), as[string](arguments[1]))
	if errors.Is(err, bundle.ErrUnknown) {
		return tree.NewUnknown(tree.Pos{}), nil
	}
	return stages, err
}

func functionSignatures() map[string]*tfprotov6.Function {
	signatures := map[string]*tfprotov6.Function{}
	for name, f := range functions() {
		signatures[name] = f.signature
	}
	return signatures
}

func (s *server) GetFunctions(context.Context, *tfprotov6.GetFunctionsRequest) (*tfprotov6.GetFunctionsResponse, error) {
	return &tfprotov6.GetFunctionsResponse{Functions: functionSignatures()}, nil
}

func (s *server) CallFunction(_ context.Context, req *tfprotov6.CallFunctionRequest) (*tfprotov6.CallFunctionResponse, error) {
	resp := &tfprotov6.CallFunctionResponse{}
	var failures []*tfprotov6.Diagnostic
	guarded(&failures, "", func(*report) (err error) {
		f, exists := functions()[req.Name]
		if !exists || len(req.Arguments) != len(f.signature.Parameters) {
			return errUnsupported
		}
		arguments := make([]tftypes.Value, len(req.Arguments))
		for i, argument := range req.Arguments {
			if arguments[i], err = argument.Unmarshal(f.signature.Parameters[i].Type); err != nil {
				return err
			}
		}
		result, err := f.call(arguments)
		if err != nil {
			return err
		}
		encoded, err := tfprotov6.NewDynamicValue(tftypes.DynamicPseudoType, tfvalue.Build(result, nil))
		resp.Result = &encoded
		return err
	})
	if len(failures) > 0 {
		return &tfprotov6.CallFunctionResponse{Error: &tfprotov6.FunctionError{Text: failures[0].Detail, FunctionArgument: new(int64)}}, nil
	}
	return resp, nil
}
