// Command schemas writes, for each test of Pulumi's language conformance suite, the schemas of the
// providers that it uses. Those of one test go to a folder of its name, under the given one.
package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/pulumi/pulumi/pkg/v3/resource/plugin"
	"github.com/pulumi/pulumi/pkg/v3/testing/pulumi-test-language/tests"
)

func write(root string) error {
	for name, test := range tests.LanguageTests {
		folder := filepath.Join(root, name)
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return err
		}
		for number, provider := range test.Providers {
			response, err := provider().GetSchema(context.Background(), plugin.GetSchemaRequest{})
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			path := filepath.Join(folder, fmt.Sprintf("%d.json", number))
			if err := os.WriteFile(path, response.Schema, 0o600); err != nil {
				return err
			}
		}
	}
	return nil
}

func main() {
	if err := write(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
