// Sends files as soon as they are chosen or dropped, folders too, and shows how far the upload is.

const form = document.getElementById("upload");
const [progress, problem] = [form.querySelector(".progress"), form.querySelector(".note")];

function show(share, text) {
  problem.hidden = true;
  progress.hidden = false;
  progress.querySelector("progress").value = share;
  progress.querySelector("span").textContent = text;
}

function fail(text) {
  progress.hidden = true;
  problem.hidden = false;
  problem.textContent = text;
  form.reset();
}

function megabytes(bytes) {
  return `${(bytes / 1e6).toLocaleString(undefined, { maximumFractionDigits: 1 })} MB`;
}

function send(files) {
  const size = files.reduce((sum, [, file]) => sum + file.size, 0);
  if (size > Number(form.dataset.mostBytes)) {
    return fail(`That is ${megabytes(size)}, past the limit of ${megabytes(form.dataset.mostBytes)}. Add it in parts.`);
  }
  const body = new FormData();
  for (const [name, file] of files) body.append("file", file, name);
  const request = new XMLHttpRequest();
  request.open("POST", form.action);
  request.responseType = "document";
  request.upload.onprogress = ({ loaded, total }) =>
    show(loaded / total, loaded < total ? `Sent ${megabytes(loaded)} of ${megabytes(total)}` : "Reading…");
  request.onerror = () => fail("The upload broke off, and nothing was added. Check the connection, and try again.");
  request.onload = () => {
    if (request.status === 200) return location.assign(request.responseURL);
    const reason = request.response?.querySelector("#refusal, main p")?.textContent;
    fail(reason ?? `The server answered ${request.status}, and nothing was added.`);
  };
  show(0, "Sending…");
  request.send(body);
}

async function* filesUnder(entry) {
  if (entry.isFile) {
    yield [entry.fullPath.slice(1), await new Promise((resolve, reject) => entry.file(resolve, reject))];
    return;
  }
  const reader = entry.createReader();
  // A folder's entries come a hundred at a time.
  for (let some; (some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
    for (const child of some) if (!child.name.startsWith(".")) yield* filesUnder(child);
  }
}

async function dropped({ items }) {
  // The items are gone after the first await.
  const found = [...items].filter((item) => item.kind === "file").map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  const files = [];
  for (const [entry, file] of found) {
    if (entry?.isDirectory) for await (const inside of filesUnder(entry)) files.push(inside);
    else files.push([file.name, file]);
  }
  return files;
}

form.addEventListener("change", ({ target }) => {
  if (target.files.length) send([...target.files].map((file) => [file.webkitRelativePath || file.name, file]));
});

// The whole page takes a drop, or a near miss would make the browser open the file.
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    form.classList.toggle("over", type === "dragover");
    if (type === "drop") dropped(event.dataTransfer).then(send, () => fail("That folder cannot be read."));
  });
}

addEventListener("pageshow", () => {
  progress.hidden = true;
  form.reset();
});
