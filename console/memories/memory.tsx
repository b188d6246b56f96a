// One memory, with its history.
import type { VNode } from 'preact';
import type { KnowledgeBase } from '../../src/protocol/documents.ts';
import type { Memory } from '../../src/protocol/memories.ts';
import { type Address, hrefOf, replaceWith, wayBack } from '../address.ts';
import { call } from '../api.ts';
import { t } from '../language.ts';
import { useRoute } from '../loading.ts';
import { useUser } from '../session.ts';
import { Button } from '../ui/controls.tsx';
import { Badge, Page, Section } from '../ui/layout.tsx';
import { MarkdownOrSource } from '../ui/markdown.tsx';
import { Loaded, Sentence, toast } from '../ui/messages.tsx';
import { announceChange, changeTogether, useReloadOnChange, withNotes } from './changes.ts';
import { dropDraft } from './drafts.ts';
import { Editor } from './editor.tsx';
import { Facts, marksText, MemoryLink } from './parts.tsx';
import { WithKbs } from './place.tsx';
import { Versions } from './versions.tsx';

function Actions({ memory }: { memory: Memory }): VNode {
  const [{ id }, user] = [memory, useUser()];

  // As an edit, since that says when boot has no room for the note.
  async function pin(pinned: boolean): Promise<void> {
    const saved = await call('editMemory', { ref: id, pinned });
    toast(withNotes(t(pinned ? 'Pinned.' : 'Unpinned.'), saved));
    announceChange();
  }
  async function erase(): Promise<void> {
    const { backups = [] } = await call('forgetMemory', { ref: id, purge: true });
    dropDraft(user.id, id);
    toast(
      backups.length > 0
        ? t('Erased. These backups may still hold it: {files}', { files: backups.join(', ') })
        : t('Erased.'),
    );
    replaceWith(wayBack());
  }

  return memory.deleted_at ? (
    <>
      <Button key="restore" look="primary" onPress={() => changeTogether(t('Restored.'), { id, forgotten: false })}>
        {t('Restore')}
      </Button>
      <Button
        key="erase"
        look="danger"
        question={t('Erase this memory and all its versions? That cannot be undone.')}
        onPress={erase}
      >
        {t('Erase for good')}
      </Button>
    </>
  ) : (
    <>
      <Button
        key="edit"
        look="primary"
        shortcut="e"
        onPress={() => replaceWith(hrefOf(`memories/${id}`, { edit: '1' }))}
      >
        {t('Edit')}
      </Button>
      {!memory.document_format && (memory.pinned || !memory.superseded_by) && (
        <Button key="pin" onPress={() => pin(!memory.pinned)}>
          {t(memory.pinned ? 'Unpin' : 'Pin')}
        </Button>
      )}
      <Button key="forget" onPress={() => changeTogether(t('Forgotten. It can be restored.'), { id, forgotten: true })}>
        {t('Forget')}
      </Button>
    </>
  );
}

function Superseded({ memory, canWrite }: { memory: Memory; canWrite: boolean }): VNode {
  async function revive(): Promise<void> {
    await call('restoreMemory', { ref: memory.id });
    toast(t('It is back in recall.'));
    announceChange();
  }
  const link = <MemoryLink id={memory.superseded_by!} title={t('a newer memory')} />;
  return (
    <header class="notice">
      <p>
        <Sentence of="Agents no longer recall this: {link} took its place." values={{ link }} />
      </p>
      {canWrite && <Button onPress={revive}>{t('Put it back in recall')}</Button>}
    </header>
  );
}

function Content({ memory: { text, cues = [], files = [], document_format = 'markdown' } }: { memory: Memory }): VNode {
  return (
    <>
      <div class="card">{document_format === 'markdown' ? <MarkdownOrSource text={text} /> : <pre>{text}</pre>}</div>
      {cues.length > 0 && (
        <Section
          title={t('Cues')}
          about={t('When this matters. They help to find it, and are not shown with it in recall.')}
        >
          <div class="card text">{cues.join('\n')}</div>
        </Section>
      )}
      {files.length > 0 && (
        <Section title={t('Files')} about={t('An agent that reads or edits one of these is shown this memory.')}>
          <div class="card text">{files.join('\n')}</div>
        </Section>
      )}
    </>
  );
}

function Shown({ memory, kbs, edit }: { memory: Memory; kbs: KnowledgeBase[]; edit: boolean }): VNode {
  const kb = kbs.find(({ id }) => id === memory.kb_id);
  const canWrite = kb !== undefined && kb.role !== 'reader';
  const isEditing = edit && canWrite && !memory.deleted_at;
  const marks = marksText({ ...memory, kb_name: undefined, git_file: undefined });
  const done = (): void => (replaceWith(hrefOf(`memories/${memory.id}`)), announceChange());
  return (
    <Page title={memory.title} actions={canWrite && !isEditing && <Actions memory={memory} />}>
      <p class="facts">
        {memory.deleted_at && <Badge text={t('forgotten')} tone="bad" />}
        <code>{memory.uri}</code>
        {kb && <span>{t(canWrite ? 'in {name}' : 'in {name}, which you can only read', { name: kb.name })}</span>}
        {marks && <span>{marks}</span>}
        {!memory.git_file && <span>{t('from {origin}', { origin: memory.origin })}</span>}
        <Facts of={memory} />
      </p>
      {memory.git_file && (
        <p class="notice">
          <Sentence
            of="This is the repository’s file {file}. To change it, edit or delete that file."
            values={{ file: <code>{memory.git_file}</code> }}
          />
        </p>
      )}
      {memory.superseded_by && <Superseded memory={memory} canWrite={canWrite && !isEditing && !memory.deleted_at} />}
      {isEditing ? <Editor memory={memory} kbs={kbs} onDone={done} /> : <Content memory={memory} />}
      <Versions memory={memory} canWrite={canWrite && !isEditing} />
    </Page>
  );
}

export function MemoryPage({ id, query }: Address): VNode {
  const loading = useRoute('getMemory', { ref: id!, history: true });
  useReloadOnChange(loading);
  return (
    <>
      <a class="back" href={wayBack()}>
        {t('Back')}
      </a>
      <WithKbs>
        {(kbs) => (
          <Loaded from={loading}>{(memory) => <Shown memory={memory} kbs={kbs} edit={Boolean(query.edit)} />}</Loaded>
        )}
      </WithKbs>
    </>
  );
}
