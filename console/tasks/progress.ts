import { useEffect, useState } from 'preact/hooks';
import type { TaskOutput } from '../../src/protocol/tasks.ts';
import { call, hasCode } from '../api.ts';
import type { Loading } from '../loading.ts';

/** The hub wakes a waiting request for the task's changes, but not when its node comes or goes. */
const WAIT_MS = 4000;
/** A network that is cut may leave a request hanging. */
const REPLY_MS = 30_000;
const RETRY_MS = 1000;
const FINAL_ERRORS = ['not_found', 'invalid_input', 'forbidden', 'auth_failed'];

export type Progress = Omit<TaskOutput, 'output'> & { text: string };
type State = Loading<Progress> & { isCutOff?: boolean };

const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

/** The task and its output so far, long-polled until the task ends. After an outage it goes on from where it was. */
export function useProgress(id: string): State {
  const [state, setState] = useState<State>({});

  async function follow(left: AbortSignal): Promise<void> {
    let [after, text, wait_ms] = [0, '', 0];
    while (!left.aborted) {
      try {
        const signal = AbortSignal.any([left, AbortSignal.timeout(REPLY_MS)]);
        const { output, ...progress } = await call('readTaskOutput', { id, after, wait_ms }, signal);
        text += output.map((piece) => piece.text).join('');
        [after, wait_ms] = [output.at(-1)?.seq ?? after, WAIT_MS];
        setState({ data: { ...progress, text } });
        if (!progress.complete) continue;
        // "Lost" may be the hub's guess, which the node corrects if it comes back.
        if (progress.task.status !== 'lost') return;
        await pause(WAIT_MS);
      } catch (error) {
        const isFinal = FINAL_ERRORS.some((code) => hasCode(error, code));
        setState(({ data }) => (data && !isFinal ? { data, isCutOff: true } : { data, error }));
        if (isFinal) return;
        wait_ms = 0;
        await pause(RETRY_MS);
      }
    }
  }

  useEffect(() => {
    const leaving = new AbortController();
    void follow(leaving.signal);
    return () => leaving.abort();
  }, [id]);
  return state;
}
