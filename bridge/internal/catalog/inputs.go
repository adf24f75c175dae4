package catalog

import "github.com/codemode/codemode/bridge/internal/jsontext"

// OnRepeatField is in the input schema of each tool that runs a program that may write.
const OnRepeatField = `"on_repeat":{"type":"string","enum":["skip","run"],"description":"For a write that a failed program has made already: use its result, or make it again"}`

const programInput = "The program, in JavaScript or TypeScript"

// ExecuteSchema is the input of execute.
const ExecuteSchema = `{"type":"object","properties":{"code":{"type":"string","description":"` + programInput + `"}},"required":["code"]}`

// JobSchema is what an input of code is checked against. It also has what only code_write and a job are known to take.
const JobSchema = `{"type":"object","properties":{"code":{"type":"string"},` + OnRepeatField + `,"preview":{"type":"boolean"},"args":{"type":"object"}},"required":["code"]}`

// CodeSchema is the input of code as a model is shown it, with more text after the description of the program.
func CodeSchema(more string) string {
	return `{"type":"object","properties":{"code":{"type":"string","description":` + jsontext.Quote(programInput+more) + `},` + OnRepeatField + `},"required":["code"]}`
}
