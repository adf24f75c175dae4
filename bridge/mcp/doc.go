// Package mcp joins a [bridge.Host] to the Model Context Protocol, on either
// side. [Connect] makes the tools of MCP servers the host's own, and a [Server]
// offers the host to MCP clients. Together they are a gateway.
//
// Only tools pass through, and each call takes the host's one path. Resources,
// prompts, sampling and a server's own questions to the user do not.
package mcp
