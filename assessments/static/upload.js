// Dropping files and folders, and the upload's progress. The form also works without this file.
"use strict";

const form = document.querySelector("#upload");
const MOST_FOUND = 100000;  // Files in a folder, before its traces are packed.
let isBusy = false;

function say(text, isFault = false) {
  const status = form.querySelector("#upload-status");
  status.textContent = text;
  status.className = isFault ? "error-text" : "";
}

const gigabytes = (bytes) => `${Number((bytes / 1e9).toPrecision(3))} GB`;
const isLitter = (name) => /^(\.|~\$|__MACOSX$)|~$/.test(name);

function refusal(chosen) {
  const { mostFiles, largestFile, largestUpload, packed } = form.dataset;
  const large = chosen.find(({ file, path }) => file.size > largestFile && !path.match(new RegExp(packed, "i")));
  if (!chosen.length) return "Choose at least one file.";
  if (chosen.length > mostFiles) return `Nothing was added: these are over ${mostFiles} files. Add them in parts.`;
  if (large) return `Nothing was added: ${large.path} is over ${gigabytes(largestFile)}. Leave it out.`;
  if (chosen.reduce((sum, { file }) => sum + file.size, 0) > largestUpload) {
    return `Nothing was added: together these are over ${gigabytes(largestUpload)}. Add them in parts, or compress them.`;
  }
  return "";
}

function upload(found) {
  if (isBusy) return say("Wait for this upload to end, then add the rest.", true);
  if (found.length > MOST_FOUND) return say(`Nothing was added: these are over ${MOST_FOUND} files.`, true);
  const chosen = withTracesPacked(found);
  if (refusal(chosen)) return say(refusal(chosen), true);
  const body = new FormData(form);
  body.delete("uploads");
  body.set("paths", JSON.stringify(chosen.map(({ path }) => path)));
  chosen.forEach(({ file }) => body.append("uploads", file));

  const bar = form.querySelector("progress");
  const request = new XMLHttpRequest();  // Unlike fetch, it tells how much has been sent.
  request.open("POST", form.action);
  request.setRequestHeader("Accept", "application/json");
  request.responseType = "json";
  request.upload.onprogress = ({ loaded, total }) => { bar.value = loaded / total; };
  request.upload.onload = () => { bar.removeAttribute("value"); say("Reading…"); };
  request.onloadend = () => {
    isBusy = false;
    bar.hidden = true;
    if (request.response?.location) {
      form.reset();  // Or the chosen files would count as unsaved.
      location.assign(request.response.location);
    } else if (request.response?.error) say(request.response.error, true);
    else say("The upload failed. Load this page again to see what arrived, and add the rest.", true);
  };
  isBusy = true;
  bar.hidden = false;
  bar.value = 0;
  say(`Uploading ${chosen.length} file${chosen.length === 1 ? "" : "s"}…`);
  request.send(body);
}

async function collect(entry, chosen) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    chosen.push({ file, path: entry.fullPath.replace(/^\//, "") });
    return;
  }
  const reader = entry.createReader();
  // A folder comes in batches. One file beyond the limit is enough to refuse it.
  while (chosen.length <= MOST_FOUND) {
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return;
    for (const inner of batch) if (!isLitter(inner.name)) await collect(inner, chosen);
  }
}

async function drop(transfer) {
  // The browser empties the transfer at the first await.
  const items = [...transfer.items].filter((item) => item.kind === "file")
    .map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const chosen = [];
  try {
    for (const { entry, file } of items) {
      if (entry?.isDirectory) await collect(entry, chosen);
      else chosen.push({ file, path: file.name });
    }
  } catch {
    return say("Nothing was added: the browser could not read that folder. Pack it as a zip or tar.", true);
  }
  upload(chosen);
}

function listen() {
  const folder = form.querySelector("#folder");
  const pathed = (files) => [...files].map((file) => ({ file, path: file.webkitRelativePath || file.name }));
  form.querySelectorAll("[data-scripted]").forEach((element) => { element.hidden = false; });
  form.querySelector("#choose-folder").addEventListener("click", () => folder.click());
  folder.addEventListener("change", () => {
    upload(pathed(folder.files).filter(({ path }) => !path.split("/").slice(1).some(isLitter)));
    folder.value = "";
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    upload(pathed(form.elements.uploads.files));
  });
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      form.parentElement.classList.toggle("over", type === "dragover");
      if (type === "drop") {
        form.scrollIntoView({ block: "nearest" });
        drop(event.dataTransfer);
      }
    });
  }
}

if (form) listen();
