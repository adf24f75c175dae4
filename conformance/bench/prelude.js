// What a peer needs to run a case. Its host gives it three functions: call(name, input)
// finds an answer, part(name) returns one of its texts or "", and report(receipt) ends.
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

/** @param {string} name */
function define(name) {
  tools[name] = async (input = {}) => {
    call(name, JSON.stringify(input));
    const error = part("error"), data = part("data"), attachments = part("attachments");
    if (error) throw Object.defineProperty(new Error(error), "kind", { value: "ToolFailure" });
    const result = { output: part("output"), title: name, truncated: false };
    if (data) result.data = JSON.parse(data);
    if (attachments) result.attachments = JSON.parse(attachments);
    return result;
  };
}

/** @param {Promise<unknown>} promise */
function finish(promise) {
  promise.then((value) => report(JSON.stringify({ ok: true, value, logs })), () => report("failed"));
}
