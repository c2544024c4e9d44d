// How a node of a live agent's tree stands.
import type { NodeReport } from '../rpc/methods';
import { Badge, type Tone } from './controls';

const STATUSES: Record<string, [Tone, string]> = {
  running: ['accent', 'It is running'],
  suspended: ['warn', 'Its tree was left, and will resume here'],
  done: ['good', 'It last ended as done'],
  failed: ['bad', 'It last failed'],
  cancelled: ['plain', 'It was last cancelled'],
};

function progressOf({ wait, timeout, cooldown, retries, passes, item, items }: NodeReport): string {
  return [
    wait && `${wait.toFixed(1)} s left`,
    timeout && `times out in ${timeout.toFixed(1)} s`,
    cooldown && `cools for ${cooldown.toFixed(1)} s`,
    retries && `try ${retries + 1}`,
    passes && `pass ${passes + 1}`,
    items && `${(item ?? 0) + 1} of ${items}`,
  ]
    .filter(Boolean)
    .join(' · ');
}

export function NodeStatus({ report }: { report: NodeReport }) {
  const [tone, meaning] = STATUSES[report.status] ?? [];
  return (
    <>
      {progressOf(report) && <span className="progress muted">{progressOf(report)}</span>}
      {tone && (
        <Badge tone={tone} title={meaning}>
          {report.status}
        </Badge>
      )}
    </>
  );
}
