// Package mcp joins a [bridge.Host] to the Model Context Protocol, on either
// side. [Connect] makes the tools of MCP servers the host's own, and a [Server]
// offers the host to MCP clients. Together they are a gateway.
//
// Each call of a tool, and each read of a resource, takes the host's one path.
// Prompts, completion, progress and a server's own questions are passed on with
// their secrets masked. Sampling, roots and logs are not passed on.
package mcp
