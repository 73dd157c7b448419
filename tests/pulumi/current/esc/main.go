// Command esc prints, as JSON, the config that the CLI would hand to a program for the stack `dev` of
// the project in the current folder. A file backend has no environments, so this does in one process
// what the CLI and Pulumi Cloud do together: it evaluates the stack's inline environment with ESC's own
// evaluator, and merges the result with the CLI's own code.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	pkgWorkspace "github.com/pulumi/pulumi/pkg/v3/workspace"
	"github.com/pulumi/pulumi/sdk/v3/go/common/esc"
	"github.com/pulumi/pulumi/sdk/v3/go/common/esc/eval"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/config"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
)

func inlineConfig(ctx context.Context, definition []byte) (esc.Value, error) {
	declaration, diagnostics, err := eval.LoadYAMLBytes("inline", definition)
	if err != nil || diagnostics.HasErrors() {
		return esc.Value{}, fmt.Errorf("cannot load the environment: %v %v", err, diagnostics)
	}
	execution, err := esc.NewExecContext(nil)
	if err != nil {
		return esc.Value{}, err
	}
	opened, diagnostics := eval.EvalEnvironment(ctx, "inline", declaration, nil, nil, nil, execution, eval.EvalOptions{})
	if diagnostics.HasErrors() {
		return esc.Value{}, diagnostics
	}
	return opened.Properties["pulumiConfig"], nil
}

func run(ctx context.Context) error {
	project, err := workspace.LoadProject("Pulumi.yaml")
	if err != nil {
		return err
	}
	stack, err := workspace.LoadProjectStack(nil, project, "Pulumi.dev.yaml")
	if err != nil {
		return err
	}
	inline, err := inlineConfig(ctx, stack.EnvironmentBytes())
	if err != nil {
		return err
	}
	err = pkgWorkspace.ApplyProjectConfig(ctx, "dev", project, inline, stack.Config, config.NopEncrypter, config.NopDecrypter)
	if err != nil {
		return err
	}
	values, err := stack.Config.Decrypt(config.NopDecrypter)
	if err != nil {
		return err
	}
	texts := map[string]string{}
	for key, text := range values {
		texts[key.String()] = text
	}
	return json.NewEncoder(os.Stdout).Encode(texts)
}

func main() {
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
