// These tests hold the project as a whole to its promises: its API, its
// installation and its manual.
package codemode_test

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "add new names to the listing of the API")

const listing = "testdata/api.txt"

var apiPackages = []string{"starhost", "bridge", "bridge/journal", "bridge/mcp", "bridge/openapi", "bridge/otel", "bridge/provider", "bridge/workspace"}

// A line of the listing may never change or go. -update only adds lines.
func TestTheAPIOnlyGrows(t *testing.T) {
	text, err := os.ReadFile(listing)
	require.NoError(t, err)
	promised := strings.FieldsFunc(string(text), func(c rune) bool { return c == '\n' || c == '\r' })
	var present []string
	for _, dir := range apiPackages {
		present = append(present, exported(t, dir)...)
	}
	for _, line := range promised {
		assert.True(t, slices.Contains(present, line), "a promise is broken: %s", line)
	}
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(promised, present))))
	if *update {
		require.NoError(t, os.WriteFile(listing, []byte(strings.Join(all, "\n")+"\n"), 0o600))
		return
	}
	for _, line := range all {
		assert.True(t, slices.Contains(promised, line), "not listed; if it is meant for good, run go test -run API . -update: %s", line)
	}
}

func exported(t *testing.T, dir string) (lines []string) {
	files, err := filepath.Glob(dir + "/*.go")
	require.NoError(t, err)
	add := func(format string, args ...any) { lines = append(lines, dir+": "+fmt.Sprintf(format, args...)) }
	for _, name := range slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		ast.Inspect(file, func(node ast.Node) bool {
			switch n := node.(type) {
			case *ast.FuncDecl:
				if receiver := typesOf(n.Recv); n.Name.IsExported() && (receiver == "" || token.IsExported(strings.TrimLeft(receiver, "*"))) {
					add("func %s%s", strings.TrimPrefix(receiver+"."+n.Name.Name, "."), spell(n.Type))
				}
			case *ast.ValueSpec:
				for i, name := range n.Names {
					if name.IsExported() {
						add("value %s", valueOf(n, i))
					}
				}
			case *ast.TypeSpec:
				if n.Name.IsExported() {
					listType(n, add)
				}
			default:
				return true
			}
			return false
		})
	}
	return lines
}

func valueOf(spec *ast.ValueSpec, i int) string {
	text := spec.Names[i].Name
	if spec.Type != nil {
		text += " " + spell(spec.Type)
	}
	if i < len(spec.Values) {
		if literal, ok := spec.Values[i].(*ast.BasicLit); ok {
			text += " = " + literal.Value
		}
	}
	return text
}

// listType gives each field a line, as a struct may grow. An interface may not.
func listType(spec *ast.TypeSpec, add func(string, ...any)) {
	switch n := spec.Type.(type) {
	case *ast.StructType:
		add("type %s struct", spec.Name)
		for _, field := range n.Fields.List {
			tag := ""
			if field.Tag != nil {
				tag = " " + field.Tag.Value
			}
			if name := spell(field.Type); field.Names == nil && token.IsExported(strings.TrimLeft(name, "*")) {
				add("field %s embeds %s", spec.Name, name)
			}
			for _, name := range field.Names {
				if name.IsExported() {
					add("field %s.%s %s%s", spec.Name, name, spell(field.Type), tag)
				}
			}
		}
	case *ast.InterfaceType:
		var methods []string
		for _, method := range n.Methods.List {
			methods = append(methods, fmt.Sprint(method.Names, spell(method.Type)))
		}
		add("type %s interface %s", spec.Name, strings.Join(methods, "; "))
	default:
		add("type %s %s", spec.Name, spell(n))
	}
}

// spell leaves out the names of parameters, which no caller depends on.
func spell(e ast.Expr) string {
	if f, ok := e.(*ast.FuncType); ok {
		return strings.TrimSuffix(fmt.Sprintf("(%s) -> %s", typesOf(f.Params), typesOf(f.Results)), " -> ")
	}
	return types.ExprString(e)
}

func typesOf(fields *ast.FieldList) string {
	var list []string
	if fields != nil {
		for _, field := range fields.List {
			list = append(list, slices.Repeat([]string{spell(field.Type)}, max(len(field.Names), 1))...)
		}
	}
	return strings.Join(list, ", ")
}
