// Loads a trace into the WebAssembly trace processor that Perfetto's UI runs, and queries it.
//
//     node trace_processor.js UI_DIRECTORY TRACE [SQL...]
//
// Each query must yield one column of text. Prints {"memory": bytes, "answers": [[text, ...], ...]}.
"use strict";
const fs = require("fs");
const path = require("path");

const [directory, trace, ...queries] = process.argv.slice(2);

// Just enough of protocol buffers. Numbers are those of Perfetto's trace_processor.proto.
const METHOD = {append: 1, finalize: 2, query: 3};
const FIELD = {message: 1, sequence: 1, method: 2, appendData: 101, queryArguments: 103, sql: 1,
               appendResult: 201, queryResult: 203, error: 2, batch: 3, stringCells: 5};

function varint(number) {
  const bytes = [];
  for (; number > 127; number = Math.floor(number / 128))
    bytes.push(number % 128 | 128);
  return Buffer.from([...bytes, number]);
}

const numberField = (field, number) => Buffer.concat([varint(8 * field), varint(number)]);
const bytesField = (field, bytes) => Buffer.concat([varint(8 * field + 2), varint(bytes.length), bytes]);

function valuesIn(message, field) {
  const values = [];
  let at = 0;

  function next() {
    let number = 0;
    for (let scale = 1; ; scale *= 128) {
      number += (message[at] & 127) * scale;
      if (message[at++] < 128)
        return number;
    }
  }

  while (at < message.length) {
    const [tag, size] = [next(), next()];
    if (tag === 8 * field + 2)
      values.push(message.subarray(at, at + size));
    at += tag % 8 === 2 ? size : 0;
  }
  return values;
}

const within = (messages, field) => messages.flatMap(message => valuesIn(message, field));

// The engine expects to be a browser's worker.
let memory;
globalThis.self = {location: {href: directory + "/"}};
globalThis.importScripts = () => {};
globalThis.fetch = undefined;
globalThis.XMLHttpRequest = class {
  open(_, url) { this.file = path.join(directory, path.basename(url)); }
  send() { this.response = new Uint8Array(fs.readFileSync(this.file)).buffer; }
};
WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
  construct(Instance, parameters) {
    const instance = new Instance(...parameters);
    memory ??= instance.exports.memory ?? parameters[1].env?.memory;
    return instance;
  },
});
(0, eval)(fs.readFileSync(path.join(directory, "engine_bundle.js"), "utf8"));

let replies = [];
let sequence = 0;
const port = {postMessage: data => replies.push(Buffer.from(data))};

function call(method, resultField, ...fields) {
  replies = [];
  port.onmessage({data: new Uint8Array(bytesField(FIELD.message, Buffer.concat([
    numberField(FIELD.sequence, sequence++), numberField(FIELD.method, method), ...fields])))});
  const results = within(valuesIn(Buffer.concat(replies), FIELD.message), resultField);
  const errors = within(results, FIELD.error).join("");
  if (errors)
    throw new Error(errors);
  return results;
}

function ask(sql) {
  const results = call(METHOD.query, FIELD.queryResult,
                       bytesField(FIELD.queryArguments, bytesField(FIELD.sql, Buffer.from(sql))));
  return Buffer.concat(within(within(results, FIELD.batch), FIELD.stringCells))
    .toString().split("\0").slice(0, -1);
}

setImmediate(() => {
  const file = fs.openSync(trace);
  const piece = Buffer.alloc(16 << 20);

  self.onmessage({data: port});
  for (let size; (size = fs.readSync(file, piece)) > 0;)
    call(METHOD.append, FIELD.appendResult, bytesField(FIELD.appendData, piece.subarray(0, size)));
  call(METHOD.finalize);
  console.log(JSON.stringify({answers: queries.map(ask), memory: memory.buffer.byteLength}));
});
