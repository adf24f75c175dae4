// The client and both upstreams are traced by OpenTelemetry's SDK for JavaScript,
// and send their spans to the same receiver as the gateway. With the argument
// "upstream" this is the MCP server.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { ROOT_CONTEXT, propagation, trace } from "@opentelemetry/api";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { NodeTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-node";

/** @param {string} endpoint */
function startTracing(endpoint) {
  const provider = new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(new OTLPTraceExporter({ url: `${endpoint}/v1/traces` }))] });
  provider.register();
  return provider;
}

/** @param {string} name @param {object} carrier */
const served = (name, carrier) => trace.getTracer("check").startSpan(name, {}, propagation.extract(ROOT_CONTEXT, carrier)).end();

/** @param {import("node:http").Server} server */
async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `127.0.0.1:${server.address().port}`;
}

/** @param {string} endpoint */
async function upstream(endpoint) {
  const provider = startTracing(endpoint);
  const server = new McpServer({ name: "up", version: "1" });
  server.registerTool("ping", { annotations: { readOnlyHint: true } }, async ({ _meta }) => {
    served("server", _meta);
    await provider.forceFlush();
    return { content: [{ type: "text", text: "private output" }] };
  });
  await server.connect(new StdioServerTransport());
}

/** Runs one program through a gateway. @param {string} endpoint */
async function call(endpoint) {
  const provider = startTracing(endpoint);
  const service = createServer((request, response) => {
    served("service", request.headers);
    response.end();
  });
  const servers = [{ url: `http://${await listen(service)}` }];
  writeFileSync("api.json", JSON.stringify({ openapi: "3.0.0", servers, paths: { "/ping": { get: { operationId: "ping" } } } }));
  writeFileSync("mcp.json", JSON.stringify({ mcpServers: { up: { command: "node", args: ["otlp.mjs", "upstream", endpoint] } } }));
  writeFileSync("config.toml", '[permissions]\nmode = "full"\n');
  const client = new Client({ name: "check", version: "1" });
  await client.connect(new StdioClientTransport({
    command: "codemode",
    args: ["serve", "--config", "config.toml", "--state", "state", "--mcp-config", "mcp.json", "--openapi", "api=api.json"],
    env: { OTEL_EXPORTER_OTLP_ENDPOINT: endpoint },
  }));
  const span = trace.getTracer("check").startSpan("client");
  const _meta = {};
  propagation.inject(trace.setSpan(ROOT_CONTEXT, span), _meta);
  const result = await client.callTool({ name: "code", arguments: { code: "await tools.api_ping(); return (await tools.up_ping()).output" }, _meta });
  assert.match(result.content[0].text, /"value":"private output"/);
  span.end();
  await client.close();
  await provider.shutdown();
  service.close();
}

async function check() {
  const spare = createServer();
  const address = await listen(spare);
  await once(spare.close(), "close");
  const receiver = spawn("receiver", [address], { stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface({ input: receiver.stdout });
  const exported = [];
  lines.on("line", (line) => exported.push(JSON.parse(line)));
  await once(lines, "line");
  await call(`http://${address}`);
  receiver.stdin.end();
  await once(lines, "close");

  const spans = exported.flatMap((e) => e.resourceSpans ?? []).flatMap((r) => r.scopeSpans).flatMap((s) => s.spans);
  const parents = Object.fromEntries(spans.map((span) => [span.name, spans.find((other) => other.spanId === span.parentSpanId)?.name]));
  assert.deepEqual(parents, {
    client: undefined,
    "tools/call code": "client",
    "execute_tool code": "tools/call code",
    "execute_tool api_ping": "execute_tool code",
    "execute_tool up_ping": "execute_tool code",
    service: "execute_tool api_ping",
    server: "execute_tool up_ping",
  });
  assert.equal(new Set(spans.map((span) => span.traceId)).size, 1);
  const metrics = exported.flatMap((e) => e.resourceMetrics ?? []).flatMap((r) => r.scopeMetrics).flatMap((s) => s.metrics).map((m) => m.name);
  for (const name of ["gen_ai.execute_tool.duration", "mcp.server.operation.duration", "mcp.client.operation.duration"]) assert.ok(metrics.includes(name), name);
  assert.doesNotMatch(JSON.stringify(exported), /private|await/);
  console.log(`One trace of ${spans.length} spans, and ${metrics.length} metrics.`);
}

await (process.argv[2] === "upstream" ? upstream(process.argv[3]) : check());
