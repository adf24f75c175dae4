package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAllEnginesAgreeOnTheKernels(t *testing.T) {
	for _, j := range readKernels() {
		assert.Empty(t, j.prepare(), j.Name)
	}
}

func TestAWrongResultDoesNotCount(t *testing.T) {
	j := readKernels()[0]
	j.Want.Value = []byte(`"something else"`)
	assert.Equal(t, []string{"codemode", "goja", "quickjs"}, j.prepare())
}

// BenchmarkThroughput runs all the tasks on each core; compare -cpu 1,2.
func BenchmarkThroughput(b *testing.B) {
	jobs, err := readTasks(defaultCases())
	require.NoError(b, err)
	for _, j := range jobs {
		runCodemode(j) // from then on its records are only read
	}
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			for _, j := range jobs {
				runCodemode(j)
			}
		}
	})
	b.ReportMetric(float64(b.N*len(jobs))/b.Elapsed().Seconds(), "programs/s")
}

// These two are for profiles: they run codemode alone.

func BenchmarkTasks(b *testing.B) {
	jobs, err := readTasks(defaultCases())
	require.NoError(b, err)
	benchmark(b, jobs)
}

func BenchmarkKernels(b *testing.B) { benchmark(b, readKernels()) }

func benchmark(b *testing.B, jobs []*job) {
	for _, j := range jobs {
		b.Run(j.Name, func(b *testing.B) {
			for b.Loop() {
				runCodemode(j)
			}
		})
	}
}
