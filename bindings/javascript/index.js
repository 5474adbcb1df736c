// The C interface of whittle.h, for JavaScript. index.d.ts describes it.

import createNative from "./native.js";

const WORD_BYTES = 4;
// A whittle_result is these words: the module, its length, the error and the owner.
const RESULT_WORDS = 4;

export class WhittleError extends Error {
  name = "WhittleError";
}

/** The arguments and the result of one call, in the library's memory. */
class Call {
  #native;
  #blocks = [];

  constructor(native) {
    this.#native = native;
  }

  bytes(bytes) {
    // A pointer is signed on its way out of WebAssembly.
    const pointer = this.#native._malloc(bytes.length + 1) >>> 0;
    if (pointer === 0) throw new WhittleError("out of memory");
    this.#blocks.push(pointer);
    this.#native.HEAPU8.set(bytes, pointer);
    return pointer;
  }

  words(words) {
    return this.bytes(new Uint8Array(Uint32Array.from(words).buffer));
  }

  /** The pointer to its words, and their count. */
  module(input) {
    const bytes = bytesOf(input);
    if (bytes.length % WORD_BYTES !== 0) {
      throw new WhittleError(
        `this is no SPIR-V module: its size, ${bytes.length} bytes, is no multiple of 4`,
      );
    }
    return [this.bytes(bytes), bytes.length / WORD_BYTES];
  }

  texts(texts) {
    if (!Array.isArray(texts)) throw new TypeError("the flags must be an array of strings");
    const pointers = texts.map((text) => {
      if (text.includes("\0")) {
        throw new WhittleError(`${JSON.stringify(text)} holds a null character`);
      }
      return this.bytes(new TextEncoder().encode(`${text}\0`));
    });
    return this.words(pointers);
  }

  /** C returns a struct through a pointer that comes before the other arguments. */
  invoke(nativeFunction, ...nativeArguments) {
    const native = this.#native;
    const result = this.words(Array(RESULT_WORDS).fill(0));
    nativeFunction(result, ...nativeArguments);
    try {
      const [start, wordCount, error] = native.HEAPU32.subarray(result / WORD_BYTES);
      if (error !== 0) throw new WhittleError(native.UTF8ToString(error));
      const lines = native.UTF8ToString(native._whittle_result_warnings(result) >>> 0);
      const bytes = native.HEAPU8.slice(start, start + wordCount * WORD_BYTES);
      const warnings = lines === "" ? [] : lines.split("\n");
      return { bytes, words: new Uint32Array(bytes.buffer), warnings };
    } finally {
      native._whittle_result_free(result);
    }
  }

  free() {
    for (const block of this.#blocks) this.#native._free(block);
  }
}

function bytesOf(input) {
  if (ArrayBuffer.isView(input)) {
    return new Uint8Array(input.buffer, input.byteOffset, input.byteLength);
  }
  if (input?.byteLength === undefined) {
    throw new TypeError("a module must be an ArrayBuffer or a view of one");
  }
  return new Uint8Array(input);
}

function spelling(value) {
  // String() would round 2 ** 60 to the fewest digits that tell it from other doubles.
  if (Number.isInteger(value) && value !== 0) return BigInt(value).toString();
  return Object.is(value, -0) ? "-0.0" : String(value);
}

export async function load({ wasmUrl } = {}) {
  const native = await createNative(wasmUrl ? { locateFile: () => String(wasmUrl) } : {});

  function withCall(work) {
    const call = new Call(native);
    try {
      return work(call);
    } finally {
      call.free();
    }
  }

  function specialize(input, constants, flags = []) {
    const entries = constants instanceof Map ? [...constants] : Object.entries(constants);
    // A list of names and values in turn is laid out as a list of whittle_constant.
    const pairs = entries.flat().map(spelling);
    return withCall((call) =>
      call.invoke(
        native._whittle_specialize,
        ...call.module(input),
        call.texts(pairs),
        entries.length,
        call.texts(flags),
        flags.length,
      ),
    );
  }

  function validate(input, flags = []) {
    const { warnings } = withCall((call) =>
      call.invoke(native._whittle_validate, ...call.module(input), call.texts(flags), flags.length),
    );
    return { warnings };
  }

  return {
    version: native.UTF8ToString(native._whittle_version()),
    optimize: (input, flags) => specialize(input, {}, flags),
    specialize,
    validate,
  };
}
