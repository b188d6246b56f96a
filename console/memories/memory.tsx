// One memory, with its history.
import type { VNode } from 'preact';
import type { Memory } from '../../src/protocol/memories.ts';
import { type Address, changeQuery, go } from '../address.ts';
import { marksText } from '../../src/protocol/marks.ts';
import { call } from '../api.ts';
import { useListing, useRoute } from '../loading.ts';
import { Button } from '../ui/controls.tsx';
import { Diff } from '../ui/diff.tsx';
import { Badge, Page, Section, Time } from '../ui/layout.tsx';
import { Loaded, toast } from '../ui/messages.tsx';
import { MemoryLink, placeOf, Tags } from './browse.tsx';
import { Editor } from './editor.tsx';

interface Shown {
  memory: Memory;
  reload(): void;
}

async function restore({ memory, reload }: Shown, version?: number): Promise<void> {
  const restored = await call('restoreMemory', { ref: memory.id, version });
  toast(version ? `Version ${version} is back, as version ${restored.version}.` : 'Restored.');
  reload();
}

function Actions({ memory, reload }: Shown): VNode {
  async function forget(): Promise<void> {
    await call('forgetMemory', { ref: memory.id });
    toast('Forgotten. It can be restored.');
    reload();
  }
  async function togglePin(): Promise<void> {
    const { pinned, notes = [] } = await call('editMemory', { ref: memory.id, pinned: !memory.pinned });
    toast([pinned ? 'Pinned.' : 'Unpinned.', ...notes].join(' '));
    reload();
  }
  async function erase(): Promise<void> {
    const { backups } = await call('forgetMemory', { ref: memory.id, purge: true });
    toast(backups?.length ? `Erased. These backups may still hold it: ${backups.join(', ')}` : 'Erased.');
    go('memories');
  }

  return memory.deleted_at ? (
    <>
      <Button key="restore" look="primary" onPress={() => restore({ memory, reload })}>
        Restore
      </Button>
      <Button
        key="erase"
        look="danger"
        question="Erase this memory and all its versions? That cannot be undone."
        onPress={erase}
      >
        Erase for good
      </Button>
    </>
  ) : (
    <>
      <Button key="edit" look="primary" shortcut="e" onPress={() => changeQuery({ edit: '1' })}>
        Edit
      </Button>
      {!memory.document_format && (
        <Button key="pin" onPress={togglePin}>
          {memory.pinned ? 'Unpin' : 'Pin'}
        </Button>
      )}
      <Button key="forget" onPress={forget}>
        Forget
      </Button>
    </>
  );
}

function History({ canWrite, ...shown }: Shown & { canWrite: boolean }): VNode | null {
  const versions = shown.memory.history ?? [];
  if (versions.length < 2) return null;
  return (
    <Section title="History" about="Each version, with what it changed.">
      <ol class="card entries">
        {versions.map(({ version, text, origin, updated_at }, index) => (
          <li key={version}>
            <header>
              <p class="facts">
                <strong>Version {version}</strong>
                <span>from {origin}</span>
                <Time of={updated_at} />
              </p>
              {index === 0 ? (
                <Badge text="current" />
              ) : (
                canWrite && <Button onPress={() => restore(shown, version)}>Restore version {version}</Button>
              )}
            </header>
            <Diff from={versions[index + 1]?.text ?? text} to={text} />
          </li>
        ))}
      </ol>
    </Section>
  );
}

export function MemoryPage({ id, query }: Address): VNode {
  const loading = useRoute('getMemory', { ref: id!, history: true });
  const kbs = useListing('listKnowledgeBases', { limit: 1000 }).data;
  const { reload } = loading;
  return (
    <Loaded from={loading}>
      {(memory) => {
        const kb = kbs?.find((each) => each.id === memory.kb_id);
        const canWrite = kb !== undefined && kb.role !== 'reader';
        return (
          <Page title={memory.title} actions={canWrite && !query.edit && <Actions memory={memory} reload={reload} />}>
            <p class="facts">
              {memory.deleted_at && <Badge text="forgotten" />}
              {memory.pinned && <Badge text="pinned" />}
              <code>{memory.uri}</code>
              <span>{placeOf(memory)}</span>
              {kb && (
                <span>
                  in {kb.name}
                  {!canWrite && ', which you can only read'}
                </span>
              )}
              {(memory.author || memory.stale) && <span>{marksText({ ...memory, kb_name: undefined })}</span>}
              <span>from {memory.origin}</span>
              <Time of={memory.updated_at} />
              <Tags of={memory} />
            </p>
            {memory.superseded_by && (
              <p class="notice">
                Agents no longer recall this: <MemoryLink id={memory.superseded_by} title="a newer memory" /> took its
                place.
              </p>
            )}
            {query.edit ? (
              <Editor memory={memory} onDone={() => (changeQuery({ edit: '' }), reload())} />
            ) : (
              <div class="card text">{memory.text}</div>
            )}
            {!query.edit && Boolean(memory.cues?.length) && (
              <Section
                title="Cues"
                about="When this matters. They help to find it, and are not shown with it in recall."
              >
                <div class="card text">{memory.cues!.join('\n')}</div>
              </Section>
            )}
            {!query.edit && Boolean(memory.files?.length) && (
              <Section title="Files" about="An agent that reads or edits one of these is shown this memory.">
                <div class="card text">{memory.files!.join('\n')}</div>
              </Section>
            )}
            <History memory={memory} reload={reload} canWrite={canWrite && !query.edit} />
          </Page>
        );
      }}
    </Loaded>
  );
}
