// Is the client of one scenario: it calls a tool of the server, and logs in
// whenever the command says to, as its user would.
import { User } from "./user.mjs";

const maxLogins = 3;
const given = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
const user = new User(`
[mcp.servers.s]
url = "${process.argv.at(-1)}"
[mcp.servers.s.oauth]
client_id = "${given.client_id ?? ""}"
client_secret = "${given.client_secret ?? ""}"
client_metadata_url = "https://conformance-test.local/client-metadata.json"
`, { BROWSER: "node -e fetch(process.argv[1])" });

for (let logins = 0; ; logins++) {
  const { stdout, stderr } = await user.run("run", "-e", "return (await tools.s_test_tool({})).output");
  console.log(stdout + stderr);
  if (!stderr.includes("codemode login s") || logins === maxLogins) break;
  const login = await user.run("login", "s");
  console.log(login.stderr);
  if (login.status !== 0) process.exit(1);
}
