// The colours and the type that the canvases use.
import type { Category, View } from '../../rpc/methods';

// prettier-ignore
const BRIGHT = [
  '#f2c14e', '#5aa9ff', '#ff7a6b', '#4fd1a1', '#c58bff', '#ff9f45', '#4dd6ee', '#f783bd', '#b5dd58', '#8f96ff',
  '#e8d9b5', '#2fa8a0', '#d9576f', '#a9cdf5',
];
const DIM = ['#857358', '#3f7556', '#86594d', '#55679a', '#7d5688', '#417782'];
const NEUTRAL = '#6b7587';

export type Coloured = Category & { colour: string };
export type ColouredView = Omit<View, 'categories'> & { categories: Coloured[] };

export function labelOf({ name, passive, brain }: Category): string {
  return name ?? (passive ? brain : 'none');
}

/** Gives colours to names as they first appear, and keeps them. */
export class Palette {
  private readonly bright = new Map<string, number>();
  private readonly dim = new Map<string, number>();

  paint(view: View): ColouredView {
    return { ...view, categories: view.categories.map((category) => ({ ...category, colour: this.of(category) })) };
  }

  colourOf(name: string): string {
    return this.of({ name, passive: false });
  }

  private of({ name, passive }: Pick<Category, 'name' | 'passive'>): string {
    if (name === null) {
      return NEUTRAL;
    }
    const [given, colours] = passive ? [this.dim, DIM] : [this.bright, BRIGHT];
    const number = given.get(name) ?? given.size;
    given.set(name, number);
    return colours[number % colours.length] ?? NEUTRAL;
  }
}

/** The value of one of theme.css's variables, for a canvas. */
export function themeColour(variable: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(variable).trim();
}

export function themeFont(): string {
  return getComputedStyle(document.documentElement).fontFamily;
}
