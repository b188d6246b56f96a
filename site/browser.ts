// The page works without this script. It selects the visitor's OS, fills in the real URL, and adds copy buttons.
import { type CommandInputs, type CommandName, commandsFor } from './commands.ts';

const COPIED_MS = 1500;

if (location.protocol.startsWith('http')) {
  const inputs: CommandInputs = JSON.parse(document.body.dataset.inputs!);
  const commands = commandsFor({ ...inputs, site: new URL('.', location.href).href.slice(0, -1) });
  for (const code of document.querySelectorAll<HTMLElement>('[data-command]'))
    code.textContent = commands[code.dataset.command as CommandName];
}

if (navigator.userAgent.includes('Windows')) document.querySelector<HTMLInputElement>('#powershell')!.checked = true;

for (const block of document.querySelectorAll('.command')) {
  const code = block.querySelector('code')!;
  const button = Object.assign(document.createElement('button'), { textContent: 'Copy', ariaLive: 'polite' });
  button.addEventListener('click', async () => {
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = 'Copied';
    } catch {
      // A page on plain HTTP has no clipboard.
      getSelection()?.selectAllChildren(code);
      button.textContent = 'Selected';
    }
    setTimeout(() => (button.textContent = 'Copy'), COPIED_MS);
  });
  block.append(button);
}
