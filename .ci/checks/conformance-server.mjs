// Runs every server scenario against a gateway. Only those of sampling and logs may fail.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { User } from "./user.mjs";

const user = new User('[mcp.servers.test]\ncommand = "everything"\n[mcp.servers.json]\ncommand = "everything"\n');
await user.showAllTools();
const gateway = user.start("serve", "--http", "0", "--no-auth");
const [listening] = await once(createInterface({ input: gateway.stderr }), "line");
const suite = spawn("node_modules/.bin/conformance", ["server", "--suite", "all", "--url", listening.match(/http:\S+/)[0]]);
const summary = (await text(suite.stdout)).split("=== SUMMARY ===")[1];
gateway.kill();
console.log(summary);
assert.deepEqual(summary.match(/(?<=✗ )[\w-]+/g), ["tools-call-with-logging", "tools-call-sampling"]);
