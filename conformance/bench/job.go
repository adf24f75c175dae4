package main

import (
	"embed"
	"path"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/codemode/codemode/conformance"
	"github.com/codemode/codemode/starhost"
)

// A job is a program that all three engines run.
type job struct {
	conformance.Case
	records *records
	// wrapped is the source as the peers get it: an async function that returns
	// the result. Finding its last expression is not timed.
	wrapped      string
	isTypeScript bool
}

func readTasks(file string) (jobs []*job, err error) {
	cases, err := conformance.ReadCases(file)
	for _, c := range cases {
		jobs = append(jobs, &job{Case: c, records: newRecords(c.Tools)})
	}
	return jobs, err
}

//go:embed kernels/*.js
var kernelFiles embed.FS

// kernelLimits leave every limit on, with room for the kernels.
var kernelLimits = starhost.Limits{starhost.Operations: 1 << 30, starhost.MemoryBytes: 1 << 30}

// readKernels returns the kernels. Their right result is the one that all agree on.
func readKernels() (jobs []*job) {
	entries, _ := kernelFiles.ReadDir("kernels") // it is embedded
	for _, entry := range entries {
		source, _ := kernelFiles.ReadFile(path.Join("kernels", entry.Name()))
		jobs = append(jobs, &job{records: newRecords(nil), Case: conformance.Case{
			Name: "kernel/" + strings.TrimSuffix(entry.Name(), ".js"), Source: string(source), Dialect: starhost.Standard, Limits: kernelLimits,
		}})
	}
	return jobs
}

// prepare readies the job for the peers, and names the engines that get it wrong.
func (j *job) prepare() (wrong []string) {
	j.wrapped = wrap(withResult(j.Source))
	j.isTypeScript = !parses(j.wrapped, api.LoaderJS) || dropTypes(j.wrapped, api.LoaderJS) != dropTypes(j.wrapped, api.LoaderTS)
	want := conformance.Want{Value: j.Want.Value, Logs: j.Want.Logs}
	for _, e := range engines {
		receipt := receiptOf(e.run(j))
		if len(want.Differences(receipt)) > 0 {
			wrong = append(wrong, e.name)
		} else if want.Value == nil {
			want.Value = receipt.Value
		}
	}
	return wrong
}

func wrap(body string) string {
	return "finish((async function () {'use strict';\n" + body + "\n})());"
}

// withResult puts a return before a final expression.
func withResult(source string) string {
	trimmed := strings.TrimRight(source, "; \t\r\n")
	for start := range len(trimmed) {
		before, last := trimmed[:start], trimmed[start:]
		ended := strings.TrimRight(before, " \t\r\n")
		if start > 0 && (before[start-1] != '\n' || !strings.HasSuffix(ended, ";") && !strings.HasSuffix(ended, "}")) ||
			strings.HasPrefix(last, "function") || strings.HasPrefix(last, "async function") || strings.HasPrefix(last, "class") {
			continue
		}
		if candidate := before + ";return (" + last + "\n)"; parses(wrap(before), api.LoaderTS) && parses(wrap(candidate), api.LoaderTS) {
			return candidate
		}
	}
	return source
}

func parses(code string, loader api.Loader) bool { return dropTypes(code, loader) != "" }

func dropTypes(code string, loader api.Loader) string {
	return string(api.Transform(code, api.TransformOptions{Loader: loader, Charset: api.CharsetUTF8}).Code)
}

// javaScript is the program for a peer, which pays for esbuild only if it must.
func (j *job) javaScript() string {
	if j.isTypeScript {
		return dropTypes(j.wrapped, api.LoaderTS)
	}
	return j.wrapped
}
