// What other tools call a command. These are suggested and never run: a wrong guess at `rm` would delete something.

/** The words that people type, and the commands that they may mean, the most likely first. */
// prettier-ignore
const SYNONYMS: [typed: string, meant: string][] = [
  ['rm remove delete del drop erase destroy purge forget revoke', 'forget remove revoke unset uninstall cancel unlink disallow disable'],
  ['add new create save remember note put write insert', 'memorize add create install set run link allow enable'],
  ['show cat read view open print info inspect describe get', 'get status logs list'],
  ['ls list', 'list status'],
  ['find grep lookup search', 'search list'],
  ['edit change modify rename update', 'set edit'],
  ['pin unpin move mv', 'edit'],
  ['undo undelete recover revert', 'restore rollback'],
  ['ask', 'query'],
  ['upgrade', 'update'],
  ['signin sign-in', 'login'],
  ['settings', 'config'],
];

/** The command among `available` that `typed` is another word for: `rm` is `forget`, and under `key` it is `revoke`. */
export function synonymOf(typed: string, available: string[]): string | undefined {
  const [, meant = ''] = SYNONYMS.find(([words]) => words.split(' ').includes(typed.toLowerCase())) ?? [];
  return meant.split(' ').find((name) => available.includes(name));
}
