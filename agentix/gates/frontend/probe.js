// Runs in a page: names its controls, and tries a submit with one field empty.
(() => {
  const shown = (e) => e.checkVisibility({ visibilityProperty: true });
  const name = (e) => e.getAttribute("name") || e.labels?.[0]?.firstChild?.textContent.trim() ||
    e.ariaLabel || e.id || e.placeholder || e.localName; // A framework may make up an id.
  const all = () => [...document.querySelectorAll(
    "input:not([type=hidden],[type=submit],[type=button],[type=reset],[type=image]), select," +
    "textarea, [role=combobox], [role=checkbox], [role=switch], [role=textbox]",
  )].filter((e) => shown(e) && !e.matches(":disabled") && !e.closest("[inert],[aria-hidden=true]"));
  const required = (e) => Boolean(e.required) || e.ariaRequired === "true";
  const submit = (e) => [...(e.form?.elements ?? [])].find((each) => each.type === "submit");
  const promises = (e) => [
    required(e) && "`required`",
    e.pattern && "`pattern`",
    e.localName === "input" && e.type !== "text" && `its type \`${e.type}\``,
    submit(e)?.tabIndex >= 0 && "a submit button that the keyboard reaches",
    ...[...(e.options ?? [])].slice(0, 300).map((o) => o.value ? `the option ${o.value}` : "its empty option"),
  ].filter(Boolean);
  const samples = { email: "a@example.com", url: "https://example.com", number: "1",
    date: "2030-01-01", time: "12:00", tel: "5550100" };
  const set = (e, full) => {
    if (["checkbox", "radio"].includes(e.type)) return e.checked !== full && e.click();
    if (!e.form || e.type === "file") return;
    const value = !full ? "" : e.options ? [...e.options].at(-1)?.value
      : e.value || e.min || samples[e.type] || "Sample-text-1";
    // React only notices a value that is set through the prototype.
    Object.getOwnPropertyDescriptor(Object.getPrototypeOf(e), "value").set.call(e, value);
    for (const type of ["input", "change"]) e.dispatchEvent(new Event(type, { bubbles: true }));
  };
  return {
    all,
    controls: () => all().map((e) => ({
      name: name(e),
      promises: promises(e),
      labelled: Boolean(e.labels?.length || e.ariaLabel || e.title || e.closest("label") ||
        e.getAttribute("aria-labelledby")),
      focusable: e.tabIndex >= 0 || Boolean(e.querySelector("input, [tabindex='0']")),
      chooses: e.options ? e.options.length > 1 : e.role === "combobox" && e.localName !== "input",
    })),
    state: (e) => [e.value, e.textContent, e.ariaExpanded].join(),
    // True where the browser itself stopped the submit, or there is none to try.
    async submitWithout(index) {
      const empty = all()[index], form = empty?.form;
      const button = form && required(empty) &&
        (submit(empty) ?? [...form.elements].findLast((e) => e.type === "button"));
      if (!button) return true;
      for (const e of all()) {
        if (e.form === form && (e.type !== "radio" || e.name !== empty.name)) set(e, e !== empty);
      }
      await new Promise(requestAnimationFrame);
      let stopped = false;
      empty.addEventListener("invalid", () => (stopped = true), { once: true });
      button.click();
      return stopped && !form.noValidate;
    },
  };
})()
