import type { ComponentChildren, VNode } from 'preact';
import { t } from '../language.ts';
import { Time } from '../ui/layout.tsx';
import { MarkdownExcerpt } from '../ui/markdown.tsx';
import { Facts, MemoryLink, repeatsTitle } from './parts.tsx';
import type { Row } from './rows.ts';

const EXCERPT_CHARS = 400;
const SCOPES = { global: 'global', repo: 'one repository', branch: 'one branch' } as const;

/** A memory or a search's hit, in a list. `children` go before it. */
export function Entry({ row, children }: { row: Row; children?: ComponentChildren }): VNode {
  const excerpt = 'snippet' in row ? row.snippet : row.text.slice(0, EXCERPT_CHARS);
  return (
    <li class="memory">
      {children}
      <div>
        <MemoryLink {...row} />
        {!repeatsTitle(excerpt, row.title) && <MarkdownExcerpt text={excerpt} />}
        <p class="facts">
          <code>{row.uri}</code>
          {'snippet' in row ? (
            <>
              {row.heading && <span>{row.heading}</span>}
              <span>{t(SCOPES[row.scope])}</span>
              <Time of={row.updated_at} />
            </>
          ) : (
            <Facts of={row} />
          )}
        </p>
      </div>
    </li>
  );
}
