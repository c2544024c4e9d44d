// Values as people read them.
import type { Facts, Value } from '../rpc/methods';
import { brief } from '../shared/numbers';

export { brief, count } from '../shared/numbers';

export function valueText(value: Value, ofNumber: (number: number) => string = brief): string {
  if (Array.isArray(value)) {
    return value.map((part) => valueText(part, ofNumber)).join(', ');
  }
  return typeof value === 'number' ? ofNumber(value) : String(value ?? '');
}

/** The values of an action's `for`. */
export function paramsText(params: Facts): string {
  return Object.values(params)
    .map((value) => valueText(value))
    .join(' · ');
}

export function clipped(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most - 1)}…` : text;
}
