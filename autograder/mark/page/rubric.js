// The dialog in which items are added, changed and removed.

import { $, element, points, readNumber } from "fieldlab/dom.js";
import * as marks from "fieldlab/marks.js";
import { newStamp } from "fieldlab/outbox.js";
import { shared } from "fieldlab/source.js";

function holders(card, item) {
  const cards = marks
    .allCards()
    .filter((c) => c.question === card.question && c.mark.items.includes(item.id));
  return cards.reduce((count, each) => count + each.students.length, 0);
}

function row(card, item, isNew) {
  // The instructor's items are every assistant's, so none of them changes those.
  const readOnly = Boolean(
    shared?.questions[card.question].rubric.some((each) => each.id === item.id),
  );
  const count = holders(card, item);
  const text = element("input", {
    value: item.text,
    maxLength: 500,
    readOnly,
    ariaLabel: isNew ? "New item" : "Item",
  });
  text.placeholder = isNew ? "A new item" : "Empty removes it";
  const amount = element("input", {
    value: isNew ? "" : points(item.points),
    inputMode: "decimal",
    readOnly,
  });
  Object.assign(amount, {
    ariaLabel: isNew ? "Points of the new item" : "Points",
    placeholder: "Points",
  });
  const given = element("span", { className: "quiet" }, count ? `${count} have it` : "");
  return {
    item,
    count,
    text,
    amount,
    isNew,
    node: element("div", { className: "item-row" }, text, amount, given),
  };
}

function read({ item, count, text, amount, isNew }, most) {
  const words = text.value.trim();
  if (!words && isNew && !amount.value.trim()) return [];
  if (!words && (count || isNew))
    throw new Error(
      isNew
        ? "The new item needs words."
        : `${count} have “${item.text}”, so it cannot be removed.`,
    );
  if (!words) return [{ ...item, removed: true }];
  const isSame = !isNew && amount.value === points(item.points);
  const number = isSame ? item.points : readNumber(amount.value);
  if (!(isSame || Math.abs(number) <= most))
    throw new Error(`The points of “${words}” have to be a number from −${most} to ${most}.`);
  return words === item.text && isSame ? [] : [{ ...item, text: words, points: number }];
}

export function edit(card) {
  const question = marks.questionOf(card);
  const fresh = { id: newStamp(), text: "", points: 0, removed: false };
  const rows = [
    ...marks.itemsOf(question).map((item) => row(card, item, false)),
    row(card, fresh, true),
  ];
  $("item-rows").replaceChildren(...rows.map((each) => each.node));
  $("rubric-error").textContent = "";
  $("rubric-editor").querySelector("form").onsubmit = (event) => {
    event.preventDefault();
    try {
      const changed = rows.flatMap((each) => read(each, question.points));
      if (changed.length) marks.changeItems(card, changed);
      $("rubric-editor").close();
    } catch (error) {
      $("rubric-error").textContent = error.message;
    }
  };
  $("rubric-editor").showModal();
  rows.at(-1).text.focus();
}
