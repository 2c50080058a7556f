// Gradio fills the box for editing a question with the question's HTML. This puts back the words that were typed.
new MutationObserver(() => {
  for (const box of document.querySelectorAll("#messages textarea:not([data-restored])")) {
    const asked = new DOMParser().parseFromString(box.value, "text/html").querySelector("[data-typed]");
    if (!asked) continue;
    box.dataset.restored = "yes";
    box.value = decodeURIComponent(asked.dataset.typed);
    box.dispatchEvent(new Event("input", { bubbles: true }));
  }
}).observe(document.documentElement, { childList: true, subtree: true });
