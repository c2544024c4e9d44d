// Numbers as people read them. None but zero shows as 0.

const whole = new Intl.NumberFormat('en');

export function count(number: number): string {
  return whole.format(number);
}

/** About three digits. The daemon writes a number that is not finite as null. */
export function brief(number: number | null): string {
  if (number === null) {
    return '∞';
  }
  return String(Number(Math.abs(number) >= 100 ? number.toFixed(0) : number.toPrecision(3)));
}

/** Three decimals, or four digits of a smaller number. */
export function precise(number: number): string {
  return String(Number(Math.abs(number) >= 1 ? number.toFixed(3) : number.toPrecision(4)));
}

/** Two decimals, so that a column of them holds still. */
export function scoreText(score: number): string {
  return score !== 0 && Math.abs(score) < 0.005 ? String(Number(score.toPrecision(1))) : score.toFixed(2);
}
