// One message and its reply: the text with its evidence, a run's card, downloads and notices.

import { get, post, runPath } from "./api.js";
import { advice, badge, button, counted, fill, h, isUnderWay, rendered, stateBadge } from "./dom.js";
import { evidenceCard } from "./evidence.js";
import { download } from "./export.js";
import { marksAsButtons } from "./report.js";
import { runAddress } from "./sidebar.js";

export class Turn {
  isOver = false;
  question = h("p.said", { dir: "auto" });
  text = h("div.stream", { dir: "auto" });
  activity = h("p.activity");
  // Busy until it is whole, so that a screen reader does not read out every token.
  reply = h("div.reply", { "aria-busy": "true" }, this.text, this.activity);
  element = h("div", {}, this.question, this.reply);

  /** `retype` puts a message back into the box. */
  constructor(thread, signal, retype) {
    Object.assign(this, { signal, retype });
    thread.append(this.element);
  }

  take({ type, content, details }) {
    if (type === "user") {
      this.question.textContent = this.said = content;
      if (details.about) this.question.before(runCard({ id: details.about }, this.signal));
    } else if (type === "token") {
      this.text.append(content);
      this.activity.textContent = details.activity ?? "";
      if (details.run) this.activity.before((this.card = runCard(details.run, this.signal)));
    } else if (type === "assistant") {
      this.text.replaceWith(withEvidence(rendered("div.prose", details.view), details.claims));
    } else {
      const { run, downloads, notices, failures } = details;
      const ending = type === "error"
        ? [advice(content, "div.notice.alert"), button("Edit and send again", () => this.retype(this.said))]
        : h("p.soft", {}, content);
      this.end(
        run ? runCard(run, this.signal) : content && ending, // The card tells how a run ended.
        downloads.map(({ id, format, ...copy }) => button(`Download .${format}`, () => download(id, format, copy))),
        notices.map((text) => advice(text, "div.notice")),
        failures.length &&
          h("details", {}, h("summary", {}, `${counted(failures.length, "step")} did not work`), failures.map((text) => advice(text, "div.notice"))),
      );
      this.card?.remove();
    }
  }

  cutOff() {
    if (!this.isOver) this.end(h("p.notice.alert", {}, "The server stopped answering before this reply was finished."));
  }

  end(...below) {
    this.isOver = true;
    this.activity.replaceWith(h("div.below", {}, below));
    this.reply.ariaBusy = "false";
  }
}

/** A sentence's marks open its evidence below its paragraph. One is open at a time. */
function withEvidence(prose, claims) {
  prose.querySelector("header")?.remove();
  const close = () => {
    document.getElementById("evidence")?.remove();
    document.querySelector(".thread .chosen")?.classList.remove("chosen");
  };
  for (const sentence of prose.querySelectorAll("[data-claim]")) {
    const claim = claims[sentence.dataset.claim];
    const back = () => close() || sentence.querySelector("button").focus();
    sentence.classList.add(claim.verdict);
    marksAsButtons(sentence, claim);
    sentence.addEventListener("click", () => {
      close();
      const onkeydown = (event) => event.key === "Escape" && back();
      const box = h("aside.card", { id: "evidence", "aria-label": "Evidence", tabindex: -1, onkeydown },
        button("Close", back, ".quiet"), evidenceCard(claim));
      sentence.classList.add("chosen");
      sentence.closest(".prose > *").after(box);
      box.focus({ preventScroll: true });
      box.scrollIntoView({ block: "nearest" });
    });
  }
  return prose;
}

/** A run as it stands now, since it may have been resumed or deleted after its turn. */
function runCard({ id, topic }, signal) {
  const card = h("div.card.run-card", {}, h("strong", { dir: "auto" }, topic));
  const href = runAddress(id);
  const resume = () => post(runPath(id, "resume"), { ask_questions: true }).then(() => (location.hash = href));
  let shown;
  const show = (run) => {
    if (isUnderWay(run.status)) setTimeout(() => signal.aborted || !card.isConnected || load(), 2000);
    // Drawing it again for nothing would take the keyboard's focus away.
    if (shown === (shown = run.status)) return;
    const isGood = run.status === "complete";
    fill(
      card,
      h("div", {}, h("span.soft", {}, run.has_report ? "Open the report on" : "Open the research on"), h("a", { href, dir: "auto" }, run.topic)),
      stateBadge(run.status),
      !isGood && !isUnderWay(run.status) && advice(run.message, "div.soft"),
      !isGood && run.resumable && button(run.status === "failed" ? "Try again" : "Resume", resume, ".primary"),
    );
  };
  const fail = ({ status, message }) => status && fill(
    card,
    h("strong", { dir: "auto" }, topic),
    badge([status === 404 ? "Deleted" : "Unreadable", "plain"]),
    advice(status === 404 ? "This report has been deleted." : message, "div.soft"),
  );
  const load = () => get(runPath(id, "status")).then(show, fail);
  load();
  return card;
}
