// Package starhost is the engine: source, tools and limits in, receipt out.
package starhost

import "context"

// Run runs one program and returns its receipt.
func Run(_ context.Context, _ string, _ Options) Receipt {
	return Receipt{Error: &Error{Kind: InternalError, Message: "The engine is not linked"}}
}
