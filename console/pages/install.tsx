import type { VNode } from 'preact';
import { installCommandsFor } from '../../site/commands.ts';
import type { RouteOutput } from '../../src/protocol/routes.ts';
import { quoteForSh } from '../../src/system/shell-quote.ts';
import { HUB_URL } from '../api.ts';
import { t } from '../language.ts';
import { useRoute } from '../loading.ts';
import { Copyable } from '../ui/controls.tsx';
import { Page, Section } from '../ui/layout.tsx';
import { Loaded, Prose } from '../ui/messages.tsx';
import { useFollowsTeam } from '../which-hub.ts';

const LOOPBACK = ['127.0.0.1', 'localhost', '[::1]'];

function OnlyHere({ isLocal }: { isLocal: boolean }): VNode {
  const isMember = useFollowsTeam();
  const text = isMember
    ? t("This is your own machine's hub. The commands that join your team are in its console: `memhub console --team`.")
    : isLocal
      ? t(
          'This address works only on this machine. For colleagues, run `memhub serve` where they can reach it, and open the console there.',
        )
      : t(
          'This address works only on this machine. Set `public_url` on the hub to one that colleagues can reach, and restart it.',
        );
  return (
    <p class="notice">
      <Prose text={text} />
    </p>
  );
}

function Steps(hub: RouteOutput<'hubAddress'>): VNode {
  const url = hub.is_public ? hub.url : HUB_URL;
  // Behind a proxy's sub-path, the hub's installers do not know their own address.
  const { sh, powershell } = installCommandsFor(url, url === hub.url ? [] : [['MEMHUB_SITE_URL', url]]);
  return (
    <>
      {LOOPBACK.includes(new URL(url).hostname) && <OnlyHere isLocal={hub.is_local} />}
      <Section title={t('1. Get memhub')} about={t('Skip this if it is already installed.')}>
        <p class="quiet">{t('macOS and Linux')}</p>
        <Copyable text={sh} />
        <p class="quiet">Windows PowerShell</p>
        <Copyable text={powershell} />
      </Section>
      <Section
        title={t('2. Sign in, and connect your agents')}
        about={t(
          "The machine keeps a copy of the team's memories and rules, so recall works offline. Private notes and prompts stay on it.",
        )}
      >
        <Copyable text={`memhub setup --team ${quoteForSh(url)}`} />
      </Section>
      <Section
        title={t('For CI and thin clients')}
        about={t('These keep no copy, and send every prompt to this hub. Take the key from the Keys page.')}
      >
        <Copyable text={`memhub setup --base-url ${quoteForSh(url)} --api-key KEY --yes`} />
      </Section>
    </>
  );
}

export function Install(): VNode {
  return (
    <Page title={t('Install')} about={t("Two commands connect a machine's agents to this hub.")}>
      <Loaded from={useRoute('hubAddress', {})}>{(hub) => <Steps {...hub} />}</Loaded>
    </Page>
  );
}
