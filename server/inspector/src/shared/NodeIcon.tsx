// The sign of each kind of node in a behaviour tree.

const DRAWINGS: Record<string, string> = {
  sequence: 'M2,7 H12 M8.5,3.5 L12,7 L8.5,10.5',
  selector: 'M4.3,4.8 C4.3,1.4 9.9,1.4 9.9,4.8 C9.9,7 7,6.6 7,9 M7,11.7 V11.8',
  parallel: 'M2,4.3 H12 M9.8,2.2 L12,4.3 L9.8,6.2 M2,9.7 H12 M9.8,7.8 L12,9.7 L9.8,11.8',
  for: 'M11.3,8.4 A4.5,4.5 0 1 1 10.6,4.3 M11,1.6 V4.6 H8',
  run: 'M4,2.6 L11.4,7 L4,11.4 Z',
  if: 'M7,1.8 L12.2,7 L7,12.2 L1.8,7 Z',
  do: 'M3,5 H11 M3,9 H11',
  wait: 'M7,2 A5,5 0 1 0 7.01,2 M7,4.4 V7.2 H9.3',
  wait_for: 'M8,1.6 L3.4,8 H7 L6,12.4 L10.6,6 H7 Z',
};

export function NodeIcon({ kind }: { kind: string | undefined }) {
  return (
    <svg className={`node-icon is-${kind ?? 'unknown'}`} viewBox="-3 -3 20 20" aria-hidden>
      <path d={DRAWINGS[kind ?? ''] ?? 'M7,2.5 V8 M7,11.4 V11.5'} />
    </svg>
  );
}
