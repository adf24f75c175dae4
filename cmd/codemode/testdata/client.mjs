// An MCP client made of the official TypeScript packages. It connects as its one
// argument says, makes the calls, accepts each question, and prints what it saw.
const { modern, stdio, url, token, calls } = JSON.parse(process.argv[2]);
const seen = { questions: [], progress: [], results: [] };
const info = { name: "test", version: "1" };
const capabilities = { elicitation: {} };

function accept({ params }) {
  seen.questions.push(params.message);
  return { action: "accept", content: {} };
}

function transportOf({ StdioClientTransport, StreamableHTTPClientTransport }) {
  if (stdio) return new StdioClientTransport({ ...stdio, env: process.env });
  return new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { Authorization: `Bearer ${token}` } } });
}

async function load(...names) {
  return Object.assign({}, ...(await Promise.all(names.map((name) => import(`@modelcontextprotocol/${name}`)))));
}

const options = { onprogress: ({ message }) => seen.progress.push(message) };
let client, call;
if (modern) {
  const sdk = await load("client", "client/stdio");
  client = new sdk.Client(info, { capabilities, versionNegotiation: { mode: "auto" } });
  client.setRequestHandler("elicitation/create", accept);
  await client.connect(transportOf(sdk));
  seen.protocol = client.getNegotiatedProtocolVersion();
  call = (params) => client.callTool(params, options);
} else {
  const sdk = await load("sdk/client/index.js", "sdk/client/stdio.js", "sdk/client/streamableHttp.js", "sdk/types.js");
  client = new sdk.Client(info, { capabilities });
  client.setRequestHandler(sdk.ElicitRequestSchema, accept);
  await client.connect(transportOf(sdk));
  call = (params) => client.callTool(params, undefined, options);
}
for (const params of calls ?? []) seen.results.push(await call(params));
const { tools } = await client.listTools();
seen.tools = tools.map((tool) => tool.name);
seen.bytes = Buffer.byteLength(JSON.stringify(tools));
await client.close();
console.log(JSON.stringify(seen));
