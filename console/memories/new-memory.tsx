import type { VNode } from 'preact';
import type { KnowledgeBase } from '../../src/protocol/documents.ts';
import type { SavedMemory } from '../../src/protocol/memories.ts';
import type { RouteInput } from '../../src/protocol/routes.ts';
import { splitList } from '../../src/protocol/text.ts';
import { GUIDANCE_URI } from '../../src/protocol/uris.ts';
import { type Address, hrefOf, type Query, replaceWith, wayBack } from '../address.ts';
import { call, hasCode } from '../api.ts';
import { t } from '../language.ts';
import { useRoute } from '../loading.ts';
import { Field, Form, type Values } from '../ui/controls.tsx';
import { Page } from '../ui/layout.tsx';
import { Loaded, toast } from '../ui/messages.tsx';
import { ORIGIN, withNotes } from './changes.ts';
import { useDraft } from './drafts.ts';
import { ContentFields } from './fields.tsx';
import { PlaceFields, scopeOf, WithKbs } from './place.tsx';

interface ComposerProps {
  query: Query;
  kbs: KnowledgeBase[];
  text?: string;
}

/** Undefined if its URI is in use, and the user keeps that memory. */
async function saveOrAsk(memory: RouteInput<'saveMemory'>): Promise<SavedMemory | undefined> {
  const { uri = '', kb, scope, repo, branch } = memory;
  // Only an agent's save may become a proposal.
  const save = (if_new: boolean): Promise<SavedMemory> =>
    call('saveMemory', { ...memory, if_new }) as Promise<SavedMemory>;
  try {
    return await save(true);
  } catch (error) {
    if (!hasCode(error, 'conflict')) throw error;
    const { title } = await call('getMemory', { ref: uri, kb, scope, repo, branch });
    const question = t('“{title}” already has the URI {uri}. Replace its text? Its history keeps the old one.', {
      title,
      uri,
    });
    return confirm(question) ? save(false) : undefined;
  }
}

function outcomeOf({ status, version, similar: [like] = [] }: SavedMemory): string {
  if (status === 'unchanged') return t('That memory already exists.');
  if (status === 'updated') return t('Saved as version {version}.', { version: String(version) });
  return like ? t('Saved. It is similar to “{title}”.', { title: like.title }) : t('Saved.');
}

const draftNameOf = ({ uri, repo, branch }: Query): string => `new.${JSON.stringify([uri, repo, branch])}`;

function Composer({ query, kbs, text }: ComposerProps): VNode {
  const draft = useDraft(draftNameOf(query));
  const values = draft.values ?? ({ ...query, text } as Values);
  // A link or a filter never chooses to share.
  const safe =
    kbs.find(({ id, visibility, role }) => id === query.kb && visibility === 'private' && role !== 'reader') ??
    kbs.find(({ is_default }) => is_default);

  async function save({ text: typed, tags, cues, ...rest }: Values): Promise<void> {
    const saved = await saveOrAsk({
      ...rest,
      text: typed!,
      scope: scopeOf(rest),
      tags: tags ? splitList(tags) : undefined,
      cues: cues?.split('\n'),
      origin: ORIGIN,
    });
    if (!saved) return;
    draft.drop();
    toast(withNotes(outcomeOf(saved), saved));
    replaceWith(hrefOf(`memories/${saved.id}`));
  }

  return (
    <Form
      submit={t('Save')}
      onSubmit={save}
      onInput={draft.keep}
      actions={
        <a href={wayBack()} onClick={draft.drop}>
          {t('Cancel')}
        </a>
      }
    >
      <PlaceFields kbs={kbs} initial={{ kb: safe?.id, repo: values.repo, branch: values.branch }}>
        <Field label="URI" name="uri" defaultValue={values.uri} placeholder={t('Made from the title')} />
      </PlaceFields>
      <ContentFields values={values} />
    </Form>
  );
}

function GuidanceComposer(props: ComposerProps): VNode {
  return (
    <Loaded from={useRoute('previewBoot', {})}>{(boot) => <Composer {...props} text={boot.default_guidance} />}</Loaded>
  );
}

export function NewMemory({ query }: Address): VNode {
  const Shown = query.uri === GUIDANCE_URI ? GuidanceComposer : Composer;
  return (
    <Page title={t('New memory')} about={t('Ctrl+Enter saves.')}>
      <WithKbs>{(kbs) => <Shown key={draftNameOf(query)} query={query} kbs={kbs} />}</WithKbs>
    </Page>
  );
}
