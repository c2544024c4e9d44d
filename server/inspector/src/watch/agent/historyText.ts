// An entry of an agent's history, in words.
import type { HistoryEntry } from '../../rpc/methods';
import { brief, valueText } from '../format';

export function subjectOf({ goal, action, to, count }: HistoryEntry): string {
  return `${goal ?? action ?? to ?? 'nothing'}${count ? ` ×${count}` : ''}`;
}

/** Why it happened, or how it ended. */
export function detailOf(entry: HistoryEntry): string {
  const { cause, when, score, runner_up, runner_up_score = 0, result, target, position } = entry;
  if (score !== undefined) {
    return runner_up ? `${brief(score)}, against ${brief(runner_up_score)} for ${runner_up}` : brief(score);
  }
  if (result !== undefined) {
    const aim = position ? valueText(position) : target === null ? 'an agent that has gone' : target;
    return aim === undefined ? result : `${result}, at ${aim}`;
  }
  if (when === undefined) {
    return cause ?? '';
  }
  return cause === 'when' ? when : cause === 'else' ? `not (${when})` : `${cause}, ${when}`;
}

export function entryText(entry: HistoryEntry): string {
  return [subjectOf(entry), detailOf(entry)].filter(Boolean).join(': ');
}
