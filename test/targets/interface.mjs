// test_web.py runs this in a project that has installed the package.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { load, WhittleError } from "whittle";

const whittle = await load();
const read = (name) => new Uint8Array(readFileSync(`${process.env.WHITTLE_TEST_MODULES}/${name}`));
const input = read("input.spv");

test("results are the program's", () => {
  assert.deepEqual(whittle.optimize(input).bytes, read("default.spv"));
  assert.deepEqual(whittle.optimize(input, ["-Os", "--strip-debug"]).bytes, read("small.spv"));
  const { words } = whittle.specialize(input, { COUNT: 3, 4: 0.25, FLIP: true });
  assert.deepEqual(words, new Uint32Array(read("specialized.spv").buffer));
});

test("a large number keeps its digits", () => {
  assert.throws(() => whittle.specialize(input, { COUNT: 2 ** 60 }), /1152921504606846976/);
});

test("any buffer or view is an input", () => {
  const unaligned = new Uint8Array([0, ...input]).subarray(1);
  for (const each of [input.buffer, new Uint32Array(input.buffer), Buffer.from(input), unaligned]) {
    assert.deepEqual(whittle.optimize(each).bytes, read("default.spv"));
  }
});

test("faults throw, name their cause, and spoil no later call", () => {
  for (const [call, cause] of [
    [() => whittle.optimize(new Uint8Array()), /empty/],
    [() => whittle.optimize(input.subarray(1)), /multiple of 4/],
    [() => whittle.optimize(input, ["--strip-debg"]), /--strip-debug/],
    [() => whittle.optimize(input, ["-O\0"]), /null character/],
    [() => whittle.specialize(input, { "É": 1 }), /É/],
    [() => whittle.validate(input.subarray(0, 200)), /word/],
  ]) {
    assert.throws(call, (error) => error instanceof WhittleError && cause.test(error.message));
  }
  assert.throws(() => whittle.optimize("in.spv"), TypeError);
  assert.throws(() => whittle.optimize(input, "-O"), TypeError);
  assert.deepEqual(whittle.validate(input, ["--target-env=vulkan1.3"]), { warnings: [] });
});

test("warnings come with the result", () => {
  const { bytes, warnings } = whittle.optimize(read("newer.spv"));
  assert.deepEqual([bytes, warnings.length], [read("newer.spv"), 1]);
});

test("a result outlasts the growth of the memory", () => {
  const { bytes } = whittle.optimize(input);
  assert.throws(() => whittle.optimize(new Uint8Array(100 << 20)), WhittleError);
  assert.deepEqual(bytes, read("default.spv"));
});
