// The control for one value. It updates live, except while it is being typed in.
import { useState } from 'react';
import { hasAgent } from '../../rpc/agents';
import { messageOf } from '../../rpc/client';
import type { Value } from '../../rpc/methods';
import { precise } from '../../shared/numbers';
import { valueText } from '../format';
import { useSession } from '../session';
import { parseValue, type FactShape } from './shape';

interface Props {
  name: string;
  value: Value;
  shape: FactShape;
  onChange: (value: Value) => void;
}

function TextField({ name, value, shape, onChange }: Props) {
  const { rpc, world, readOnly } = useSession();
  // Only what was typed is sent. Text that does not fit stays, with its problem, to be mended.
  const [draft, setDraft] = useState<{ text: string; typed: boolean; problem?: string }>();
  const shown = valueText(value, precise);
  const submit = async (text: string): Promise<void> => {
    const typed = parseValue(text, shape.type);
    // The daemon would store an unknown id as null.
    if (shape.type === 'agent' && typed !== null && !(await hasAgent(rpc, world, text))) {
      throw new Error(`No agent has the id “${text}”.`);
    }
    setDraft(undefined);
    onChange(typed);
  };
  return (
    <>
      <input
        aria-label={name}
        aria-invalid={draft?.problem !== undefined}
        disabled={readOnly}
        spellCheck={false}
        placeholder={shape.type === 'agent' ? 'nobody' : undefined}
        value={draft?.text ?? shown}
        onFocus={() => setDraft(draft ?? { text: shown, typed: false })}
        onChange={(event) => setDraft({ text: event.target.value, typed: true })}
        onBlur={() => {
          if (draft?.typed) {
            submit(draft.text).catch((error: unknown) => setDraft({ ...draft, problem: messageOf(error) }));
          } else {
            setDraft(undefined);
          }
        }}
        onKeyDown={(event) => {
          if (event.key === 'Enter') {
            event.currentTarget.blur();
          } else if (event.key === 'Escape') {
            setDraft({ text: shown, typed: false });
          }
        }}
      />
      {draft?.problem && (
        <p className="note error" role="alert">
          {draft.problem} It is still {shown || 'nobody'}.
        </p>
      )}
    </>
  );
}

export function Field(props: Props) {
  const { name, value, shape, onChange } = props;
  const common = { 'aria-label': name, disabled: useSession().readOnly };
  if (shape.type === 'bool') {
    return <input type="checkbox" {...common} checked={value === true} onChange={() => onChange(!value)} />;
  }
  if (!shape.values) {
    return <TextField {...props} />;
  }
  return (
    <select {...common} value={String(value)} onChange={(event) => onChange(event.target.value)}>
      {shape.values.map((label) => (
        <option key={label} value={label}>
          {label}
        </option>
      ))}
    </select>
  );
}
