// Asks before typed answers or chosen files are left behind, and brings them back after Back or Reload.
"use strict";

(() => {
  const sent = new Set();  // Forms that have not been touched since they were sent.
  const forms = () => [...document.querySelectorAll("form[method=post]:not(:has([type=password]))")];
  const controls = (form) => [...form.querySelectorAll("input[name]:not([type=hidden]), select[name], textarea[name]")];
  const isTick = (control) => ["checkbox", "radio"].includes(control.type);

  function isChanged(control) {
    if (isTick(control)) return control.checked !== control.defaultChecked;
    if (control.type === "file") return control.files.length > 0;
    if (!control.options) return control.value !== control.defaultValue.replace(/\r\n?/g, "\n");
    return control.selectedIndex > -1
      && control.selectedIndex !== Math.max(0, [...control.options].findIndex((option) => option.defaultSelected));
  }

  // A form that came back unsaved holds what was typed as its default values.
  const cameBack = (form) => form.querySelector(".error-summary, [data-unsaved]")
    && controls(form).some((control) => control.matches("textarea, [type=text]") && control.value);
  const isUnsaved = (form) => !sent.has(form) && (controls(form).some(isChanged) || cameBack(form));

  // A browser would refill a fresh page's fields but not the hidden values that say what the old page showed,
  // and a colleague's newer edit would pass as seen. So those fields have autocomplete="off", and both are kept here.
  function editedFields(form) {
    return [...form.querySelectorAll("[name^=initial-]")].map((shown) => {
      const name = shown.name.slice("initial-".length);
      const parts = controls(form).filter((each) => each.name === name || each.name.startsWith(`${name}-`));
      return { key: `${form.getAttribute("action")} ${parts[0]?.id} ${name}`, shown, parts };
    });
  }
  const partKey = (control) => (isTick(control) ? `${control.name}=${control.value}` : control.name);
  const state = (control) => (isTick(control) ? "checked" : "value");
  const bases = (form) => [...form.querySelectorAll("[name^=basis], [name=seen], [name=fingerprint]")];
  const stated = (controls) => Object.fromEntries(controls.map((each) => [partKey(each), each[state(each)]]));

  function restate(controls, values) {
    for (const each of controls) each[state(each)] = values[partKey(each)] ?? each[state(each)];
  }

  function keep() {
    const fields = {};
    for (const form of forms()) {
      for (const { key, shown, parts } of editedFields(form).filter((field) => field.parts.some(isChanged))) {
        fields[key] = { shown: shown.value, typed: stated(parts), bases: stated(bases(form)) };
      }
    }
    const wereSent = forms().map((form) => sent.has(form));
    if (Object.keys(fields).length || sent.size) sessionStorage.setItem(page, JSON.stringify({ fields, wereSent }));
    else sessionStorage.removeItem(page);
  }

  function refill() {
    const { fields, wereSent } = JSON.parse(sessionStorage.getItem(page)) ?? { fields: {}, wereSent: [] };
    forms().forEach((form, index) => {
      if (wereSent[index]) sent.add(form);
      for (const { key, shown, parts } of editedFields(form)) {
        const before = fields[key];
        if (!before || (sent.has(form) && before.shown !== shown.value)) continue;  // What is saved is newer.
        restate(parts, before.typed);
        if (!parts.some(isChanged)) continue;
        shown.value = before.shown;
        if (!sent.has(form)) restate(bases(form), before.bases);
        parts[0].closest("details")?.setAttribute("open", "");
      }
    });
  }

  // On the window, so as to run after any script that sends the form itself.
  addEventListener("submit", (event) => {
    if (!event.defaultPrevented && !event.submitter?.formTarget) sent.add(event.target);
  });
  addEventListener("input", ({ target }) => {
    if (target.matches(":focus, :hover")) sent.delete(target.form);  // Not the browser's own refilling.
  });
  // Signing out leaves nothing for the next person at this tab.
  addEventListener("submit", ({ target }) => {
    if (!target.matches(".masthead form")) return;
    removeEventListener("pagehide", keep);
    sessionStorage.clear();
  });
  addEventListener("beforeunload", (event) => {
    if (forms().some(isUnsaved)) event.preventDefault();
  });

  // Each entry in the tab's history has a name, which Back and Reload keep. A link to an anchor makes an entry too.
  const page = history.state?.page ?? `unsaved-${Math.random()}`;
  const nameEntry = () => history.replaceState({ ...history.state, page }, "");
  nameEntry();
  addEventListener("hashchange", nameEntry);
  addEventListener("pagehide", keep);
  refill();
})();
