import { openToEdit } from '../../client/git-kb/edit.ts';
import { tieFiles } from '../../client/tied-files.ts';
import type { SavedMemory } from '../../protocol/memories.ts';
import { defineCommand } from '../command.ts';
import { editAndSave, findEditor } from '../editor.ts';
import { ALL, KB, MEMORY_FIELDS, MEMORY_REF, SCOPE } from '../options.ts';
import { usageError } from '../parse.ts';
import { pipedTextIfAny, textOrStdin, tidyText } from '../stdin.ts';
import { dim, indented, lines, MARKS } from '../style.ts';
import { addressText } from '../text/memories.ts';

const EXAMPLE = 'memhub edit URI --text "The new text"';
const UNCHANGED_NOTE = 'If your editor is still open, make it wait: EDITOR="code --wait"';

export const command = defineCommand({
  purpose: "Change a memory's text, pin, scope or knowledge base. With no text and no option, it opens your editor.",
  args: {
    uri: MEMORY_REF.uri,
    'new-text': { type: 'positional', required: false, description: 'The new text; - for standard input' },
    text: { type: 'string', description: 'The same, as an option' },
    ...MEMORY_FIELDS,
    title: { ...MEMORY_FIELDS.title, description: 'A new title' },
    'no-pin': { type: 'boolean', alias: 'unpin', description: 'Take its pin away' },
    tags: { type: 'boolean', default: true, description: 'Remove its tags. Any --tag replaces them' },
    cues: { type: 'boolean', default: true, description: 'Remove its cues. Any --cue replaces them' },
    files: { type: 'boolean', default: true, description: 'Untie it from its files. Any --file replaces them' },
    scope: { ...SCOPE.scope, description: 'Move it to this scope; repo and branch are those that you are in' },
    kb: { ...KB.kb, description: 'Move it to this knowledge base; git is a file in this repository' },
    ...ALL,
  },
  takesWords: true,
  examples: [
    'memhub edit preferences://user',
    'memhub edit project://checkout/staging-port "Staging listens on port 8443."',
    'memhub edit project://checkout/use-pnpm --scope global --pin',
    'memhub edit project://checkout/refund-webhooks --kb team',
  ],
  async run({ args, list, values, workspace, drainedWorkspace }) {
    // citty would read --no-pin as a value for --pin.
    const [pin, unpin] = [values('pin').length > 0, values('no-pin').length > 0];
    if (pin && unpin) throw usageError('--pin and --no-pin contradict each other.', 'Give one of them.');
    if (args.text && args['new-text']) throw usageError('There are two texts.', `Quote the text: ${EXAMPLE}`);
    const here = await workspace();
    const { place, settings } = here;
    const { files, notes } = tieFiles(args.file || !args.files ? values('file') : undefined, here);
    const changes = {
      title: args.title,
      tags: args.tag || !args.tags ? list('tag') : undefined,
      cues: args.cue || !args.cues ? values('cue') : undefined,
      files,
      pinned: pin || unpin ? pin : undefined,
      new_scope: args.scope,
      new_kb: args.kb,
    };
    const hasChanges = Object.values(changes).some((value) => value !== undefined);
    const editor = hasChanges ? undefined : findEditor();
    const text = await givenText(args.text ?? args['new-text'], hasChanges, editor);
    const { memory, save } = await openToEdit(here, { ref: args.uri, all: args.all }, drainedWorkspace);
    const edit = { origin: settings.agent_id ? `cli:${settings.agent_id}` : 'cli', ...place };
    if (hasChanges || text !== undefined) return save({ ...edit, ...changes, text }, notes);

    if (!editor)
      throw usageError(
        'There is nothing to change, and no terminal to open an editor on.',
        'Give --text, or another option such as --pin or --scope; or set VISUAL or EDITOR.',
      );
    const unchanged = (note: string): SavedMemory => ({ ...memory, status: 'unchanged', notes: [note] });
    return editAndSave({
      editor,
      text: tidyText(memory.text),
      async save(edited) {
        if (edited === '') return unchanged(`The text was emptied. To remove the memory: memhub forget ${args.uri}`);
        if (edited === tidyText(memory.text)) return unchanged(UNCHANGED_NOTE);
        return save({ ...edit, text: edited, version: memory.version });
      },
      retryHint: (file) =>
        `\`memhub get ${memory.id}\` shows the stored one. To replace that: memhub edit ${memory.id} - < ${file}`,
    });
  },
  text: (saved) =>
    lines(
      saved.status === 'unchanged'
        ? `Nothing was changed in ${addressText(saved)}`
        : `${MARKS.ok} Updated ${addressText(saved)}${saved.git_file ? '' : dim(`, version ${saved.version}`)}`,
      ...(saved.notes ?? []).map((note) => indented(note)),
    ),
});

async function givenText(
  argument: string | undefined,
  hasChanges: boolean,
  editor?: string,
): Promise<string | undefined> {
  if (argument !== undefined) return textOrStdin(argument, EXAMPLE);
  const piped = await pipedTextIfAny({ isOnlyInput: !hasChanges && !editor });
  // Only Linux can tell it from the lines that a `while read` loop has yet to read.
  if (piped && hasChanges && process.platform !== 'linux')
    throw usageError(
      'There is text on standard input. Nothing was done.',
      'Add - to make it the new text, or </dev/null.',
    );
  return piped;
}
