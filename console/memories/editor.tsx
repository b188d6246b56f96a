import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { KnowledgeBase } from '../../src/protocol/documents.ts';
import type { Memory } from '../../src/protocol/memories.ts';
import { isStamp } from '../../src/protocol/stamps.ts';
import { splitList } from '../../src/protocol/text.ts';
import { call, hasCode } from '../api.ts';
import { t } from '../language.ts';
import { Button, Form, type Values } from '../ui/controls.tsx';
import { toast } from '../ui/messages.tsx';
import { ORIGIN, withNotes } from './changes.ts';
import { useDraft } from './drafts.ts';
import { ContentFields } from './fields.tsx';
import { type Chosen, mayMove, PlaceFields, scopeOf } from './place.tsx';
import { ContentDiff, fieldsOf } from './versions.tsx';

interface EditorProps {
  memory: Memory;
  kbs: KnowledgeBase[];
  onDone(): void;
}

export function Editor({ memory, kbs, onDone }: EditorProps): VNode {
  const draft = useDraft(memory.id, { version: memory.version, values: fieldsOf(memory) });
  const base = draft.base!;
  const [newer, setNewer] = useState(memory.version === base.version ? undefined : memory);
  const [place] = useState<Chosen>({
    kb: memory.kb_id,
    repo: memory.repo ?? undefined,
    branch: memory.branch ?? undefined,
  });
  const close = (): void => (draft.drop(), onDone());

  async function save({ kb, repo, branch, ...typed }: Values): Promise<void> {
    // Sends only what was changed here, so that a concurrent change of anything else is kept.
    const [text, title, tags, cues] = ['text', 'title', 'tags', 'cues'].map((name) =>
      (typed[name] ?? '') === base.values[name] ? undefined : (typed[name] ?? ''),
    );
    const new_kb = kb === place.kb ? undefined : kb;
    const isRescoped = repo !== place.repo || branch !== place.branch;
    if (
      !mayMove(
        1,
        kbs.find(({ id }) => id === new_kb),
      )
    )
      return;
    const { version } = newer ?? base;
    const change = {
      text,
      title,
      tags: tags === undefined ? undefined : [...splitList(tags), ...(newer ?? memory).tags.filter(isStamp)],
      cues: cues?.split('\n'),
      new_kb,
      ...(isRescoped && { new_scope: scopeOf({ repo, branch }), repo, branch }),
    };
    try {
      const saved = await call('editMemory', { ref: memory.id, version, origin: ORIGIN, ...change });
      const sentences = [
        saved.status === 'unchanged' && t('Nothing was changed.'),
        saved.version > version && t('Saved as version {version}.', { version: String(saved.version) }),
        saved.status !== 'unchanged' && (new_kb || isRescoped) && t('Moved.'),
      ];
      toast(withNotes(sentences.filter(Boolean).join(' '), saved));
      close();
    } catch (error) {
      const latest = hasCode(error, 'conflict') && (await call('getMemory', { ref: memory.id }));
      // At the same version, the conflict is about its URI in the new place.
      if (!latest || latest.version === version) throw error;
      setNewer(latest);
    }
  }

  return (
    <Form
      submit={newer ? t('Save over version {version}', { version: String(newer.version) }) : t('Save')}
      onSubmit={save}
      onInput={draft.keep}
      actions={<Button onPress={close}>{t('Cancel')}</Button>}
    >
      <PlaceFields kbs={kbs} initial={place} />
      <ContentFields values={draft.values ?? base.values} />
      {memory.superseded_by && <p class="quiet">{t('A new text puts it back in recall.')}</p>}
      {newer && (
        <div class="notice" role="alert">
          <p>{t('Your edit is not saved yet: this memory changed while you were editing it. Here is what changed.')}</p>
          <ContentDiff from={base.values} to={fieldsOf(newer)} />
        </div>
      )}
    </Form>
  );
}
