// Command goyaml prints how go-yaml, Pulumi's parser, reads each file: one line of JSON with every
// scalar as its text, or null for a file that it refuses.
package main

import (
	"encoding/json"
	"log"
	"os"

	"gopkg.in/yaml.v3"
)

func plain(node *yaml.Node) any {
	switch node.Kind {
	case yaml.DocumentNode:
		return plain(node.Content[0])
	case yaml.AliasNode:
		return plain(node.Alias)
	case yaml.ScalarNode:
		return node.Value
	}
	// A mapping is its keys and values in turn, so that order and odd keys survive.
	children := []any{node.Kind == yaml.MappingNode}
	for _, child := range node.Content {
		children = append(children, plain(child))
	}
	return children
}

func main() {
	out := json.NewEncoder(os.Stdout)
	for _, path := range os.Args[1:] {
		bytes, err := os.ReadFile(path)
		if err != nil {
			log.Fatal(err)
		}
		var root yaml.Node
		var read any
		if yaml.Unmarshal(bytes, &root) == nil {
			read = plain(&root)
		}
		if err := out.Encode(read); err != nil {
			log.Fatal(err)
		}
	}
}
