// Lists the members of each built-in, in Node and in codemode alike.
const classes = {
  AggregateError, Array, BigInt, Boolean, Date, Error, EvalError, Iterator, Map, Number, Object, Promise, RangeError,
  ReferenceError, RegExp, Set, String, Symbol, SyntaxError, TextDecoder, TextEncoder, TypeError, Uint8Array, URIError,
  URL, URLSearchParams, WeakMap, WeakSet, ArrayBuffer, DataView, Float64Array, Blob, Response, ReadableStream, WritableStream,
  TransformStream, CompressionStream, DecompressionStream, AbortController, AbortSignal,
};
for (const name of ["Collator", "DateTimeFormat", "DisplayNames", "DurationFormat", "ListFormat", "Locale", "NumberFormat", "PluralRules", "RelativeTimeFormat", "Segmenter"]) classes[name] = Intl[name];
const holders = {
  JSON, Math, console, crypto, Reflect, Intl,
  "Function.prototype": Object.getPrototypeOf(() => {}),
  generator: (function* () {})(),
  asyncGenerator: (async function* () {})(),
  arrayIterator: [].values(),
  mapIterator: new Map().values(),
  setIterator: new Set().values(),
  stringIterator: ""[Symbol.iterator](),
  matchIterator: "".matchAll(/a/g),
  iteratorHelper: [].values().take(0),
};
for (const [name, value] of Object.entries(classes)) Object.assign(holders, { [name]: value, [name + ".prototype"]: value.prototype });

// What these hold is listed under their own names.
const shared = [null, Object.prototype, holders["Function.prototype"], Error, Error.prototype, Iterator.prototype];
const wellKnown = Object.getOwnPropertyNames(Symbol).map((name) => Symbol[name]);
const members = new Set();
for (const [name, holder] of Object.entries(holders)) {
  for (let o = holder; o === holder || !shared.includes(o); o = Object.getPrototypeOf(o)) {
    for (const key of Object.getOwnPropertyNames(o)) if (!/^_[a-z]/.test(key)) members.add(`${name}.${key}`);
    for (const key of Object.getOwnPropertySymbols(o)) if (wellKnown.includes(key)) members.add(`${name}[${key.description}]`);
  }
}
return [...members].sort().join("\n") + "\n";
