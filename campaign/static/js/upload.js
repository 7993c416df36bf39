// The run form: a file dropped anywhere on the page, the upload's progress, and a lost connection.
const form = document.querySelector("form.upload");
if (form) {
  const { file, name } = form.elements;
  const verdict = document.getElementById("verdict");
  const meter = form.querySelector(".job");
  let suggested = "";

  const suggestName = () => {
    if (!file.files.length || name.value !== suggested) return;
    suggested = file.files[0].name.replace(/(\.(gz|bz2|xz|zip|tar|txt|run|trec|tsv|csv|xml|jsonl?|xlsx))+$/i, "").slice(0, 100);
    name.value = suggested;
  };
  const complain = (text) => {
    verdict.replaceChildren(Object.assign(document.createElement("p"), { className: "notice error", role: "alert", textContent: text }));
  };

  file.addEventListener("change", suggestName);
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    form.classList.add("dropping");
  });
  document.addEventListener("dragleave", () => form.classList.remove("dropping"));
  document.addEventListener("drop", (event) => {
    form.classList.remove("dropping");
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    file.files = event.dataTransfer.files;
    suggestName();
    name.focus();
  });

  form.addEventListener("htmx:beforeSend", ({ detail: { xhr } }) => {
    const show = (share) => {
      meter.firstElementChild.value = share;
      meter.lastElementChild.textContent = `${Math.floor(share * 100)}%`;
    };
    verdict.replaceChildren();
    show(0);
    meter.hidden = false;
    xhr.upload.addEventListener("progress", ({ loaded, total }) => show(loaded / total));
  });
  form.addEventListener("htmx:beforeOnLoad", (event) => {
    // The answer is another page, such as the one for signing in.
    if (new URL(event.detail.xhr.responseURL).pathname === location.pathname) return;
    event.preventDefault();
    location.assign(event.detail.xhr.responseURL);
  });
  form.addEventListener("htmx:afterRequest", ({ detail }) => {
    meter.hidden = true;
    if (!detail.successful) complain(detail.xhr.status === 413 ? form.dataset.tooLarge : form.dataset.lost);
    verdict.scrollIntoView({ block: "nearest" });
  });

  // The details stay, as the next run's are often much the same. A corrected file must be chosen again.
  verdict.addEventListener("htmx:afterSettle", () => {
    const state = verdict.firstElementChild?.dataset.state;
    if (state === "accepted" || state === "rejected") file.value = "";
    if (state !== "accepted") return;
    if (location.search.includes("replaces=")) form.replaceChildren(form.querySelector(".notice a"));
    name.value = suggested = "";
  });
}
