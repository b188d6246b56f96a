// The navigation menu, and the routing from URL to page.
import type { FunctionComponent, VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { type Address, hrefOf } from './address.ts';
import { type Phrase, t } from './language.ts';
import { Browse } from './memories/browse.tsx';
import { dropOrphanDrafts } from './memories/drafts.ts';
import { MemoryPage } from './memories/memory.tsx';
import { NewMemory } from './memories/new-memory.tsx';
import { Account } from './pages/account.tsx';
import { Audit } from './pages/audit.tsx';
import { Boot } from './pages/boot.tsx';
import { Graph } from './pages/graph.tsx';
import { History } from './pages/history.tsx';
import { Home } from './pages/home.tsx';
import { Install } from './pages/install.tsx';
import { Keys } from './pages/keys.tsx';
import { KnowledgeBasePage, KnowledgeBases } from './pages/knowledge-bases.tsx';
import { PastSessionPage } from './pages/past-session.tsx';
import { Recall } from './pages/recall.tsx';
import { Review } from './pages/review.tsx';
import { Rules } from './pages/rules.tsx';
import { TaskPage, Tasks } from './pages/tasks.tsx';
import { Users } from './pages/users.tsx';
import { useUser } from './session.ts';
import { ThemeChoice } from './theme.tsx';
import { Page } from './ui/layout.tsx';

type View = FunctionComponent<Address>;
type Entry = [page: string, name: Phrase, view: View, ofOne?: View];

const MENU: Partial<Record<Phrase, Entry[]>> = {
  Memory: [
    ['home', 'Home', Home],
    ['memories', 'Memories', Browse, MemoryPage],
    ['history', 'History', History, PastSessionPage],
    ['boot', 'Boot', Boot],
    ['recall', 'Recall', Recall],
    ['graph', 'Graph', Graph],
    ['review', 'Review', Review],
  ],
  Agents: [
    ['rules', 'Rules', Rules],
    ['audit', 'Audit', Audit],
    ['tasks', 'Nodes and tasks', Tasks, TaskPage],
  ],
  Team: [
    ['knowledge-bases', 'Knowledge bases', KnowledgeBases, KnowledgeBasePage],
    ['users', 'Users', Users],
    ['keys', 'Keys', Keys],
    ['install', 'Install', Install],
  ],
};

const NoSuchPage: View = () => <Page title={t('There is no such page')} />;

function viewAt({ page, id }: Address): View {
  if (page === 'account') return Account;
  if (page === 'memories' && id === 'new') return NewMemory;
  const [, , view, ofOne] =
    Object.values(MENU)
      .flat()
      .find(([each]) => each === page) ?? [];
  return (id ? ofOne : view) ?? NoSuchPage;
}

export function Frame({ address }: { address: Address }): VNode {
  const user = useUser();
  const main = useRef<HTMLElement>(null);
  const [Shown, path] = [viewAt(address), `${address.page}/${address.id}`];
  const link = (page: string, name: string): VNode => (
    <a key={page} href={hrefOf(page)} aria-current={page === address.page && 'page'}>
      {name}
    </a>
  );

  // As on a real page load, keyboard and screen reader focus moves to the top of the new page.
  useEffect(() => {
    // On a phone, the menu is one row that scrolls.
    document.querySelector('nav [aria-current=page]')?.scrollIntoView({ block: 'nearest', inline: 'center' });
    scrollTo(0, 0);
    void dropOrphanDrafts(user.id);
    if (!main.current!.contains(document.activeElement)) main.current!.focus({ preventScroll: true });
  }, [path]);

  return (
    <div class="frame">
      <button type="button" class="skip" onClick={() => main.current!.focus()}>
        {t('Skip to content')}
      </button>
      <nav aria-label={t('Menu')}>
        <strong class="brand">memhub</strong>
        {Object.entries(MENU).map(([group, entries]) => (
          <div key={group} role="group" aria-label={t(group as Phrase)}>
            <small aria-hidden="true">{t(group as Phrase)}</small>
            {entries.map(([page, name]) => link(page, t(name)))}
          </div>
        ))}
        <div>
          {link('account', user.name)}
          <ThemeChoice />
        </div>
      </nav>
      <main ref={main} tabIndex={-1}>
        <Shown key={path} {...address} />
      </main>
    </div>
  );
}
