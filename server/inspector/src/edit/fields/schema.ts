// The brain format as the daemon describes it. Forms are made from this, so they know every key.
import { parse } from '../model/parse';
import { members, type Path, type Value } from '../model/value';

export interface Schema {
  $ref?: string;
  definitions?: Record<string, Schema>;
  title?: string;
  description?: string;
  type?: string | string[];
  enum?: string[];
  then?: { enum?: string[] };
  items?: Schema;
  minItems?: number;
  properties?: Record<string, Schema | true>;
  additionalProperties?: Schema | false;
  required?: string[];
}

export function allows(schema: Schema, type: string): boolean {
  return [schema.type].flat().includes(type);
}

function stepInto(schema: Schema, step: string | number): Schema {
  if (typeof step === 'number') {
    return schema.items ?? {};
  }
  const known = schema.properties && Object.hasOwn(schema.properties, step) ? schema.properties[step] : undefined;
  return (known !== true && known) || schema.additionalProperties || {};
}

export function schemaAt(root: Schema, path: Path): Schema {
  return path.reduce<Schema>((outer, step) => {
    const { $ref, ...schema } = stepInto(outer, step);
    return { ...($ref && root.definitions?.[$ref.slice($ref.lastIndexOf('/') + 1)]), ...schema };
  }, root);
}

/** All that it may be, if that is a short list. */
export function choicesOf(schema: Schema): Value[] | undefined {
  const words = schema.enum ?? (allows(schema, 'integer') ? undefined : schema.then?.enum);
  const flags = allows(schema, 'boolean') ? [true, false] : [];
  return words || schema.type === 'boolean' ? [...flags, ...(words ?? [])] : undefined;
}

export function defaultOf(schema: Schema): string | undefined {
  return /Default: (.*?)\.?$/.exec(schema.description ?? '')?.[1]?.replaceAll('`', '');
}

/** What typed text stands for: a literal where the key takes one, and otherwise a string. */
export function valueOfText(schema: Schema, text: string): Value {
  const parsed = parse(`{"typed": ${text}\n}`);
  const value =
    parsed.flaw || parsed.value.size > 1 || /\/[/*]|,\s*$/.test(text) ? undefined : parsed.value.get('typed');
  const unknown = schema.type === undefined;
  if (typeof value === 'number' && (unknown || allows(schema, 'number') || allows(schema, 'integer'))) {
    return value;
  }
  if (typeof value === 'boolean' && (unknown || allows(schema, 'boolean'))) {
    return value;
  }
  if (Array.isArray(value) && (unknown || allows(schema, 'array'))) {
    return value;
  }
  if (value instanceof Map && unknown) {
    return value;
  }
  return value === null && allows(schema, 'null') ? null : text;
}

/** Something to start from. */
export function blankOf(schema: Schema): Value {
  if (allows(schema, 'array') && schema.items?.type === 'string' && !allows(schema, 'string')) {
    return [];
  }
  if (schema.type === 'object') {
    return members(Object.fromEntries((schema.required ?? []).map((key) => [key, blankOf(schemaAt(schema, [key]))])));
  }
  if (schema.type === 'array') {
    return [];
  }
  return choicesOf(schema)?.[0] ?? (allows(schema, 'string') ? '' : 0);
}
