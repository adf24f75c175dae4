package bridge_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/memstore"
	"github.com/codemode/codemode/starhost"
)

// A bank pays each id, but refuses those that are blocked, and loses its answer for the lost ones.
type bank struct {
	paid          list[int]
	blocked, lost atomic.Int64
}

func (b *bank) tool() bridge.Tool {
	type payment struct {
		ID int `json:"id"`
	}
	return bridge.NewTool("pay", "", func(_ context.Context, p payment) (map[string]int, error) {
		if int64(p.ID) == b.blocked.Load() {
			return nil, errors.New("the account is blocked")
		}
		b.paid.add(p.ID)
		if int64(p.ID) == b.lost.Load() {
			return nil, bridge.Uncertain(errors.New("the connection broke"))
		}
		return map[string]int{"receipt": len(b.paid.all())}, nil
	})
}

func paying(ids string) string {
	return `const all = []; for (const id of ` + ids + `) all.push((await tools.pay({ id })).data.receipt); return all`
}

func (f *fixture) again(source string, onRepeat bridge.OnRepeat) bridge.Reply {
	return f.turn.Step().Run(f.Context(), bridge.Job{Source: source, OnRepeat: onRepeat})
}

func TestAProgramThatIsSentAgainMakesNoWriteTwice(t *testing.T) {
	bothPlaces(t, func(t *testing.T, code bridge.CodeOptions) {
		var b bank
		b.blocked.Store(3)
		code.Profile = starhost.Large
		f := start(t, bridge.Options{Code: code, Store: openJournal(t, t.TempDir()), Tools: []bridge.Tool{b.tool()}}, full)
		source := paying(`[1, 2, 1, 3, 1]`)
		first := f.again(source, "")
		assert.Contains(t, first.Receipt.Error.Hint, `Failed: pay({"id":3}). 3 of its writes took effect. Send the next try with on_repeat: "skip"`)
		key := regexp.MustCompile(`load\((".*?")\)`).FindString(first.Receipt.Error.Hint)
		assert.Equal(t, `"1 completed,2 completed,1 completed,3 failed"`, f.value(key+`.map((c) => c.input.id + " " + c.status).join()`))
		assert.Empty(t, f.open(full).value(key), "no other session sees them")

		b.blocked.Store(0)
		refused := f.code(`try { ` + source + ` } catch { return "caught" }`)
		require.Equal(t, starhost.AlreadyDone, kindOf(refused))
		assert.Regexp(t, `^pay\(\{"id":1\}\) did not run: the program `+first.ID+` made it at 20`, refused.Error.Message)
		assert.Equal(t, []int{1, 2, 1}, b.paid.all())

		mended := f.again(source, bridge.SkipRepeats)
		assert.Equal(t, `{"ok":true,"value":[1,2,3,4,5],"toolCalls":[{"name":"pay","status":"skipped","count":3},{"name":"pay","status":"completed","count":2}]}`, mended.Output)
		assert.Equal(t, `[6,7]`, f.value(paying(`[2, 1]`)), "all is forgotten once a program has succeeded")
	})
}

func TestWhichWritesAreRemembered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b bank
		put, putted := writer("put")
		put.Idempotent = true
		f := start(t, bridge.Options{Code: large, Tools: []bridge.Tool{b.tool(), put}}, full)
		b.lost.Store(1)
		assert.Regexp(t, `1 of its writes took effect\. .* 1 of its writes may have taken effect, and cannot be skipped`, f.code(`await tools.put(); await tools.pay({ id: 1 })`).Error.Hint)
		unknown := f.again(`await tools.put(); await tools.pay({ id: 1 })`, bridge.SkipRepeats).Receipt
		assert.Equal(t, []string{"skipped", "denied"}, statusesOf(*unknown))
		assert.Contains(t, unknown.Error.Hint, "Find out whether it took effect")
		f.value(`await tools.put()`)
		assert.Len(t, putted.all(), 2)

		b.lost.Store(0)
		assert.Equal(t, starhost.ExecutionFailure, kindOf(*f.again(`await tools.pay({ id: 1 }); throw 1`, bridge.RunRepeats).Receipt))
		assert.Equal(t, `[2]`, string(f.again(paying(`[1]`), bridge.SkipRepeats).Receipt.Value), "a repeat stands in for the write that it repeats")
		assert.Equal(t, `[3]`, f.value(paying(`[1]`)))

		f.code(`await tools.pay({ id: 2 }); throw 1`)
		assert.Equal(t, `[5]`, f.open(full).value(paying(`[2]`)), "in another session")
		assert.Empty(t, directly(f, "pay", `{"id":2}`).Kind)
		time.Sleep(time.Hour + time.Second)
		f.nextTurn()
		assert.Equal(t, `[7]`, f.value(paying(`[2]`)), "after an hour")

		go f.code(`await tools.pay({ id: 3 }); await sleep(1000)`)
		synctest.Wait()
		assert.Equal(t, starhost.AlreadyDone, kindOf(f.code(paying(`[3]`))), "while its program is running")
		time.Sleep(2 * time.Second)
		assert.Equal(t, `[9,10,11]`, string(f.again(paying(`[3, 3, 3]`), bridge.RunRepeats).Receipt.Value), "and it is no loop")
	})
}

