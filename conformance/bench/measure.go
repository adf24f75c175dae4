package main

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"text/tabwriter"
	"time"
)

// A row holds one job's figures for each engine.
type row struct {
	name  string
	time  [len(engines)]time.Duration
	bytes [len(engines)]uint64
}

const rounds = 7

// measure gives each engine a turn at each job in each round, and takes the
// median. A turn is long enough to pay for its own garbage.
func measure(jobs []*job, budget time.Duration) []row {
	if len(jobs) == 0 {
		return nil
	}
	turn := min(budget/time.Duration(rounds*len(jobs)*len(engines)), 100*time.Millisecond)
	rows, times := make([]row, len(jobs)), make([][len(engines)][rounds]time.Duration, len(jobs))
	for round := range rounds {
		for i, j := range jobs {
			for k := range engines {
				e := (k + round) % len(engines)
				times[i][e][round], rows[i].bytes[e] = takeTurn(engines[e], j, turn)
			}
		}
	}
	for i, j := range jobs {
		rows[i].name = j.Name
		for e := range engines {
			slices.Sort(times[i][e][:])
			rows[i].time[e] = times[i][e][rounds/2]
		}
	}
	return rows
}

// takeTurn returns the processor time and the bytes of Go's heap that one run takes.
func takeTurn(e engine, j *job, length time.Duration) (time.Duration, uint64) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	self := os.Getpid()
	start, runs := timeOf(self), 0
	for ; runs == 0 || timeOf(self)-start < length; runs++ {
		e.run(j)
	}
	elapsed := timeOf(self) - start
	runtime.ReadMemStats(&after)
	return elapsed / time.Duration(runs), (after.TotalAlloc - before.TotalAlloc) / uint64(runs)
}

// ratios are codemode's time over each peer's.
type ratios struct {
	Goja    float64 `json:"goja"`
	QuickJS float64 `json:"quickjs"`
}

func meanRatios(rows []row) ratios {
	over := func(peer int) float64 {
		mean := geometricMean(rows, func(r row) float64 { return float64(r.time[0]) / float64(r.time[peer]) })
		return math.Round(1000*mean) / 1000
	}
	return ratios{over(1), over(2)}
}

func geometricMean[T any](rows []T, of func(T) float64) float64 {
	if len(rows) == 0 {
		return 0
	}
	sum := 0.0
	for _, r := range rows {
		sum += math.Log(of(r))
	}
	return math.Exp(sum / float64(len(rows)))
}

// printTable leaves out QuickJS's memory, which is not on Go's heap.
func printTable(title string, rows []row) {
	if len(rows) == 0 {
		return
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "%s\tcodemode µs\tgoja µs\tquickjs µs\t÷ goja\t÷ quickjs\tcodemode KiB\tgoja KiB\t\n", title)
	for _, r := range rows {
		over := meanRatios([]row{r})
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%.2f\t%.2f\t%d\t%d\t\n", r.name,
			r.time[0].Microseconds(), r.time[1].Microseconds(), r.time[2].Microseconds(), over.Goja, over.QuickJS, r.bytes[0]>>10, r.bytes[1]>>10)
	}
	var overGoja, overQuickJS []float64
	for _, r := range rows {
		over := meanRatios([]row{r})
		overGoja, overQuickJS = append(overGoja, over.Goja), append(overQuickJS, over.QuickJS)
	}
	printSummaries(table, "\t\t\t", [][]float64{overGoja, overQuickJS})
	table.Flush()
	fmt.Println()
}
