// What goja and QuickJS need to run a case. The host gives them the functions
// answer and report.
var tools = {};
var logs = [];
var console = { log: logger(""), info: logger(""), debug: logger(""), warn: logger("[warn] "), error: logger("[error] ") };

function logger(prefix) {
  return (...values) => void logs.push(prefix + values.map(show).join(" "));
}

function show(value) {
  if (typeof value !== "object" || value === null) return String(value);
  return value instanceof Error ? `${value.name}: ${value.message}` : JSON.stringify(value);
}

// The first character of an answer says what the rest is.
function define(name) {
  tools[name] = async (input = {}) => {
    const text = answer(name, JSON.stringify(input));
    if (text[0] === "!") throw Object.defineProperty(new Error(text.slice(1)), "kind", { value: "ToolFailure" });
    return text[0] === "{" ? JSON.parse(text) : { output: text.slice(1), title: name, truncated: false };
  };
}

function finish(promise) {
  promise.then((value) => report(JSON.stringify({ ok: true, value, logs })));
}
