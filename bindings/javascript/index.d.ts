/** A module: a buffer, or any view of one, such as a Uint8Array or a Uint32Array. */
export type Input = ArrayBufferLike | ArrayBufferView;

/** Values for specialization constants, by name or by SpecId. */
export type Constants = Readonly<Record<string | number, boolean | number | bigint | string>>;

export interface Verdict {
  /** What the user should know of the run; usually empty. */
  warnings: string[];
}

/** `bytes` and `words` are two views of one buffer, which is the caller's. */
export interface Output extends Verdict {
  bytes: Uint8Array;
  words: Uint32Array;
}

/** A module, a flag or a constant is wrong. The message names the place and the cause. */
export class WhittleError extends Error {}

export interface Whittle {
  /** Such as "0.1.0". */
  readonly version: string;
  /** Validates the module and runs flags of the command line on it. With no pass, -O runs. */
  optimize(input: Input, flags?: readonly string[]): Output;
  /** Freezes the given constants, leaves the others open, and goes on as `optimize`. */
  specialize(input: Input, constants: Constants, flags?: readonly string[]): Output;
  /** Throws unless the module is valid. It takes the options of `whittle validate`. */
  validate(input: Input, flags?: readonly string[]): Verdict;
}

export interface LoadOptions {
  /** Where native.wasm is, if a bundler has moved it away from this module. */
  wasmUrl?: string | URL;
}

/** Compiles the WebAssembly. Call it once, and keep the result. */
export function load(options?: LoadOptions): Promise<Whittle>;
