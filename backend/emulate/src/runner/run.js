// @ts-check
// Runs a test program for WebAssembly, or with a second argument lists its addresses.
const fs = require("fs");

const [file, lists] = process.argv.slice(2);
const [READ, WRITE, EXIT] = [63, 64, 93];

/** @type {(call: number, descriptor: number, address: number, length: number) => number} */
const system = (call, descriptor, address, length) => {
  const bytes = () => new Uint8Array(memory.buffer, address, length);
  if (call === READ) return fs.readSync(descriptor, bytes());
  if (call === WRITE) return fs.writeSync(descriptor, bytes());
  if (call === EXIT) process.exit(0);
  return 0;
};

const compiled = new WebAssembly.Module(fs.readFileSync(file));
const program = new WebAssembly.Instance(compiled, { dagdbg: { system } }).exports;
const memory = /** @type {WebAssembly.Memory} */ (program.memory);
const table = /** @type {WebAssembly.Table} */ (program.__indirect_function_table);
const start = /** @type {() => void} */ (program["dagdbg.start"]);

// A function's address is its place in the table, which it gets here unless it has one.
const places = new Map(Array.from({ length: table.length }, (_, at) => [table.get(at), at]));
for (const [name, value] of Object.entries(program)) {
  if (typeof value === "function" && !places.has(value)) places.set(value, table.grow(1, value));
  const address = value instanceof WebAssembly.Global ? value.value : places.get(value);
  if (lists && address !== undefined) console.log(`${address} ${name}`);
}

try {
  if (!lists) start();
} catch (error) {
  const { stack, message } = /** @type {Error} */ (error);
  // A call whose callee has another type traps, whether the linker or node finds that out.
  console.error(/signature.mismatch/.test(`${stack}`) ? "mismatch" : `trap: ${message}`);
  process.exit(1);
}
