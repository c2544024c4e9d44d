// Facts, each with the control that suits its declared type.
import type { ReactNode } from 'react';
import type { Facts, Value } from '../../rpc/methods';
import { firstClick } from '../../shared/controls';
import { AgentLink, Bar } from '../parts';
import { useSession } from '../session';
import { Field } from './Field';
import { DEFAULT_LIST_LENGTH, factShape, initialValue, type FactShape } from './shape';

const MOST_OPEN = 8;

interface RowProps<T = Value> {
  name: string;
  value: T;
  shape: FactShape;
  onChange: (value: Value) => void;
}

function Row({ label, tool, ...field }: RowProps & { label: string; tool?: ReactNode }) {
  const { value, shape } = field;
  const { type, min, max } = shape;
  return (
    <div className="fact">
      <span className="row">
        <span className="clip" title={shape.description}>
          {label}
        </span>
        {tool}
      </span>
      <span className="row">
        {typeof value === 'number' && min !== undefined && max !== undefined && (
          <Bar share={(value - min) / (max - min)} />
        )}
        {type === 'agent' && value !== null && <AgentLink id={String(value)} />}
      </span>
      <Field {...field} />
    </div>
  );
}

function Collection({
  name,
  size,
  aside,
  children,
}: {
  name: string;
  size: number;
  aside: string;
  children: ReactNode;
}) {
  return (
    <details className="collection" role="group" aria-label={name} ref={(box) => void (box && openOnce(box, size))}>
      <summary>
        {name} <span className="muted">{aside}</span>
      </summary>
      {children}
    </details>
  );
}

/** A short one starts open. After that it is the user's to open and close. */
function openOnce(box: HTMLDetailsElement, size: number): void {
  if (!box.dataset.seen) {
    box.dataset.seen = 'true';
    box.open = size <= MOST_OPEN;
  }
}

function ListRows({ name, value: items, shape, onChange }: RowProps<Value[]>) {
  const { readOnly } = useSession();
  const [item, most] = [factShape(shape.of), shape.max ?? DEFAULT_LIST_LENGTH];
  const remove = (index: number) => (
    <button
      className="quiet small"
      aria-label={`Remove ${name}[${index}]`}
      onClick={firstClick(() => onChange(items.filter((_, at) => at !== index)))}
    >
      ✕
    </button>
  );
  return (
    <Collection name={name} size={items.length} aside={`list · ${items.length} of ${most}`}>
      {items.map((value, index) => (
        <Row
          key={index}
          name={`${name}[${index}]`}
          label={String(index)}
          tool={!readOnly && remove(index)}
          value={value}
          shape={item}
          onChange={(changed) => onChange(items.map((each, at) => (at === index ? changed : each)))}
        />
      ))}
      {!readOnly && items.length < most && (
        <button
          className="quiet small"
          aria-label={`Add to ${name}`}
          onClick={() => onChange([...items, initialValue(item)])}
        >
          + item
        </button>
      )}
    </Collection>
  );
}

/** A change names only its own entry, so the others are left as they are. */
function MapRows({ name, value: entries, shape, onChange }: RowProps<Facts>) {
  const keys = Object.keys(entries);
  return (
    <Collection name={name} size={keys.length} aside={`map · ${keys.length} keys`}>
      {Object.entries(entries).map(([key, value]) => (
        <Row
          key={key}
          name={`${name}.${key}`}
          label={key}
          value={value}
          shape={factShape(shape.of)}
          onChange={(changed) => onChange({ [key]: changed })}
        />
      ))}
    </Collection>
  );
}

interface Props {
  facts: Facts;
  /** As a brain declares them. */
  declared?: Record<string, unknown>;
  onChange: (facts: Facts) => void;
}

export function FactList({ facts, declared = {}, onChange }: Props) {
  return Object.entries(facts).map(([name, value]) => {
    const shape = factShape(Object.hasOwn(declared, name) ? declared[name] : value);
    const row = { name, shape, onChange: (changed: Value) => onChange({ [name]: changed }) };
    if (typeof value !== 'object' || value === null || shape.type === 'vec3') {
      return <Row key={name} {...row} label={name} value={value} />;
    }
    return Array.isArray(value) ? (
      <ListRows key={name} {...row} value={value} />
    ) : (
      <MapRows key={name} {...row} value={value} />
    );
  });
}
