const form = document.querySelector("form");
const texts = new Map([...document.querySelectorAll(".row")].map((row) => [row, row.textContent.toLowerCase()]));

function filter() {
  const words = form.words.value.toLowerCase().split(/\s+/);
  const tag = new FormData(form).get("tag");
  for (const [row, text] of texts) {
    const tagged = !tag || row.dataset.tags.split("|").includes(tag);
    row.hidden = !(tagged && words.every((word) => text.includes(word)));
  }
  for (const section of document.querySelectorAll("section")) {
    section.querySelector("output").value = section.querySelectorAll(".row:not([hidden])").length;
  }
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("pageshow", filter);
