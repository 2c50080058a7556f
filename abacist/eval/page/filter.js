const form = document.querySelector("#filters");
const verdicts = [...form.querySelectorAll("select[data-run]")];
const questions = [...document.querySelectorAll(".question")];

function isWanted(question) {
  const found = question.dataset.verdicts.split(" ");
  const { subject, words, differing } = form.elements;
  return (
    verdicts.every((select, run) => !select.value || select.value === found[run]) &&
    (!subject?.value || subject.value === question.dataset.subject) &&
    (!differing?.checked || (found.includes("right") && found.includes("wrong"))) &&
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
