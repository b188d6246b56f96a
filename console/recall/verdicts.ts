// Why a candidate came up or did not, in the words of `memhub recall`.
import type { JudgedHit, Phase, Verdict } from '../../src/protocol/recall.ts';
import { type Phrase, t } from '../language.ts';

export type Judgement = Pick<JudgedHit, 'verdict' | 'corrected' | 'evidence' | 'needed'> &
  Partial<Pick<JudgedHit, 'matched_terms' | 'similarity'>>;

export const PHASES: Record<Phase, Phrase> = { prompt: 'Prompts', error: 'Errors', file: 'Files', command: 'Commands' };

const VERDICTS: Record<Verdict, Phrase> = {
  injected: 'Injected',
  weak_match: 'Left out: too weak a match',
  outranked: 'Left out: others match better',
  replaced: 'Left out: a newer note replaces it',
  duplicate: 'Left out: another note here says the same',
  already_shown: 'Left out: already shown in that session',
  marked_wrong: 'Left out: you marked it as wrong here',
};

export function reasonOf({ verdict, corrected }: Judgement): string {
  if (verdict === 'injected' && corrected)
    return corrected.is_same
      ? t('Injected: you said that it should have come up here')
      : t('Injected: you said that it should have come up for a prompt like this');
  if (verdict === 'marked_wrong' && !corrected?.is_same)
    return t('Left out: you marked it as wrong for a prompt like this');
  return t(VERDICTS[verdict]);
}

export function evidenceOf({ matched_terms = [], similarity, evidence, needed }: Judgement, phase: Phase): string[] {
  const words = matched_terms.join(', ');
  return [
    words && t(phase === 'file' || phase === 'command' ? 'tied to {words}' : 'matched {words}', { words }),
    similarity === undefined ? '' : t('similarity {similarity}', { similarity }),
    t('{evidence}% likely to fit, needs {needed}%', {
      evidence: Math.round(100 * evidence),
      needed: Math.round(100 * needed),
    }),
  ].filter(Boolean);
}
