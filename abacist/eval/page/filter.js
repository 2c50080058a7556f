const GRADED = ["right", "wrong", "mixed"];
const form = document.querySelector("#filters");
const marks = [...form.querySelectorAll("select[data-run]")];
const questions = [...document.querySelectorAll(".question")];

function isWanted(question) {
  const found = question.dataset.marks.split(" ");
  const { subject, words, differing } = form.elements;
  return (
    marks.every((select, run) => !select.value || select.value === found[run]) &&
    (!subject?.value || subject.value === question.dataset.subject) &&
    (!differing?.checked || new Set(found.filter((mark) => GRADED.includes(mark))).size > 1) &&
    (!words.value || question.textContent.toLowerCase().includes(words.value.toLowerCase()))
  );
}

function filter() {
  for (const question of questions) question.hidden = !isWanted(question);
  const shown = questions.filter((question) => !question.hidden).length;
  form.elements.count.value = `${shown} of ${questions.length} questions`;
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
filter();
