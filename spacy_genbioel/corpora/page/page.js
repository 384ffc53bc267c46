// Decisions live only in this script's memory, and leave it only as the downloaded file.
// The user's text is only ever set as text, never as markup.
"use strict";

document.documentElement.classList.add("scripted");

document.addEventListener("DOMContentLoaded", () => {
  const QUEUE_REACH = 60; // wordings that the list shows on each side of the current one
  const CONTEXT_CHARS = 70;
  const STATE_NAMES = { unlinked: "not linked", "no-mention": "no mention" };
  const VERDICTS = { accepted: "accept", rejected: "reject", "no-mention": "no mention" };

  const byId = (id) => document.getElementById(id);
  const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  // A group holds the entities of one wording. Its decision is {state, choice}, and a concept is [id, name, url].
  const groups = JSON.parse(byId("wordings").content.textContent);
  const byNumber = [];
  groups.forEach((group, place) => (byNumber[group.number] = Object.assign(group, { place, marks: [] })));
  const groupOf = (mark) => byNumber[mark.dataset.group];
  for (const mark of document.querySelectorAll("mark[data-group]")) {
    groupOf(mark).marks.push(mark);
    mark.setAttribute("role", "button");
  }
  const known = new Map(
    groups.flatMap((group) => group.choices.flatMap((choice) => choice.concepts.map((one) => [one[0], one]))),
  );
  const conceptOf = (id) => known.get(id) ?? [id, "", null];
  const originals = new Map(); // of the marks that a decision has changed
  const history = [];
  let current = groups[0];
  let shown = null; // the mark that is in view
  let isReading = false; // whether the current wording was picked in the text
  let saved = corrections();

  const isSettled = (group) => group.state in VERDICTS; // by the corrections that the page was made with
  const stateOf = (group) => group.decision?.state ?? group.state;
  const stateName = (group) => STATE_NAMES[stateOf(group)] ?? stateOf(group);
  const wordingOf = (group) => group.forms[0][1] || group.forms[0][0];
  const answerOf = (group) => (group.choices[0]?.uses ? group.choices[0] : undefined);
  const idsOf = (choice) => choice.concepts.map(([id]) => id).join("|");
  const nameOf = (choice) => choice.concepts.map(([id, name]) => name || id).join(" + ");

  // The file

  function cell(text) {
    const guarded = /^\s*[-=+@]/.test(text) ? `'${text}` : text; // or a spreadsheet would run it
    return `"${guarded.replaceAll('"', '""')}"`;
  }

  function corrections() {
    const lines = ["mention,long_form,kb_id,kb_name,verdict"];
    for (const { decision, forms } of groups.filter((group) => group.decision)) {
      const concepts = decision.choice?.concepts ?? [];
      const [ids, names] = [0, 1].map((part) => concepts.map((concept) => concept[part]).join("|"));
      for (const form of forms) lines.push([...form, ids, names, VERDICTS[decision.state]].map(cell).join(","));
    }
    return `\ufeff${lines.join("\r\n")}\r\n`;
  }

  function download() {
    saved = corrections();
    const href = URL.createObjectURL(new Blob([saved], { type: "text/csv" }));
    element("a", { href, download: "corrections.csv" }).click();
    drawProgress();
  }

  // The documents

  function code([id, , url]) {
    return url ? element("a", { href: url }, id) : element("code", {}, id);
  }

  function drawMark(mark, decision) {
    const answer = mark.querySelector("small");
    if (!originals.has(mark)) originals.set(mark, [mark.className.split(" ")[0], [...answer.childNodes]]);
    const [state, nodes] = originals.get(mark);
    mark.className = decision?.state ?? state;
    if (decision?.state === "accepted") answer.replaceChildren(nameOf(decision.choice));
    else answer.replaceChildren(...nodes);
    if (decision?.state === "rejected" && idsAt(mark).length) mark.className = state; // it has another answer
  }

  function idsAt(mark) {
    const decision = groupOf(mark)?.decision;
    const own = mark.dataset.ids?.split("|") ?? [];
    if (!decision) return own;
    const chosen = decision.choice?.concepts.map(([id]) => id) ?? [];
    return decision.state === "rejected" ? own.filter((id) => !chosen.includes(id)) : chosen;
  }

  function drawConcepts(article) {
    const lists = [...article.querySelectorAll(".concepts > div")];
    if (!lists.length) return;
    const counts = new Map(lists.map((list) => [list.dataset.assertion, new Map()]));
    for (const mark of article.querySelectorAll("mark")) {
      const own = counts.get(mark.dataset.assertion ?? "");
      for (const id of idsAt(mark)) own.set(id, (own.get(id) ?? 0) + 1);
    }
    for (const list of lists) {
      const items = new DocumentFragment();
      for (const [id, count] of counts.get(list.dataset.assertion)) {
        const concept = conceptOf(id);
        items.append(element("li", {}, `${concept[1]} `, code(concept), count > 1 ? ` \u00d7${count}` : ""));
      }
      list.hidden = !items.firstChild;
      list.querySelector("ul").replaceChildren(items);
    }
  }

  function textBeside(mark, direction) {
    let text = "";
    for (let node = mark[direction]; node && text.length <= CONTEXT_CHARS; node = node[direction]) {
      const own = (node.firstChild ?? node).textContent;
      text = direction === "nextSibling" ? text + own : own + text;
    }
    return text;
  }

  function context(mark) {
    if (!mark.closest(".text")) return [];
    const [left, right] = ["previousSibling", "nextSibling"].map((direction) => textBeside(mark, direction));
    return [
      left.length > CONTEXT_CHARS ? left.slice(-CONTEXT_CHARS).replace(/^\S*/, "\u2026") : left,
      element("b", {}, mark.firstChild.textContent),
      right.length > CONTEXT_CHARS ? right.slice(0, CONTEXT_CHARS).replace(/\S*$/, "\u2026") : right,
    ];
  }

  // The panel

  function choiceItem(choice, place) {
    const isChosen = stateOf(current) === "accepted" && choice === (current.decision?.choice ?? answerOf(current));
    const uses = choice.uses && choice.uses < current.count ? ` (${choice.uses} of ${current.count})` : "";
    const button = element(
      "button",
      { type: "button", disabled: isSettled(current), onclick: () => decide("accepted", choice) },
      element("kbd", {}, String(place + 1)),
      element("span", {}, nameOf(choice) + uses),
      element("b", {}, choice.score?.toFixed(2) ?? ""),
    );
    button.setAttribute("aria-pressed", isChosen);
    return element("li", {}, button, element("span", {}, ...choice.concepts.map(code)));
  }

  function note() {
    if (isSettled(current)) return "Your corrections settle this wording. To change it, edit that file.";
    const answer = answerOf(current);
    if (!answer || answer.uses === current.count) return "";
    return "Its mentions got different answers. A decision holds for them all, so skip it if its meaning varies.";
  }

  function drawCard() {
    const chosen = current.decision?.choice;
    Object.assign(byId("state"), { className: stateOf(current), textContent: stateName(current) });
    byId("count").textContent = plural(current.count, document.body.dataset.unit);
    byId("label").textContent = shown.dataset.label ?? "";
    byId("evidence").scrollTop = 0;
    byId("wording").textContent = wordingOf(current);
    byId("context").replaceChildren(...context(shown));
    byId("note").textContent = note();
    byId("choices").replaceChildren(...current.choices.map(choiceItem));
    byId("other").value = chosen && !current.choices.includes(chosen) ? idsOf(chosen) : "";
    byId("occurrence").hidden = current.marks.length < 2;
    for (const id of ["accept", "reject"]) byId(id).disabled = isSettled(current) || !answerOf(current);
    for (const id of ["no-mention", "other", "use-other"]) byId(id).disabled = isSettled(current);
    byId("undo").disabled = !history.length;
  }

  function queueItem(group) {
    const choice = group.decision ? group.decision.choice : answerOf(group);
    const button = element(
      "button",
      { type: "button", className: stateOf(group), tabIndex: -1, onclick: () => show(group) },
      element("span", {}, wordingOf(group)),
      element("span", {}, choice && stateOf(group) !== "rejected" ? nameOf(choice) : stateName(group)),
      element("span", {}, `\u00d7${group.count}`),
    );
    if (group === current) Object.assign(button, { tabIndex: 0, ariaCurrent: "true" });
    return element("li", {}, button);
  }

  // The list holds only the current wording's neighbours, and grows as it is scrolled.
  const [queue, scroller] = [byId("queue"), byId("queue").parentElement];
  let [first, end] = [0, 0];

  function drawQueue() {
    [first, end] = [Math.max(0, current.place - QUEUE_REACH), current.place + QUEUE_REACH];
    queue.replaceChildren(...groups.slice(first, end).map(queueItem));
    const item = queue.children[current.place - first];
    scroller.scrollTop = item.offsetTop - item.offsetHeight * 2;
  }

  function growQueue() {
    const { scrollTop, scrollHeight, clientHeight } = scroller;
    if (scrollTop + 2 * clientHeight > scrollHeight) {
      queue.append(...groups.slice(end, end + QUEUE_REACH).map(queueItem));
      end += QUEUE_REACH;
    }
    if (scrollTop < clientHeight && first > 0) {
      const [oldFirst, oldHeight] = [first, scroller.scrollHeight];
      first = Math.max(0, first - QUEUE_REACH);
      queue.prepend(...groups.slice(first, oldFirst).map(queueItem));
      scroller.scrollTop = scrollTop + scroller.scrollHeight - oldHeight;
    }
  }

  function drawProgress() {
    const open = groups.filter((group) => !isSettled(group));
    const decided = open.filter((group) => group.decision).length;
    const doubtful = open.filter((group) => stateOf(group) === "doubtful").length;
    const isUnsaved = corrections() !== saved;
    byId("progress").textContent =
      `${decided.toLocaleString("en")} of ${plural(open.length, "wording")} decided, ` +
      `${doubtful.toLocaleString("en")} doubtful left${isUnsaved ? " \u00b7 not downloaded" : ""}`;
    byId("download").disabled = !decided && !isUnsaved;
    byId("download").classList.toggle("unsaved", isUnsaved);
  }

  function show(group, { mark = group.marks[0], scroll = true, said = "" } = {}) {
    for (const one of current.marks) one.classList.remove("current", "shown");
    [current, shown] = [group, mark];
    for (const one of current.marks) one.classList.add("current");
    shown.classList.add("shown");
    const focused = document.activeElement;
    drawCard();
    drawQueue();
    if (!focused.isConnected || focused.disabled || focused === byId("other")) byId("card").focus();
    if (scroll) shown.scrollIntoView({ block: "center" });
    const answer = group.decision?.choice ?? answerOf(group);
    byId("status").textContent = `${said}${wordingOf(group)}: ${stateName(group)}. ${answer ? nameOf(answer) : ""}`;
  }

  // What a reviewer does

  function setDecision(group, decision) {
    group.decision = decision;
    for (const mark of group.marks) drawMark(mark, decision);
    new Set(group.marks.map((mark) => mark.closest("article"))).forEach(drawConcepts);
    drawProgress();
  }

  function decide(state, choice) {
    const group = current;
    history.push([group, group.decision]);
    setDecision(group, { state, choice });
    const isOpen = (other) => !other.decision && !isSettled(other);
    const next = groups.find((other) => other.place > group.place && isOpen(other)) ?? groups.find(isOpen);
    // Whoever picked an entity in the text is reading there, and is not taken away from it.
    if (next && !isReading) show(next, { said: `${stateName(group)}. Next, ` });
    else show(group, { mark: shown, scroll: false });
  }

  function useOther() {
    const ids = byId("other").value.split("|").map((id) => id.trim()).filter(Boolean);
    if (ids.length) decide("accepted", { concepts: ids.map(conceptOf) });
  }

  function undo() {
    const [group, decision] = history.pop();
    setDecision(group, decision);
    show(group, { said: "Undone. " });
  }

  function pick(mark) {
    isReading = Boolean(mark.closest(".text"));
    show(groupOf(mark), { mark, scroll: false });
  }

  function move(step) {
    isReading = false;
    show(groups[current.place + step] ?? current);
  }

  function onKey(event) {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (target === byId("other")) {
      if (key === "Enter") useOther();
      if (key === "Escape") byId("card").focus();
      return;
    }
    const isInPanel = Boolean(target.closest("aside"));
    const shortcut = [...document.querySelectorAll("[aria-keyshortcuts]")].find(
      (control) => control.ariaKeyShortcuts === key.toLowerCase(),
    );
    const control = /^[1-9]$/.test(key) ? byId("choices").querySelectorAll("button")[key - 1] : shortcut;
    if (target.matches("mark[data-group]") && (key === "Enter" || key === " ")) byId("card").focus();
    else if (isInPanel && (key === "ArrowDown" || key === "ArrowUp")) move(key === "ArrowDown" ? 1 : -1);
    else if (!control || !byId("keys").checked) return;
    else if (control === byId("other")) control.focus();
    // A key that is held down skips on, but decides only once.
    else if (!event.repeat || control.closest(".moves")) control.click();
    event.preventDefault();
  }

  // A vocabulary's browser opens beside the page, which keeps its decisions.
  document.addEventListener("click", ({ target }) => {
    const [link, mark] = [target.closest("a"), target.closest("mark[data-group]")];
    if (link) Object.assign(link, { target: "_blank", rel: "noreferrer" });
    else if (mark) pick(mark);
  });
  document.addEventListener("keyup", ({ key, target }) => {
    if (key === "Tab" && target.matches("mark[data-group]")) pick(target);
  });
  // The second half of a double click would decide the next wording, unseen.
  const ignoreDoubleClick = (event) => {
    if (event.detail > 1 && event.target.closest(".verdicts, #choices button")) event.stopPropagation();
  };
  byId("card").addEventListener("click", ignoreDoubleClick, { capture: true });

  drawProgress();
  if (!current) {
    for (const part of byId("card").children) part.hidden = part !== byId("evidence");
    return;
  }
  const actions = {
    accept: () => decide("accepted", answerOf(current)),
    reject: () => decide("rejected", answerOf(current)),
    "no-mention": () => decide("no-mention"),
    "use-other": useOther,
    occurrence: () => show(current, { mark: current.marks[current.marks.indexOf(shown) + 1] }),
    previous: () => move(-1),
    next: () => move(1),
    undo,
    download,
  };
  for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
  queue.addEventListener("click", () => (isReading = false));
  scroller.addEventListener("scroll", growQueue);
  document.addEventListener("keydown", onKey);
  addEventListener("beforeunload", (event) => corrections() !== saved && event.preventDefault());
  show(current);
});
