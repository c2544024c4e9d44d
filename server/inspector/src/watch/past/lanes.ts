// An agent's history as stretches of time, in a lane for each machine, utility and channel.
import type { Action, HistoryEntry } from '../../rpc/methods';
import { entryText } from '../agent/historyText';

export interface Stretch {
  from: number;
  to: number;
  name: string;
  title: string;
  failed: boolean;
}

export type Lanes = Map<string, Stretch[]>;

function add(lanes: Lanes, lane: string, stretch: Stretch): void {
  lanes.set(lane, [...(lanes.get(lane) ?? []), stretch]);
}

const actionLane = (channel: string | undefined) => (channel ? `on ${channel}` : 'actions');

/** States and choices last until the next one. Actions are entered when they end. */
export function lanesOf(history: HistoryEntry[], running: Action[], now: number): Lanes {
  const [decisions, actions]: [Lanes, Lanes] = [new Map(), new Map()];
  for (const entry of history) {
    const { tick, action, result, count = 1 } = entry;
    const lane = entry.machine ?? entry.utility;
    const title = entryText(entry);
    if (lane !== undefined) {
      const last = decisions.get(lane)?.at(-1);
      if (last) {
        last.to = tick;
      }
      add(decisions, lane, { from: tick, to: now, name: entry.to ?? '', title, failed: false });
    } else if (action !== undefined) {
      const name = count > 1 ? `${action} ×${count}` : action;
      const failed = result === 'failed' || result === 'timeout';
      add(actions, actionLane(entry.channel), {
        from: entry.started ?? tick,
        to: entry.last_tick ?? tick,
        name,
        title,
        failed,
      });
    }
  }
  for (const { name, channel, started = now } of running) {
    const lane = actionLane(channel === 'main' ? undefined : channel);
    add(actions, lane, { from: started, to: now, name, title: `${name}, running`, failed: false });
  }
  return new Map([...decisions, ...actions]);
}
