// Optimizes off the page's thread, so that a large shader does not freeze it.

import { load } from "./whittle/index.js";

const whittle = await load();

onmessage = async ({ data: { row, file, flags } }) => {
  try {
    const { bytes, warnings } = whittle.optimize(await file.arrayBuffer(), flags);
    postMessage({ row, bytes, warnings });
  } catch (error) {
    postMessage({ row, error: error.message });
  }
};
postMessage("ready");
