// Small controls that every view uses. Their styles are in theme.css.
import type { MouseEvent, ReactNode } from 'react';

export type Tone = 'plain' | 'accent' | 'good' | 'warn' | 'bad';

export function Badge({ tone = 'plain', title, children }: { tone?: Tone; title?: string; children: ReactNode }) {
  return (
    <span className={`badge ${tone}`} title={title}>
      {children}
    </span>
  );
}

interface SegmentedProps<T> {
  label: string;
  options: readonly T[];
  value: T;
  onChange: (value: T) => void;
}

/** A row of tabs, of which one is chosen. */
export function Segmented<T extends string>({ label, options, value, onChange }: SegmentedProps<T>) {
  return (
    <div className="segmented" role="tablist" aria-label={label}>
      {options.map((option) => (
        <button key={option} role="tab" aria-selected={option === value} onClick={() => onChange(option)}>
          {option}
        </button>
      ))}
    </div>
  );
}

export function Section({ title, aside, children }: { title: string; aside?: ReactNode; children: ReactNode }) {
  return (
    <section className="section" aria-label={title}>
      <header>
        <h3 className="clip">{title}</h3>
        {aside}
      </header>
      {children}
    </section>
  );
}

/** For a button that removes or confirms: the second click of a double click may land on what took another's place. */
export function firstClick(handle: () => void): (event: MouseEvent) => void {
  return (event) => event.detail <= 1 && handle();
}

export function Empty({ children }: { children: ReactNode }) {
  return <p className="empty">{children}</p>;
}
