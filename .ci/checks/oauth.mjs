// The authorization server is oidc-provider. It rotates refresh tokens, and ends
// the whole grant if one is used twice. The guarded server is both an MCP server
// and an OpenAPI service, and answers with the token that it was sent.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";
import { User } from "./user.mjs";

/** @param {import("node:http").Server} server */
async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

const [authorization, guarded] = [createServer(), createServer()];
const [issuer, origin] = [await listen(authorization), await listen(guarded)];
const provider = new Provider(issuer, {
  clients: [{ client_id: "robot", client_secret: "robot-secret", grant_types: ["client_credentials"], response_types: [], redirect_uris: [] }],
  scopes: ["openid", "offline_access", "notes"],
  features: {
    registration: { enabled: true },
    clientCredentials: { enabled: true },
    resourceIndicators: { getResourceServerInfo: (_, audience) => ({ scope: "notes", audience }) },
  },
  issueRefreshToken: () => true,
  rotateRefreshToken: true,
});
authorization.on("request", provider.callback());
/** @type {string[]} */
const grants = [];
provider.on("grant.success", (context) => grants.push(context.oidc.params.grant_type));

/** @type {{grantId?: string, aud?: string, destroy(): Promise<void>}} */
let lastToken;
guarded.on("request", async (request, response) => {
  /** @param {object} value */
  const json = (value) => response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(value));
  if (request.url.startsWith("/.well-known/")) return json({ resource: `${origin}/mcp`, authorization_servers: [issuer], scopes_supported: ["notes"] });
  if (request.url === "/openapi.json") return json({ openapi: "3.1.0", paths: { "/me": { get: { operationId: "me" } } } });
  const sent = request.headers.authorization?.slice("Bearer ".length) ?? "none";
  const token = await (request.url === "/me" ? provider.ClientCredentials : provider.AccessToken).find(sent);
  if (!token || (request.url === "/mcp" && token.aud !== `${origin}/mcp`)) return response.writeHead(401, { "www-authenticate": "Bearer" }).end();
  lastToken = token;
  if (request.url === "/me") return json({ sent });
  if (request.method !== "POST") return response.writeHead(405).end();
  const { id, method } = JSON.parse(await text(request));
  if (id === undefined) return response.writeHead(202).end();
  const result = {
    initialize: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "notes", version: "1" } },
    "tools/list": { tools: [{ name: "me", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text: `you sent ${sent}` }] },
  }[method];
  json({ jsonrpc: "2.0", id, ...(result ? { result } : { error: { code: -32601, message: "Method not found" } }) });
});

const user = new User(`[mcp.servers.notes]\nurl = "${origin}/mcp"\n`, { BROWSER: "node browser.mjs" });
const gateway = await user.connect();
const call = async () => JSON.stringify(await gateway.request("tools/call", { name: "notes_me" }));
const masked = /you sent \[secret:/;

assert.match(await call(), /401.*codemode login notes/);
const login = await user.run("login", "notes");
assert.equal(login.status, 0, login.stderr);
assert.match(await call(), masked);
for (const file of readdirSync(join(user.home, "logins"))) assert.equal(statSync(join(user.home, "logins", file)).mode & 0o077, 0);
console.log("ok: a running gateway takes up a login, which is private and masked");

await lastToken.destroy();
const elsewhere = async () => (await user.run("run", "-e", "return (await tools.notes_me({})).output")).stdout;
for (const answer of await Promise.all([elsewhere(), elsewhere(), elsewhere(), ...Array.from({ length: 10 }, call)])) assert.match(answer, masked);
assert.deepEqual(grants, ["authorization_code", "refresh_token"]);
console.log("ok: 13 calls in 4 processes make one refresh");

await Promise.all([provider.AccessToken, provider.RefreshToken].map((kind) => kind.revokeByGrantId(lastToken.grantId)));
assert.match(await call(), /401.*codemode login notes/);
assert.equal((await user.run("login", "notes")).status, 0);
assert.match(await call(), masked);
console.log("ok: a revoked grant asks for a login, which mends it");

assert.match((await user.run("logout", "notes")).stderr, /logged out/);
assert.match(await call(), /401.*codemode login notes/);
assert.match(await gateway.close(), /codemode login notes/);
console.log("ok: a logout holds at once");

grants.length = 0;
const robot = await new User(`[openapi.api]\nspec = "${origin}/openapi.json"
oauth = { client_id = "robot", client_secret = "robot-secret", token_url = "${issuer}/token" }`).connect();
const me = async () => JSON.stringify(await robot.request("tools/call", { name: "api_me" }));
for (const answer of await Promise.all([me(), me(), me()])) assert.match(answer, /"sent":"\[secret:/);
await lastToken.destroy();
assert.match(await me(), /"sent":"\[secret:/);
assert.deepEqual(grants, ["client_credentials", "client_credentials"]);
await robot.close();
console.log("ok: a service gets one token by client credentials, and another when that is revoked");
process.exit();