func TestAProgramThatWasOvertakenMakesNoWriteTwice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b bank
		f := start(t, bridge.Options{Code: large, Tools: []bridge.Tool{b.tool()}}, full)
		slow := later(func() starhost.Receipt {
			return f.turnOfItsOwn().code(`await tools.pay({ id: 1 }); await sleep(1000); ` + paying(`[2, 3]`))
		})
		slower := later(func() starhost.Receipt {
			return f.turnOfItsOwn().code(`await tools.pay({ id: 4 }); await sleep(2000); ` + paying(`[5]`))
		})
		synctest.Wait()
		b.blocked.Store(3)
		f.again(paying(`[1, 2, 3]`), bridge.SkipRepeats)
		b.blocked.Store(0)
		require.NoError(t, f.again(paying(`[1, 2, 3, 4, 5]`), bridge.SkipRepeats).Err)
		for _, receipt := range []starhost.Receipt{<-slow, <-slower} {
			require.Equal(t, starhost.AlreadyDone, kindOf(receipt))
			assert.Contains(t, receipt.Error.Hint, "Do not send it again")
		}
		assert.ElementsMatch(t, []int{1, 2, 3, 4, 5}, b.paid.all())
		f.value(paying(`[1, 2, 3]`))
	})
}

func TestTheWritesBeforeALongPauseAreRememberedWhenTheProgramFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b bank
		look, _ := writer("look")
		look.ReadOnly = true
		rules := bridge.Rules{{Tool: "pay", Action: bridge.Allow}, {Tool: "look", Action: bridge.Ask}}
		f := start(t, bridge.Options{Code: durable, Tools: []bridge.Tool{b.tool(), look}, Policy: rules})
		id := f.code(`await tools.pay({ id: 1 }); await tools.look(); throw 1`).ID
		time.Sleep(24 * time.Hour)
		f = f.open(bridge.SessionOptions{})
		f.approveAll()
		assert.Contains(t, f.resume(id).Error.Hint, "those are not made again")
		assert.Equal(t, `[1]`, string(f.again(paying(`[1]`), bridge.SkipRepeats).Receipt.Value))
	})
}

func TestAWriteIsRememberedUntilItsReceiptIsDelivered(t *testing.T) {
	var b bank
	options := full
	options.ConfirmsDelivery, options.WriteScope = true, "shared"
	f := start(t, bridge.Options{Tools: []bridge.Tool{b.tool()}}, options)
	reply, other := f.again(paying(`[1]`), ""), f.open(options)
	assert.Equal(t, starhost.AlreadyDone, kindOf(other.code(paying(`[1]`))))
	reply.Delivered()
	assert.Equal(t, `[2]`, other.value(paying(`[1]`)))
}

func TestOneAnswerThatReleasesTwoProgramsMakesTheirWriteOnce(t *testing.T) {
	var b bank
	session, asked := user()
	session.ConfirmsDelivery = true
	f := start(t, bridge.Options{Tools: []bridge.Tool{b.tool()}}, session)
	var done []<-chan starhost.Receipt
	for n := range 2 {
		other := f.turnOfItsOwn()
		done = append(done, later(func() starhost.Receipt { return other.code(paying(`[1]`)) }))
		f.awaitWaiting(n + 1)
	}
	require.NoError(t, await(t, asked).Answer(bridge.Always))
	assert.ElementsMatch(t, []starhost.Kind{"", starhost.AlreadyDone}, []starhost.Kind{kindOf(await(t, done[0])), kindOf(await(t, done[1]))})
	assert.Len(t, b.paid.all(), 1)
}

func (f *fixture) turnOfItsOwn() *fixture {
	other := *f
	other.nextTurn()
	return &other
}

func TestSkipsOutliveAPauseAndAReplay(t *testing.T) {
	var b bank
	write, _ := writer("write")
	f := start(t, bridge.Options{Code: durable, Tools: []bridge.Tool{b.tool(), write}, Policy: bridge.Rules{{Tool: "pay", Action: bridge.Allow}}})
	f.code(`await tools.pay({ id: 1 }); throw 1`)
	id := f.again(`await tools.pay({ id: 1 }); await tools.pay({ id: 2 }); await tools.write(); `+paying(`[1, 2]`), bridge.SkipRepeats).Receipt.ID
	f.approveAll()
	resumed := f.resume(id)
	assert.Equal(t, `[3,4]`, string(resumed.Value))
	assert.Equal(t, starhost.StatusSkipped, resumed.ToolCalls[0].Status)
	assert.Equal(t, resumed, got(f.host.Replay(t.Context(), id)))
}

