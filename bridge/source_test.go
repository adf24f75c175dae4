package bridge_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/hosttest"
	"github.com/codemode/codemode/bridge/workspace"
	"github.com/codemode/codemode/starhost"
)

func listing(tools ...bridge.Tool) bridge.Listing { return bridge.Listing{Tools: tools} }

func TestAListingReplacesTheToolsOfItsSourceAlone(t *testing.T) {
	server := hosttest.NewSource("s", listing(echo("a"), echo("b")))
	f := start(t, bridge.Options{Tools: []bridge.Tool{echo("own")}, Sources: []bridge.Source{server}})
	assert.Equal(t, []string{"code", "own", "s_a", "s_b"}, f.offered())
	server.Report(listing(echo("b"), echo("c-d"), bridge.Tool{Name: "no run"}))
	assert.Equal(t, []string{"code", "own", "s_b", "s_c_d"}, f.offered())
	assert.ErrorContains(t, f.faults.all()[0], `the source "s" has a tool that is left out, "no run"`)
	assert.ErrorContains(t, f.host.Register(echo("s_b")), "taken")
	assert.ErrorContains(t, f.host.SetSources(server, hosttest.NewSource("s", listing())), "taken")

	require.NoError(t, f.host.SetSources())
	assert.False(t, server.IsOpen())
	assert.Equal(t, []string{"code", "own"}, f.offered())
}

// A user's own connection to a server once named its tools as if there were no
// workspace, so a rule on the shared name missed them.
func TestASessionsSourceHasTheNamesAndTheVoiceOfTheOneThatItReplaces(t *testing.T) {
	shared := hosttest.NewSource("git", listing(echo("status"), echo("log")))
	f := start(t, bridge.Options{Sources: []bridge.Source{shared, got(workspace.New(t.TempDir()))}, Defaults: bridge.Settings{ToolDiscovery: true}})
	denied := f.host.Sources(t.Context())[0].Names["status"]
	require.Regexp(t, `^git_status_\w{8}$`, denied)
	require.NoError(t, f.host.SetPolicy(bridge.Rules{{Tool: denied, Action: bridge.Deny}}))

	status, ran := writer("status")
	status.ReadOnly = true
	own := hosttest.NewSource("git", bridge.Listing{Tools: []bridge.Tool{status, echo("blame")}, Instructions: "Use short hashes"})
	ann := f.open(bridge.SessionOptions{Sources: []bridge.Source{own}})
	assert.Equal(t, `["git_blame","git_diff","git_status"]`, ann.value(`return Object.keys(tools).filter((name) => name.startsWith("git"))`))
	assert.Equal(t, starhost.UnknownTool, directly(ann, denied, `{}`).Kind)
	directly(ann, "git_status", `{}`)
	assert.Empty(t, ran.all())
	assert.Contains(t, ann.call("tool_search", `{"query":"blame"}`).Output, "Use short hashes")

	own.Report(bridge.Listing{Unavailable: "is down: 401"})
	assert.Contains(t, ann.call("tool_search", `{"query":"log"}`).Output, `is down: 401`)
	assert.NotContains(t, f.call("tool_search", `{"query":"log"}`).Output, `is down`)
}

func TestASourceOfSeveralSessionsIsOpenUntilTheLastCloses(t *testing.T) {
	own := hosttest.NewSource("s", bridge.Listing{Tools: []bridge.Tool{echo("echo")}, Credentials: []bridge.Credential{{Name: "key", Value: "anns-own-key"}}})
	f := start(t, bridge.Options{})
	options := bridge.SessionOptions{Sources: []bridge.Source{own}}
	first, second := f.open(options), f.open(options)
	first.session.Close()
	assert.Equal(t, `{"k":"[secret:key]"}`, directly(second, "s_echo", `{"k":"anns-own-key"}`).Output)
	assert.Equal(t, starhost.UnknownTool, directly(f, "s_echo", `{}`).Kind)
	second.session.Close()
	assert.False(t, own.IsOpen())
}

func TestACallWaitsOnlyForASourceThatItNeeds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow, down := hosttest.NewSource("slow", bridge.Listing{Starting: true}), hosttest.NewSource("down", bridge.Listing{})
		down.Report(bridge.Listing{Unavailable: "is down", Retry: func() { go down.Report(listing(echo("echo"))) }})
		f, began := start(t, bridge.Options{Tools: []bridge.Tool{echo("own")}, Sources: []bridge.Source{slow, down}}), time.Now()
		f.value(`await tools.own(); await tools.down_echo()`)
		assert.Less(t, time.Since(began), time.Second)
		assert.Contains(t, nested(f, "slow_echo", `{}`).Hint, `The source "slow" is still starting`)
		time.AfterFunc(5*time.Second, func() { slow.Report(listing(echo("echo"))) })
		assert.Equal(t, outcome{Output: "{}"}, directly(f, "slow_echo", `{}`))
	})
}

