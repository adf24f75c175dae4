// Runs programs as codemode would, but in Node: a request on each line of
// standard input, and its answer on a line of standard output.
import { stripTypeScriptTypes } from "node:module";
import { createInterface } from "node:readline";
import { isDeepStrictEqual } from "node:util";

/**
 * @typedef {null | boolean | number | string | Json[] | { [key: string]: Json }} Json
 * @typedef {{ input: Json, output: string, data: Json, error: string | null, delay_ms: number }} Call
 * @typedef {{ name: string, calls: Call[] | null }} Tool
 * @typedef {{ source: string, tools: Tool[] | null, plain: boolean }} Request
 * @typedef {{ value?: Json, logs?: string[], error?: string[] }} Answer
 */

const AsyncFunction = (async () => {}).constructor;
const patienceMS = 10_000;

/** @param {string} body @returns {(tools: object, console: object) => Promise<unknown>} */
const compile = (body) => AsyncFunction("tools", "console", `"use strict"; {${body}\n}`);

/** @param {string} body */
function compiles(body) {
  try {
    return Boolean(compile(body));
  } catch {
    return false;
  }
}

/** @param {string} source */
function withoutTypes(source) {
  const wrapped = stripTypeScriptTypes(`async function program() {${source}\n}`, { mode: "transform" });
  return wrapped.slice(wrapped.indexOf("{") + 1, wrapped.lastIndexOf("}"));
}

/**
 * Returns the longest expression that ends the body after whole statements.
 * @param {string} body
 */
function withResult(body) {
  for (const { index } of body.matchAll(/^|(?<=[;}]\s*\n)/g)) {
    const before = body.slice(0, index);
    const last = body.slice(index).replace(/[;\s]+$/, "");
    const isDeclaration = /^\s*(\{|(async\s+)?function\b|class\b)/.test(last);
    if (!isDeclaration && compiles(`(${last}\n)`) && compiles(before)) return `${before}; return (${last}\n)`;
  }
  return body;
}

/** @param {unknown} value @returns {Json} */
function copy(value) {
  const text = JSON.stringify(value, (_, v) => {
    if (typeof v === "string") return v.toWellFormed();
    return v instanceof Error ? { name: v.name, message: v.message, kind: Reflect.get(v, "kind"), ...v } : v;
  });
  return JSON.parse(text ?? "null");
}

/** @param {unknown} value */
function show(value) {
  if (value instanceof Error) return `${value.name}: ${value.message}`;
  return typeof value === "object" && value !== null ? JSON.stringify(copy(value)) : String(value);
}

/** @param {string[]} logs */
function recordingConsole(logs) {
  /** @param {string} prefix @returns {(...values: unknown[]) => void} */
  const logger = (prefix) => (...values) => void logs.push((prefix + values.map(show).join(" ")).toWellFormed());
  return { log: logger(""), info: logger(""), debug: logger(""), warn: logger("[warn] "), error: logger("[error] ") };
}

/** @param {Tool} tool @returns {(input?: unknown) => Promise<object>} */
function replay({ name, calls }) {
  /** @type {Set<Call>} */
  const used = new Set();
  return (input = {}) => {
    const matching = (calls ?? []).filter((call) => call.input === null || isDeepStrictEqual(call.input, copy(input)));
    const call = matching.find((call) => !used.has(call)) ?? matching.at(-1);
    if (call) used.add(call);
    return new Promise((resolve, reject) => setTimeout(() => {
      if (call && call.error === null) {
        resolve({ output: call.output, title: name, truncated: false, ...(call.data !== null && { data: copy(call.data) }) });
      } else {
        const error = new Error(call?.error ?? `${name} has no recorded call with the input ${show(input)}`);
        reject(Object.defineProperty(error, "kind", { value: "ToolFailure" }));
      }
    }, call?.delay_ms));
  };
}

/** @param {Request} request @returns {Promise<Answer>} */
async function run({ source, tools, plain }) {
  let program;
  try {
    program = compile(plain ? source : withResult(withoutTypes(source)));
  } catch {
    return { error: ["ParseError"] };
  }
  /** @type {string[]} */
  const logs = [];
  const toolbox = Object.fromEntries((tools ?? []).map((tool) => [tool.name, replay(tool)]));
  const stuck = Promise.withResolvers();
  const timer = setTimeout(stuck.reject, patienceMS);
  try {
    return { value: copy(await Promise.race([program(toolbox, recordingConsole(logs)), stuck.promise])), logs };
  } catch {
    return { error: ["ExecutionFailure", "ToolFailure"], logs };
  } finally {
    clearTimeout(timer);
  }
}

process.on("unhandledRejection", () => {});
for await (const line of createInterface({ input: process.stdin })) {
  process.stdout.write(JSON.stringify(await run(JSON.parse(line))) + "\n");
}
