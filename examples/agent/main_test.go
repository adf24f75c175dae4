package main

func Example() {
	main()
	// Output:
	// user: Refund the orders that were lost.
	// offered: [code tool_search]
	// tool_search: {"tools":[{"name":"refund_order","description":"Pays an orde
	// offered: [code tool_search list_orders refund_order]
	// approve? refund_order {"id":2}: always
	// code: {"ok":true,"value":85,"toolCalls":[{"name":"list_orders","st
	// offered: [code tool_search list_orders refund_order]
	// model: I refunded 85 euros.
	// user: Thanks.
	// offered: [code tool_search]
	// model: You are welcome.
	// history: tool_search     completed
	// history: code            completed
	// history:   list_orders   completed
	// history:   refund_order  completed
	// history:   refund_order  completed
}
