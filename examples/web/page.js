// Shows a row for each file that was given, and fills it in when the worker answers.

const [chooser, flagsField, table] = ["#files", "#flags", "table"].map((selector) =>
  document.querySelector(selector),
);
const worker = new Worker("worker.js", { type: "module" });
const ready = new Promise((resolve) => {
  worker.onmessage = ({ data }) => (data === "ready" ? resolve() : show(data));
});
ready.then(() => document.querySelector("#status").remove());

const files = [];
// The rows that wait for the worker, by a number that is never used again.
const waiting = new Map();
let rowCount = 0;

function element(tag, text, properties = {}) {
  return Object.assign(document.createElement(tag), { textContent: text }, properties);
}

async function optimize(file) {
  const line = table.tBodies[0].insertRow();
  line.append(element("td", file.name), element("td", file.size.toLocaleString()));
  table.hidden = false;
  const row = rowCount++;
  waiting.set(row, { line, file });
  // A flag's value may hold blanks, within double quotes.
  const words = flagsField.value.match(/(?:"[^"]*"|\S)+/g) ?? [];
  await ready;
  worker.postMessage({ row, file, flags: words.map((word) => word.replaceAll('"', "")) });
}

function show({ row, bytes, warnings, error }) {
  if (!waiting.has(row)) return;
  const { line, file } = waiting.get(row);
  waiting.delete(row);
  if (error !== undefined) {
    const cell = element("td", "", { colSpan: 3, className: "fault" });
    cell.append(element("div", error));
    line.append(cell);
    return;
  }
  const change = (bytes.length / file.size - 1).toLocaleString(undefined, {
    style: "percent",
    signDisplay: "exceptZero",
  });
  const result = element("td", "");
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  const download = file.name.replace(/(\.spv)?$/i, ".opt.spv");
  result.append(element("a", "Download", { href, download }));
  result.append(...warnings.map((warning) => element("div", warning)));
  line.append(element("td", bytes.length.toLocaleString()), element("td", change), result);
}

function add(given) {
  for (const file of given) {
    files.push(file);
    optimize(file);
  }
}

chooser.onchange = () => {
  add([...chooser.files]);
  chooser.value = "";
};
flagsField.onchange = () => {
  for (const link of table.querySelectorAll("a")) URL.revokeObjectURL(link.href);
  waiting.clear();
  table.tBodies[0].replaceChildren();
  files.forEach(optimize);
};
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  add(event.dataTransfer.files);
};
