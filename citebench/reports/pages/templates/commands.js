const COPIED_MILLISECONDS = 2000;

function handleCommandButtons({ target }) {
  if (target.matches("[data-command]")) showCommand(target);
  if (target.matches(".command button")) copyCommand(target);
}

function showCommand(button) {
  const dialog = document.querySelector("dialog");
  dialog.querySelector("b").textContent = button.closest("tr").querySelector(".name").textContent;
  dialog.querySelector("pre").textContent = button.dataset.command;
  dialog.showModal();
}

async function copyCommand(button) {
  const command = button.previousElementSibling;
  // Without HTTPS a browser offers no clipboard, and the reader copies the selection.
  getSelection().selectAllChildren(command);
  await navigator.clipboard?.writeText(command.textContent);
  button.textContent = navigator.clipboard ? "Copied" : "Selected";
  setTimeout(() => (button.textContent = "Copy"), COPIED_MILLISECONDS);
}
