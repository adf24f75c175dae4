package program

import (
	"context"
	"slices"
	"time"

	"github.com/codemode/codemode/bridge/internal/history"
	"github.com/codemode/codemode/bridge/internal/writes"
	"github.com/codemode/codemode/starhost"
)

// pauseLifetime is how long a paused program can be resumed.
const pauseLifetime = 7 * 24 * time.Hour

// Perform runs an outermost program. It leaves none of its calls open unless it has
// paused, which it then records. It returns the receipt, and the images that were sent.
func (r *Run) Perform(ctx context.Context) (starhost.Receipt, []starhost.Attachment) {
	runner := r.session.Runner
	r.session.running.Store(r.id, r)
	defer r.session.running.CompareAndDelete(r.id, r) // it may have been resumed by then
	r.Memory.IsPreview = r.Preview != nil

	result := r.run(ctx)
	result.Receipt = r.withFiles(result.Receipt)
	r.noteUsage(result)
	runner.pruneFilesIfDue(ctx)
	if result.Receipt.Error != nil { // before a pause, after which another may finish it
		runner.Report(r.Memory.Keep(ctx, r.items()))
	}
	if result.Ending != ended {
		r.record.EndWith(func(ctx context.Context, item history.Item) error { return runner.Store.SaveRun(ctx, item, result.Log) })
	}
	if result.Ending == paused {
		if err := r.pause(ctx, &result); err != nil {
			result.cannotPause(err)
		}
	}
	if result.Ending != paused {
		r.endCalls(ctx)
		result.Receipt = r.withPlanned(r.completed(r.id, result.Receipt, r.items()))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return result.Receipt, r.images
}

// ForgetWrites is for a program whose success the model has heard of.
func (r *Run) ForgetWrites() {
	var others []writes.Scope
	if began := r.record.Item().Meta.SessionID; began != r.session.ID {
		others = append(others, r.session.writeScope(began))
	}
	r.session.Runner.Report(r.Memory.Forget(context.Background(), r.items(), others...))
}

// noteUsage adds to what the program had used before it paused, if it did.
func (r *Run) noteUsage(result result) {
	returned := 0
	for _, c := range r.allCalls() {
		returned += c.Record.Item().Meta.Usage.ResultBytes
	}
	r.record.Note(func(item *history.Item) {
		usage := &item.Meta.Usage
		usage.Operations = max(usage.Operations, result.Operations)
		usage.MemoryBytes = max(usage.MemoryBytes, result.MemoryBytes)
		usage.Running += result.Running
		usage.Waiting += result.Waiting
		usage.ResultBytes += returned
	})
}

// pause hands the program over to the store, and completes its receipt.
func (r *Run) pause(ctx context.Context, result *result) error {
	if r.Stores { // for whichever process resumes it
		if err := r.values.MoveTo(context.WithoutCancel(ctx), r.session.Runner.Store); err != nil {
			return err
		}
	}
	items := r.items()
	receipt := r.pausedReceipt(r.withNestedCalls(result.Receipt, items), r.id, slices.Concat(r.notTakenUp(), items))
	text := r.session.Vault().JSON(receipt.JSON())
	err := r.record.Advance(ctx, starhost.StatusPaused, func(item *history.Item) {
		item.Output = string(text)
		item.Meta.Error = starhost.Paused
		item.Meta.Expires = time.Now().Add(pauseLifetime)
		item.Meta.Usage.ModelBytes += len(text)
	})
	if err == nil {
		result.Receipt = receipt
	}
	return err
}

// endCalls cancels the calls that waited for a pause, and abandons those that have not returned.
func (r *Run) endCalls(ctx context.Context) {
	var records []*history.Record
	for _, item := range r.notTakenUp() {
		left := r.record.Another()
		left.Adopt(item)
		records = append(records, left)
	}
	for _, c := range r.allCalls() {
		records = append(records, c.Record)
	}
	for _, record := range records {
		if record.Item().Status == starhost.StatusWaiting {
			record.End(ctx, starhost.StatusCancelled, func(item *history.Item) {
				item.Output = "Cancelled: Its program ended before this call ran"
				item.Meta.Error = starhost.Cancelled
				item.Meta.Approval = "abandoned"
			})
		}
		record.Abandon(ctx)
	}
}
