package main

import (
	"bufio"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/codemode/codemode/conformance"
)

//go:embed native.js
var nativeScript string

// timeLimit is for one run of one engine.
const timeLimit = time.Minute

// A largeTask is a program on data of real size, in a folder with its answers.
type largeTask struct {
	conformance.Case
	folder string
}

// recordLarge has Node run each task against the server, and keeps the answers
// under root. A task that has no right result of its own gets Node's.
func recordLarge(cases []conformance.Case, server, root string) (tasks []largeTask, err error) {
	server, err = filepath.Abs(server)
	if err := errors.Join(err, writeFiles(root, map[string]string{"prelude.js": prelude, "native.cjs": nativeScript})); err != nil {
		return nil, err
	}
	for _, c := range cases {
		task := largeTask{c, filepath.Join(root, filepath.Base(c.Name))}
		program := dropTypes(wrap(withResult(c.Source)), api.LoaderTS)
		if err := writeFiles(task.folder, map[string]string{"source": c.Source, "program.js": program}); err != nil {
			return nil, err
		}
		node := exec.Command("node", "../native.cjs", server)
		node.Dir, node.Stderr = task.folder, os.Stderr
		receipt, err := node.Output()
		if err != nil {
			return nil, fmt.Errorf("recording %s with Node: %w", c.Name, err)
		}
		if task.Want.Value == nil {
			task.Want.Value = receiptOf(receipt).Value
		}
		tasks = append(tasks, task)
	}
	return tasks, nil
}

func writeFiles(folder string, files map[string]string) error {
	err := os.MkdirAll(folder, 0o700)
	for name, text := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	return err
}

// commandOf returns what starts the child of any engine but codemode, or nil if it is not installed.
func commandOf(engine string) []string {
	var command []string
	switch engine {
	case "qjs":
		command = []string{"qjs", "--std", "../native.cjs"}
	case "node":
		command = []string{"node", "../native.cjs"}
	case "embedded", "goja", "modernc":
		self, err := os.Executable()
		must(err)
		return []string{self}
	default:
		return nil
	}
	if _, err := exec.LookPath(command[0]); err != nil {
		return nil
	}
	return command
}

// run returns the processor time from source to receipt in a fresh process, or 0
// if the engine gets the task wrong or takes too long.
func (t largeTask) run(engine string) time.Duration {
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit)
	defer cancel()
	command := commandOf(engine)
	child := exec.CommandContext(ctx, command[0], command[1:]...)
	child.Dir, child.Env = t.folder, append(os.Environ(), childVariable+"="+engine)
	input, err := child.StdinPipe()
	must(err)
	output, err := child.StdoutPipe()
	must(errors.Join(err, child.Start()))

	// Whatever fails here leaves no receipt.
	lines := bufio.NewReader(output)
	_, _ = lines.ReadBytes('\n')
	start, _ := exactTimes(child.Process.Pid)
	_, _ = fmt.Fprintln(input)
	receipt, _ := lines.ReadBytes('\n')
	end, _ := exactTimes(child.Process.Pid)
	cancel()
	_ = child.Wait()
	return t.ifRight(receipt, end-start)
}

func (t largeTask) ifRight(receipt []byte, spent time.Duration) time.Duration {
	want := conformance.Want{Value: t.Want.Value}
	if len(want.Differences(receiptOf(receipt))) > 0 {
		return 0
	}
	return spent
}

// measure gives the engines their turns, and returns the median time of each. That
// of "codemode" is a gateway's with its worker's, and that of "worker" the latter alone.
func (t largeTask) measure(engines []string, rounds int) map[string]time.Duration {
	var g *gateway
	if slices.Contains(engines, "codemode") {
		g = t.startGateway()
		defer g.close()
	}
	times := map[string][]time.Duration{}
	for round := range rounds {
		for k := range engines {
			switch engine := engines[(k+round)%len(engines)]; {
			case slices.Contains(times[engine], 0):
			case engine == "codemode":
				receipt, own, worker := g.run(t.Source)
				times[engine] = append(times[engine], t.ifRight(receipt, own+worker))
				times["worker"] = append(times["worker"], worker)
			default:
				times[engine] = append(times[engine], t.run(engine))
			}
		}
	}
	medians := map[string]time.Duration{}
	for engine, all := range times {
		if !slices.Contains(all, 0) {
			slices.Sort(all)
			medians[engine] = all[len(all)/2]
		}
	}
	return medians
}
