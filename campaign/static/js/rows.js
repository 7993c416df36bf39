// A button with data-add-row adds an empty row to the formset that it names.
document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-add-row]");
  if (!button) return;
  const table = button.closest("fieldset");
  const total = button.form.elements[`${button.dataset.addRow}-TOTAL_FORMS`];
  const body = table.querySelector("tbody");
  body.insertAdjacentHTML("beforeend", table.querySelector("template").innerHTML.replaceAll("__prefix__", total.value++));
  body.lastElementChild.querySelector("input, textarea").focus();
});
