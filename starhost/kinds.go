package starhost

// A Kind classifies an [Error] or a [Warning].
type Kind string

// The kinds of error.
const (
	ParseError             Kind = "ParseError"             // the source is not a legal program
	UnsupportedSyntax      Kind = "UnsupportedSyntax"      // it is legal, but outside the dialect
	UnknownGlobal          Kind = "UnknownGlobal"          // a name that nothing declares
	UnsafeRegExp           Kind = "UnsafeRegExp"           // a pattern that the confined dialect refuses
	ValueLimitExceeded     Kind = "ValueLimitExceeded"     // a source, input, result or copy is too large
	InvalidDataValue       Kind = "InvalidDataValue"       // a value that JSON cannot carry
	UnknownTool            Kind = "UnknownTool"            // there is no tool of that name
	InvalidToolInput       Kind = "InvalidToolInput"       // the input fails the tool's schema
	ToolFailure            Kind = "ToolFailure"            // the tool ran and failed
	ToolCallLimitExceeded  Kind = "ToolCallLimitExceeded"  // the budget of calls is spent; also a warning
	PermissionDenied       Kind = "PermissionDenied"       // the host's policy refused the call
	DoomLoop               Kind = "DoomLoop"               // the same call three times in a row
	DirectCallRequired     Kind = "DirectCallRequired"     // the tool cannot be called from a program
	UserRejected           Kind = "UserRejected"           // the user said no
	ExecutionFailure       Kind = "ExecutionFailure"       // any other uncaught throw
	TimeoutExceeded        Kind = "TimeoutExceeded"        // the deadline passed
	OperationLimitExceeded Kind = "OperationLimitExceeded" // the operations are spent
	MemoryLimitExceeded    Kind = "MemoryLimitExceeded"    // the memory is spent
	Cancelled              Kind = "Cancelled"              // the host stopped the program
	Paused                 Kind = "Paused"                 // it waits for approvals, and can be resumed by its ID
	StillRunning           Kind = "StillRunning"           // it has not ended yet; this is its receipt so far
	ReplayMismatch         Kind = "ReplayMismatch"         // it did not do again what its log says
	InternalError          Kind = "InternalError"          // a bug in codemode, or options that are not valid
)

// The kinds of warning.
const (
	Interrupted         Kind = "Interrupted"         // the program ended before some of its calls
	UnhandledRejection  Kind = "UnhandledRejection"  // nothing handled a rejected promise
	CaughtRefusal       Kind = "CaughtRefusal"       // it caught an error that Node would not have thrown
	ToolResultTruncated Kind = "ToolResultTruncated" // a tool cut its own result
	NoResult            Kind = "NoResult"            // it returned, logged and selected nothing
	LossyValue          Kind = "LossyValue"          // a number or a date became null
	Truncated           Kind = "Truncated"           // the receipt was cut
	ToolsUnavailable    Kind = "ToolsUnavailable"    // a search could not see a server that is down or starting
	Instructions        Kind = "Instructions"        // what a server says of the tools that a search found
)
