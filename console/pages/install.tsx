import type { VNode } from 'preact';
import { installCommandsFor } from '../../site/commands.ts';
import { quoteForSh } from '../../src/system/shell-quote.ts';
import { HUB_URL } from '../api.ts';
import { Copyable } from '../ui/controls.tsx';
import { Page, Section } from '../ui/layout.tsx';
import { Prose } from '../ui/messages.tsx';

const IS_LOOPBACK = ['127.0.0.1', 'localhost', '[::1]'].includes(location.hostname);

export function Install(): VNode {
  const { sh, powershell } = installCommandsFor(HUB_URL);
  return (
    <Page title="Install" about="Two commands connect a machine's agents to this hub.">
      {IS_LOOPBACK && (
        <p class="notice">
          <Prose text="This address works only on this machine. For colleagues, run `memhub serve` where they can reach it, and open the console there." />
        </p>
      )}
      <Section title="1. Get memhub">
        <p class="quiet">macOS and Linux</p>
        <Copyable text={sh} />
        <p class="quiet">Windows PowerShell</p>
        <Copyable text={powershell} />
      </Section>
      <Section
        title="2. Sign in, and connect your agents"
        about="Setup detects your agents, and shows its changes before making them."
      >
        <Copyable text="memhub setup" />
      </Section>
      <Section
        title="If memhub is already installed"
        about="`memhub sync` then copies that machine's memories here, where they stay private."
      >
        <Copyable text={`memhub login --base-url ${quoteForSh(HUB_URL)}`} />
      </Section>
    </Page>
  );
}
