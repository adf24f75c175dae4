// Runs every server scenario against a gateway. Only those of sampling and logs may fail.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { User } from "./user.mjs";

writeFileSync("left-out.yml", "server: [tools-call-sampling, tools-call-with-logging]\n");
const user = new User('[mcp.servers.test]\ncommand = "everything"\n[mcp.servers.json]\ncommand = "everything"\n');
await user.showAllTools();
const gateway = user.start("serve", "--http", "0", "--no-auth");
const [listening] = await once(createInterface({ input: gateway.stderr }), "line");
const args = ["server", "--suite", "all", "--expected-failures", "left-out.yml", "--url", listening.match(/http:\S+/)[0]];
[process.exitCode] = await once(spawn("node_modules/.bin/conformance", args, { stdio: "inherit" }), "close");
gateway.kill();