func TestNoApprovalOutlivesItsSource(t *testing.T) {
	write, ran := writer("write")
	write.Origin = "https://old.example"
	moved := write
	moved.Origin = "https://new.example"
	session, asked := user()
	server := hosttest.NewSource("s", listing(write))
	f := start(t, bridge.Options{Sources: []bridge.Source{server}}, session)

	declared := later(func() starhost.Receipt { return f.declaring(`await tools.s_write()`, "s_write") })
	question := await(t, asked)
	server.Report(listing(moved))
	require.NoError(t, question.Answer(bridge.Once))
	question = await(t, asked)
	assert.Equal(t, "s_write", question.Name, "the declaration was for the old address")
	require.NoError(t, question.Answer(bridge.Always))
	assert.Nil(t, await(t, declared).Error)

	require.NoError(t, f.host.SetSources(hosttest.NewSource("s", listing(moved))))
	assert.Empty(t, f.session.Grants())
	direct := later(func() outcome { return directly(f, "s_write", `{"n":2}`) })
	question = await(t, asked)
	require.NoError(t, f.host.SetSources())
	require.NoError(t, question.Answer(bridge.Once))
	assert.Equal(t, starhost.PermissionDenied, await(t, direct).Kind)
	assert.Len(t, ran.all(), 1)
}

func TestTheWaitForAStartEndsWithAKeptListing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source := hosttest.NewSource("shop", bridge.Listing{Starting: true})
		f := start(t, bridge.Options{Sources: []bridge.Source{source}})
		time.AfterFunc(time.Second, func() { source.Report(bridge.Listing{Tools: []bridge.Tool{echo("echo")}, Kept: true}) })
		began := time.Now()
		f.session.Sources(t.Context())
		assert.Equal(t, time.Second, time.Since(began))
	})
}

func TestACallThatWaitsForASourceGoesOnWithTheOneThatReplacesIt(t *testing.T) {
	tools := []bridge.Tool{echo("echo")}
	bothWays(t, func(t *testing.T, call caller) {
		for _, first := range []bridge.Listing{{Starting: true}, {Unavailable: "is down", Retry: func() {}}, {Tools: tools, Kept: true, Retry: func() {}}} {
			synctest.Test(t, func(t *testing.T) {
				f := start(t, bridge.Options{Sources: []bridge.Source{hosttest.NewSource("s", first)}})
				second, began := hosttest.NewSource("s", bridge.Listing{Starting: true}), time.Now()
				time.AfterFunc(time.Second, func() { assert.NoError(t, f.host.SetSources(second)) })
				// It starts only once it is asked to.
				time.AfterFunc(2*time.Second, func() {
					second.Report(bridge.Listing{Tools: tools, Kept: true, Retry: func() { go second.Report(listing(tools...)) }})
				})
				assert.Equal(t, outcome{Output: "{}"}, call(f, "s_echo", `{}`))
				assert.Equal(t, 2*time.Second, time.Since(began))
			})
		}
	})
}

func TestARunningProgramWaitsForASourceThatIsReplaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := start(t, bridge.Options{Code: bridge.CodeOptions{Profile: starhost.Large}, Sources: []bridge.Source{hosttest.NewSource("s", listing(echo("echo")))}})
		second := hosttest.NewSource("s", bridge.Listing{Starting: true})
		time.AfterFunc(time.Second, func() { assert.NoError(t, f.host.SetSources(second)) })
		time.AfterFunc(3*time.Second, func() { second.Report(listing(echo("echo"))) })
		assert.Equal(t, "1", f.value(`await sleep(2000); return (await tools.s_echo({ n: 1 })).data.n`))
	})
}

func TestAKeptToolWhoseNameIsCutIsWaitedFor(t *testing.T) {
	tools := []bridge.Tool{echo("echo")}
	source := hosttest.NewSource(strings.Repeat("s", 70), bridge.Listing{})
	source.Report(bridge.Listing{Tools: tools, Kept: true, Retry: func() { go source.Report(listing(tools...)) }})
	f := start(t, bridge.Options{Sources: []bridge.Source{source}})
	assert.Equal(t, outcome{Output: "{}"}, directly(f, f.offered()[1], `{}`))
}

func TestWhoeverIsToldOfASourcesFaultCanAskHowItStands(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var host *bridge.Host
		var seen string
		host = got(bridge.New(bridge.Options{OnError: func(error) { seen = host.Sources(t.Context())[0].Unavailable }}))
		defer host.Close()
		began := time.Now()
		require.NoError(t, host.SetSources(hosttest.NewSource("s", bridge.Listing{Unavailable: "is down"})))
		assert.Equal(t, "is down", seen)
		assert.Zero(t, time.Since(began))
	})
}
