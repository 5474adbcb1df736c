#!/usr/bin/env node
// The start of bin/whittle.js. Emscripten's file system knows neither drives nor backslashes.
if (process.platform === "win32") {
  console.error("whittle: error: this package's command does not run on Windows; use whittle.exe");
  process.exit(1);
}
