// A level's shapes as canvas paths in the world's units, one floor at a time.
import type { LevelShapes, Vector } from '../../rpc/methods';
import type { Camera, Place } from './camera';
import type { Theme } from './draw';

/** What lies within this of a floor's height belongs to it. */
export const HEADROOM = 1.5;
const LABEL_PIXELS = 24;

type Pen = CanvasRenderingContext2D;
type Numbers = (number | null)[];

export interface Plan {
  floor: Path2D;
  edges: Path2D;
  walls: Path2D;
  parts: (LevelShapes['parts'][number] & { path: Path2D; centre: Place; size: number })[];
}

/** All that is drawn under the agents. */
export interface Ground {
  plan?: Plan;
  closed: string[];
  sight?: number[];
  /** A path that the user asked for. */
  way?: Vector[];
}

function groupsOf<T>(numbers: T[], size: number): T[][] {
  return Array.from({ length: numbers.length / size }, (_, index) => numbers.slice(index * size, (index + 1) * size));
}

const axis = (points: Numbers, index: number) => points.filter((_, at) => at % 3 === index).map(Number);
const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

function trace(path: Path2D, points: Numbers): Path2D {
  for (let at = 0; at < points.length; at += 3) {
    path[at ? 'lineTo' : 'moveTo'](points[at] ?? 0, points[at + 2] ?? 0);
  }
  return path;
}

function isOn(floor: number | undefined, points: Numbers): boolean {
  return floor === undefined || points.some((y, at) => at % 3 === 1 && (y === null || Math.abs(y - floor) < HEADROOM));
}

function areaOf([ax = 0, , az = 0, bx = 0, , bz = 0, cx = 0, , cz = 0]: number[]): number {
  return Math.abs((bx - ax) * (cz - az) - (cx - ax) * (bz - az)) / 2;
}

/** The heights at which most of the floor lies, from the lowest. Stairs belong to the floors that they join. */
export function floorsOf({ floor }: LevelShapes): number[] {
  const areas = new Map<number, number>();
  for (const triangle of groupsOf(floor, 9)) {
    const heights = axis(triangle, 1);
    const height = Math.round(10 * mean(heights)) / 10;
    if (Math.max(...heights) - Math.min(...heights) < HEADROOM / 2) {
      areas.set(height, (areas.get(height) ?? 0) + areaOf(triangle));
    }
  }
  const floors: number[] = [];
  for (const [height] of [...areas].sort((a, b) => b[1] - a[1])) {
    if (floors.every((other) => Math.abs(other - height) >= HEADROOM)) {
      floors.push(height);
    }
  }
  return floors.sort((a, b) => a - b);
}

export function planOf(shapes: LevelShapes, floor: number | undefined): Plan {
  const pathOf = (numbers: number[], corners: number) =>
    groupsOf(numbers, 3 * corners)
      .filter((points) => isOn(floor, points))
      .reduce(trace, new Path2D());
  const parts = shapes.parts
    .filter(({ points }) => isOn(floor, points))
    .map((part) => {
      const [xs, zs] = [axis(part.points, 0), axis(part.points, 2)];
      const path = trace(new Path2D(), [...part.points, ...(part.kind === 'zone' ? part.points.slice(0, 3) : [])]);
      const size = Math.hypot(Math.max(...xs) - Math.min(...xs), Math.max(...zs) - Math.min(...zs));
      return { ...part, path, centre: { x: mean(xs), z: mean(zs) }, size };
    });
  return { floor: pathOf(shapes.floor, 3), edges: pathOf(shapes.edges, 2), walls: pathOf(shapes.walls, 2), parts };
}

function strokeOf(kind: string, closed: boolean, theme: Theme): [string, number, number[]] {
  const styles: Record<string, [string, number, number[]]> = {
    zone: [`${theme.good}77`, 1, []],
    line: [theme.info, 1.5, []],
    link: [theme.link, 1.5, [2, 4]],
    door: closed ? [theme.bad, 4, []] : [theme.good, 2, [3, 3]],
  };
  return styles[kind] ?? [theme.muted, 1, []];
}

function drawShapes(pen: Pen, scale: number, { plan, closed, sight, way }: Ground, theme: Theme): void {
  const stroke = (path: Path2D, [colour, pixels, dashes]: ReturnType<typeof strokeOf>) => {
    pen.strokeStyle = colour;
    pen.lineWidth = pixels / scale;
    pen.setLineDash(dashes.map((dash) => dash / scale));
    pen.stroke(path);
  };
  const fill = (path: Path2D, colour: string) => {
    pen.fillStyle = colour;
    pen.fill(path);
  };
  // The dots are painted first, as pixels. They are brighter than these, and so stay on top.
  pen.globalCompositeOperation = 'lighten';
  if (plan) {
    fill(plan.floor, theme.floor);
    fill(trace(new Path2D(), sight ?? []), theme.sight);
    pen.globalCompositeOperation = 'source-over';
    stroke(plan.edges, [`${theme.info}66`, 1, []]);
    stroke(plan.walls, [theme.wall, 1.5, []]);
    plan.parts.forEach(({ kind, name, path }) => stroke(path, strokeOf(kind, closed.includes(name ?? ''), theme)));
    stroke(trace(new Path2D(), way?.flat() ?? []), [theme.info, 2.5, []]);
  }
}

export function drawGround(pen: Pen, camera: Camera, ground: Ground, theme: Theme): void {
  pen.save();
  pen.transform(camera.scale, 0, 0, camera.scale, camera.left(0), camera.top(0));
  drawShapes(pen, camera.scale, ground, theme);
  pen.restore();
  pen.font = `10px ${theme.font}`;
  for (const { kind, name, centre, size } of ground.plan?.parts ?? []) {
    if (name && size * camera.scale > LABEL_PIXELS) {
      const closed = kind === 'door' && ground.closed.includes(name);
      pen.fillStyle = strokeOf(kind, closed, theme)[0].slice(0, 7);
      pen.fillText(closed ? `${name} (closed)` : name, camera.left(centre.x) + 6, camera.top(centre.z) - 6);
    }
  }
}
