import { expect, test } from 'vitest';
import { suiteBrowser } from '../support/browser.ts';
import { checkoutOf, REFUNDS } from '../support/git-kb.ts';
import { describeWith } from '../support/programs.ts';

describeWith(['chromium', 'playwright'], "a repository's memories in the console", () => {
  const open = suiteBrowser();

  test('one is read-only, and names its file', async () => {
    const { json, put, listed } = await checkoutOf();
    put('refunds.md', `# Refund keys\n\n${REFUNDS}`);
    await listed();
    const { follow, named, sees, shoot } = await open((await json(['console', '--print'])).url);
    await follow('Memories');
    await sees('from the repository');
    await named('link', 'Refund keys').click();
    await sees('This is the repository’s file .memhub/memories/refunds.md');
    expect(await named('button', 'Edit').count()).toBe(0);
    await shoot('console-git-memory');
  });
});
