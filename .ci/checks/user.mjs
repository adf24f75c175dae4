// A user of the command, with a configuration and a state of their own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

export class User {
  home = resolve(mkdtempSync("user-"));

  /** @param {string} config the configuration, as TOML @param {Record<string, string>} [env] */
  constructor(config, env = {}) {
    writeFileSync(join(this.home, "config.toml"), `[permissions]\nmode = "full"\n${config}`);
    this.env = { ...process.env, ...env };
  }

  /** @param {...string} args */
  start(...args) {
    return spawn("codemode", ["--config", join(this.home, "config.toml"), "--state", this.home, ...args], { env: this.env });
  }

  /** @param {...string} args @returns {Promise<{status: number, stdout: string, stderr: string}>} */
  async run(...args) {
    const child = this.start(...args);
    const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
    return { status, stdout, stderr };
  }

  /** Has a gateway list every tool. */
  showAllTools() {
    return this.run("settings", '{"type":"settings.set","patch":{"experimental":{"tool_discovery":false,"code_mode":false}}}');
  }

  /** Starts a gateway on stdio, and is its client. */
  async connect() {
    const child = this.start("serve");
    /** @type {((answer: {result?: any, error?: {message: string}}) => void)[]} */
    const waiting = [];
    createInterface({ input: child.stdout }).on("line", (line) => {
      const message = JSON.parse(line);
      waiting[message.id]?.(message);
    });
    /** @param {string} method @param {object} [params] @returns {Promise<{result?: any, error?: {message: string}}>} */
    const request = (method, params = {}) => new Promise((answer) => {
      child.stdin.write(JSON.stringify({ jsonrpc: "2.0", id: waiting.push(answer) - 1, method, params }) + "\n");
    });
    const said = text(child.stderr);
    await request("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "check", version: "1" } });
    return { request, close: () => (child.stdin.end(), said) };
  }
}