func TestAReplayOfAProgramThatDiedInItsResumeTellsWhatRan(t *testing.T) {
	write, _ := writer("write")
	store := memstore.New()
	f := start(t, bridge.Options{Code: durable, Store: store, Tools: []bridge.Tool{write}})
	paused := f.code(`await tools.write()`)
	// This is what a journal's recovery leaves.
	for id, status := range map[string]starhost.Status{paused.ID: starhost.StatusCancelled, paused.Waiting[0].ID: starhost.StatusCompleted} {
		item := got(store.Item(t.Context(), id))
		item.Status = status
		require.NoError(t, store.Update(t.Context(), item))
	}
	replayed := got(f.host.Replay(t.Context(), paused.ID))
	assert.Equal(t, starhost.Cancelled, kindOf(replayed))
	assert.Equal(t, []string{"completed"}, statusesOf(replayed))
	assert.Empty(t, replayed.Waiting)
}

type countingStore struct {
	bridge.Store
	queries atomic.Int64
}

func (s *countingStore) Items(ctx context.Context, query bridge.Query) (bridge.Page, error) {
	s.queries.Add(1)
	return s.Store.Items(ctx, query)
}

func TestANewWriteCostsOneQueryHoweverManyProgramsAreUnfinished(t *testing.T) {
	var b bank
	store := &countingStore{Store: openJournal(t, t.TempDir())}
	f := start(t, bridge.Options{Store: store, Tools: []bridge.Tool{b.tool()}}, full)
	for id := 1; id <= 20; id++ {
		require.Error(t, f.again(fmt.Sprintf(`await tools.pay({ id: %d }); throw 1`, id), "").Err)
	}
	store.queries.Store(0)
	require.NoError(t, f.again(paying(`[101, 102, 103]`), "").Err)
	assert.EqualValues(t, 3, store.queries.Load())
	assert.Equal(t, starhost.AlreadyDone, kindOf(*f.again(paying(`[7]`), "").Receipt))
}

func TestASavedProgramWhosePauseIsNotRecordedFailsAndMakesNoWriteTwice(t *testing.T) {
	var b bank
	write, written := writer("write")
	job := bridge.Tool{Name: "job", Program: &bridge.SavedProgram{Source: `await tools.pay({ id: 1 }); await tools.write()`, Allow: []string{"pay"}}}
	f := start(t, bridge.Options{Code: durable, Tools: []bridge.Tool{b.tool(), write, job}, Policy: bridge.Rules{{Tool: "job", Action: bridge.Allow}}})
	f.ledger.before.Store(new(func(item bridge.Item) error {
		if item.Name == "job" && item.Status == starhost.StatusWaiting {
			return errDiskFull
		}
		return nil
	}))
	failed := f.code(`await tools.job()`)
	assert.Contains(t, failed.Error.Message, "job failed at its line 1, as PermissionDenied: The program needs approvals, and could not be paused: the disk is full")
	assert.Equal(t, []string{"failed", "completed", "cancelled"}, statusesOf(failed))

	f.ledger.before.Store(nil)
	id := f.again(`await tools.job()`, bridge.SkipRepeats).Receipt.ID
	f.approveAll()
	assert.Nil(t, f.resume(id).Error)
	assert.Equal(t, []int{1}, b.paid.all())
	assert.Len(t, written.all(), 1)
}

// A watchedStore tells of each pause that it has stored, and can stall its reading of items.
type watchedStore struct {
	bridge.Store
	paused func(id string)
	stalls atomic.Bool
}

func (s *watchedStore) SaveRun(ctx context.Context, item bridge.Item, log []byte) error {
	err := s.Store.SaveRun(ctx, item, log)
	if item.Status == starhost.StatusPaused {
		s.paused(item.ID)
	}
	return err
}

func (s *watchedStore) Item(ctx context.Context, id string) (bridge.Item, error) {
	if s.stalls.Load() {
		<-ctx.Done()
		return bridge.Item{}, ctx.Err()
	}
	return s.Store.Item(ctx, id)
}

func TestAProgramThatIsResumedTheMomentItPausesIsForgottenWhenItSucceeds(t *testing.T) {
	var b bank
	write, _ := writer("write")
	store := &watchedStore{Store: memstore.New()}
	f := start(t, bridge.Options{Code: durable, Store: store, Tools: []bridge.Tool{b.tool(), write}, Policy: bridge.Rules{{Tool: "pay", Action: bridge.Allow}}})
	store.paused = func(id string) {
		f.approveAll()
		assert.Nil(t, f.resume(id).Error)
	}
	f.code(`await tools.pay({ id: 1 }); await tools.write()`)
	assert.Equal(t, `[2]`, f.value(paying(`[1]`)))
}

func TestAStoreThatStallsHoldsUpADeliveryOnlyOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b bank
		store, session := &watchedStore{Store: memstore.New()}, full
		session.ConfirmsDelivery = true
		f := start(t, bridge.Options{Store: store, Tools: []bridge.Tool{b.tool()}}, session)
		f.again(paying(`[1, 2, 3]`), "")
		skipping := f.again(paying(`[1, 2, 3]`), bridge.SkipRepeats)
		require.NoError(t, skipping.Err)
		store.stalls.Store(true)
		began := time.Now()
		skipping.Delivered()
		assert.Equal(t, 30*time.Second, time.Since(began))
	})
}
