// The Runtime process, from taking its lock to shutting down.
import { existsSync, rmSync, watchFile } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { attempt } from 'es-toolkit';
import { homePath } from '../client/paths.ts';
import { loadSettings } from '../client/settings.ts';
import type { Caller } from '../client/workspace.ts';
import { messageOf } from '../protocol/errors.ts';
import { VERSION } from '../protocol/version.ts';
import { writePrivate } from '../system/files.ts';
import { fileLog } from '../system/log.ts';
import { dropLowMemoryVariables } from '../system/low-memory.ts';
import { within } from '../system/time.ts';
import { CheckoutChecks } from './checkout-checks.ts';
import { scheduleConnectors } from './connectors/scheduler.ts';
import { TurnEnds } from './connectors/turn-ends.ts';
import { openHookSocket } from './hook-socket.ts';
import { learnDaily } from './lessons/schedule.ts';
import { currentTarget, keepConnected, nodeKeyOf, type NodeStatus } from './node-link.ts';
import { hookTimeoutFile, readSavedStart, runtimeDaemon, type RuntimeDetails, type RuntimeOptions } from './state.ts';
import { TaskEnvironment } from './tasks/environment.ts';
import { TaskRunner } from './tasks/runner.ts';
import { TeamLink } from './team-link.ts';

const WAIT_FOR_LOCK_MS = 3000;
const FINISH_HOOKS_MS = 2000;

/** Resolves when the Runtime has stopped, or early if another Runtime holds the lock. */
export async function serveRuntime(options: RuntimeOptions): Promise<void> {
  const lock = await runtimeDaemon().acquire(WAIT_FOR_LOCK_MS);
  if (!lock) return;
  dropLowMemoryVariables();
  const log = fileLog(homePath('runtimeLog'));
  process.on('uncaughtException', (error) => log(`unexpected: ${error.stack}`));
  let stop = (): void => {};
  const stopRequested = new Promise<void>((resolve) => (stop = resolve));

  try {
    const taskEnvironment = new TaskEnvironment();
    const stopping = new AbortController();
    const checks = new CheckoutChecks(log, stopping.signal);
    const turnEnds = new TurnEnds();
    const onEvent: Caller['onEvent'] = (event, workspace) => {
      checks.notice(event, workspace);
      turnEnds.notice(event);
    };
    const { server, socket } = await openHookSocket({ stop, taskEnvironment, onEvent }, log);
    let reported: Omit<RuntimeDetails, 'socket'> | undefined;
    const report = (change: NodeStatus | Pick<RuntimeDetails, 'team'>): void => {
      const state = { ...reported!, ...change };
      try {
        if (!isDeepStrictEqual(state, reported)) lock.publish({ socket, ...state });
        reported = state;
      } catch (error) {
        // On a full disk, a Runtime that commands can already find goes on answering hooks.
        if (!reported) throw error;
      }
    };
    await publishHookTimeout();
    watchFile(homePath('settings'), { interval: 1000 }, () =>
      publishHookTimeout().catch((error) => log(messageOf(error))),
    );
    writePrivate(homePath('runtimePid'), `${process.pid}\n`);
    lock.onShutdown(stop);
    report({ node_key: nodeKeyOf(currentTarget(), options), gateway: { connected: false } });

    // A hook may have launched this process just before `runtime stop`, which then found nothing to stop.
    if (readSavedStart().stopped) return;
    log(`memhub ${VERSION} Runtime started`);
    const tasks = new TaskRunner((await loadSettings(process.env)).settings.task_slots, taskEnvironment, log);
    await tasks.recover();
    if (!options.skipConnectors) {
      scheduleConnectors(log, stopping.signal, turnEnds);
      void learnDaily(() => taskEnvironment.build(), log, stopping.signal);
    }
    const team = new TeamLink(log);
    await Promise.race([
      stopRequested,
      keepConnected(options, tasks, report, log, team.onLocalChange),
      team.keepConnected(options, tasks, (state) => report({ team: state })),
    ]);
    stopping.abort();
    await Promise.all([tasks.close(), within(FINISH_HOOKS_MS, new Promise((resolve) => server.close(resolve)))]);
    log('stopped');
  } catch (error) {
    log(messageOf(error));
    runtimeDaemon().reportFailure(error);
  } finally {
    attempt(() => lock.isIntact() && rmSync(homePath('runtimePid')));
    lock.release();
  }
}

/** The launcher is a shell script that cannot read the settings, so it gets the hook timeout from this file. */
async function publishHookTimeout(): Promise<void> {
  const { settings } = await loadSettings({});
  if (existsSync(homePath('run'))) writePrivate(hookTimeoutFile(), `${settings.hook_timeout_ms}\n`);
}
