package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/codemode/codemode/conformance"
)

// benchLarge times the tasks of a file, and prints a table. The first engine is the
// one that the others are compared with.
func benchLarge(file, filter string, engines []string, rounds int) error {
	cases, err := conformance.ReadCases(file)
	if err != nil {
		return err
	}
	root, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	cases = slices.DeleteFunc(cases, func(c conformance.Case) bool { return !strings.Contains(c.Name, filter) })
	tasks, err := recordLarge(cases, filepath.Join(testdata(), "large/world.mjs"), root)
	if err != nil {
		return err
	}
	engines = slices.DeleteFunc(engines, func(engine string) bool { return commandOf(engine) == nil })
	if len(tasks) == 0 || len(engines) == 0 {
		return errNothingTimed
	}

	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "task\t%s ms\t÷ %s\t\n", engines[0], strings.Join(engines[1:], "\t÷ "))
	ratios := make([][]float64, len(engines)-1)
	for _, task := range tasks {
		times := task.measure(engines, rounds)
		if times[0] == 0 {
			return fmt.Errorf("%s gets %s wrong", engines[0], task.Name)
		}
		fmt.Fprintf(table, "%s\t%.1f\t", task.Name, times[0].Seconds()*1000)
		for peer, spent := range times[1:] {
			cell := "fails"
			if spent > 0 {
				ratio := float64(times[0]) / float64(spent)
				ratios[peer], cell = append(ratios[peer], ratio), fmt.Sprintf("%.2f", ratio)
			}
			fmt.Fprint(table, cell, "\t")
		}
		fmt.Fprintln(table)
	}
	printSummaries(table, "\t", ratios)
	return table.Flush()
}

// printSummaries adds rows to a table, for each column of ratios after the gap.
func printSummaries(table *tabwriter.Writer, gap string, columns [][]float64) {
	for _, summary := range []struct {
		name string
		of   func(sorted []float64) float64
	}{
		{"geometric mean", func(all []float64) float64 { return geometricMean(all, func(x float64) float64 { return x }) }},
		{"median", func(all []float64) float64 { return (all[(len(all)-1)/2] + all[len(all)/2]) / 2 }},
		{"worst", slices.Max[[]float64]},
	} {
		fmt.Fprint(table, summary.name, "\t", gap)
		for _, ratios := range columns {
			if len(ratios) > 0 {
				fmt.Fprintf(table, "%.2f", summary.of(slices.Sorted(slices.Values(ratios))))
			}
			fmt.Fprint(table, "\t")
		}
		fmt.Fprintln(table)
	}
}
