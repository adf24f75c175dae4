package builtins_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/codemode/codemode/conformance"
	"github.com/codemode/codemode/starhost"
)

func readFile(t *testing.T, name string) string {
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func membersIn(t *testing.T, result json.RawMessage) []string {
	var text string
	require.NoError(t, json.Unmarshal(result, &text))
	return strings.Fields(text)
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(some, name) })
}

// members.txt is the result of members.js in Node 24.
func TestTheDocsNameEachMissingMember(t *testing.T) {
	receipt := starhost.Run(t.Context(), readFile(t, "testdata/members.js"), starhost.Options{Dialect: starhost.Standard, Limits: starhost.Limits{starhost.OutputBytes: 1 << 20}})
	require.Nil(t, receipt.Error)
	ours, nodes := membersIn(t, receipt.Value), strings.Fields(readFile(t, "testdata/members.txt"))
	assert.Empty(t, without(ours, nodes), "Node has none of these")

	_, section, _ := strings.Cut(readFile(t, "../docs/library.md"), "## Missing members\n")
	section, _, _ = strings.Cut(section, "\n## ")
	var documented []string
	for row := range strings.Lines(section) {
		// A row is: | `holder` | `member`, `member` |
		if quoted := strings.Split(row, "`"); strings.HasPrefix(row, "| `") {
			for i := 3; i < len(quoted); i += 2 {
				documented = append(documented, strings.Replace(quoted[1]+"."+quoted[i], ".[", "[", 1))
			}
		}
	}
	assert.ElementsMatch(t, without(nodes, ours), documented)
}

func TestTheListOfMembersIsNodes(t *testing.T) {
	node, err := conformance.StartNode(t.Context())
	if err != nil {
		t.Skip(err)
	}
	defer node.Close()
	want, err := node.Run(&conformance.Case{Source: readFile(t, "testdata/members.js")})
	require.NoError(t, err)
	// A later Node may have more, and the console that a case gets there has less.
	for _, lacking := range without(strings.Fields(readFile(t, "testdata/members.txt")), membersIn(t, want.Value)) {
		assert.Regexp(t, "^console", lacking)
	}
}
