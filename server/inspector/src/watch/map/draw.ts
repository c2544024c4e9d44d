// Paints the map's parts on a canvas, in CSS pixels.
import type { Id } from '../../rpc/methods';
import { clipped } from '../format';
import type { Camera, Place } from './camera';
import { themeColour, themeFont } from './colours';
import { between, type Crowd } from './crowd';
import type { Brush, Ink, Raster } from './raster';

type Pen = CanvasRenderingContext2D;

const GRID_PIXELS = 70;
// The canvas paints between pixels, so that slow dots glide, but it is too slow for more than these.
const MOST_SMOOTH = 500;
const BEHIND_FOLLOWED = 0.7; // the crowd's opacity
const MOST_NAMED = 30;
const FADES_IN = 0.4; // of the time between samples

export interface Stop extends Place {
  label: string;
  /** The turns on the way to it. */
  via?: Place[];
}

export function readTheme() {
  return {
    ground: themeColour('--ground'),
    muted: themeColour('--muted'),
    text: themeColour('--text'),
    accent: themeColour('--accent'),
    info: themeColour('--info'),
    good: themeColour('--good'),
    bad: themeColour('--bad'),
    link: themeColour('--tree'),
    floor: themeColour('--floor'),
    sight: themeColour('--sight'),
    wall: themeColour('--wall'),
    font: themeFont(),
  };
}
export type Theme = ReturnType<typeof readTheme>;

export function drawGrid(pen: Pen, camera: Camera, theme: Theme): void {
  const { width, height } = camera;
  const least = GRID_PIXELS / camera.scale;
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = decade * ([1, 2, 5].find((times) => times * decade >= least) ?? 10);
  const corner = camera.placeAt(0, 0);
  pen.font = `10px ${theme.font}`;
  for (let line = 0; line <= Math.max(width, height) / GRID_PIXELS; line++) {
    const [x, z] = [(Math.ceil(corner.x / step) + line) * step, (Math.ceil(corner.z / step) + line) * step];
    const [left, top] = [Math.round(camera.left(x)), Math.round(camera.top(z))];
    pen.fillStyle = `${theme.muted}12`;
    pen.fillRect(left, 0, 1, height);
    pen.fillRect(0, top, width, 1);
    pen.fillStyle = `${theme.muted}88`;
    pen.fillText(String(Number(x.toPrecision(8))), left + 4, height - 5);
    pen.fillText(String(Number(z.toPrecision(8))), 4, top - 4);
  }
}

function smoothBrush(pen: Pen, { colour, opacity, radius, round }: Ink): Brush {
  pen.globalAlpha = opacity;
  pen.fillStyle = colour;
  return (left, top) => {
    if (round) {
      pen.beginPath();
      pen.arc(left, top, radius, 0, 2 * Math.PI);
      pen.fill();
    } else {
      pen.fillRect(left - radius, top - radius, 2 * radius, 2 * radius);
    }
  };
}

function drawDots(brushOf: (ink: Ink) => Brush, camera: Camera, crowd: Crowd, now: number, except?: Id): void {
  const progress = crowd.progress(now);
  const faded = Math.min(progress / FADES_IN, 1);
  const size = Math.min(Math.max(0.13 * Math.sqrt((camera.width * camera.height) / (crowd.size + 1)), 1.3), 4.5);
  const strength = except === undefined ? 1 : BEHIND_FOLLOWED;
  for (const { category, change, dots } of crowd.layers) {
    const opacity = strength * (change === 'staying' ? 1 : change === 'entering' ? faded : 1 - faded);
    const radius = category.passive ? 1.15 * size : size;
    const brush = brushOf({ colour: category.colour, opacity, radius, round: !category.passive });
    for (const { id, x, z, from } of opacity > 0 ? dots : []) {
      const left = camera.left(from.x + (x - from.x) * progress);
      const top = camera.top(from.z + (z - from.z) * progress);
      const seen = left > -radius && top > -radius && left < camera.width + radius && top < camera.height + radius;
      if (seen && id !== except) {
        brush(left, top);
      }
    }
  }
}

/** Covers the whole canvas: the ground, and the dots on it. */
export function drawCrowd(
  pen: Pen,
  raster: Raster,
  camera: Camera,
  crowd: Crowd,
  now: number,
  theme: Theme,
  except?: Id,
): void {
  if (crowd.layers.reduce((sum, { dots }) => sum + dots.length, 0) > MOST_SMOOTH) {
    raster.clear(theme.ground);
    drawDots((ink) => raster.brush(ink), camera, crowd, now, except);
    pen.putImageData(raster.image, 0, 0);
  } else {
    pen.fillStyle = theme.ground;
    pen.fillRect(0, 0, camera.width, camera.height);
    drawDots((ink) => smoothBrush(pen, ink), camera, crowd, now, except);
    pen.globalAlpha = 1;
  }
}

/** Names the agents that think, where there are few. */
export function drawIds(pen: Pen, camera: Camera, crowd: Crowd, now: number, theme: Theme, except?: Id): void {
  const layers = crowd.layers.filter(({ category, change }) => !category.passive && change !== 'leaving');
  if (layers.reduce((sum, { dots }) => sum + dots.length, 0) > MOST_NAMED) {
    return;
  }
  pen.font = `11px ${theme.font}`;
  pen.fillStyle = theme.muted;
  for (const dot of layers.flatMap(({ dots }) => dots).filter(({ id }) => id !== except)) {
    const { x, z } = between(dot.from, dot, crowd.progress(now));
    pen.fillText(clipped(String(dot.id), 16), camera.left(x) + 8, camera.top(z) + 4);
  }
}

function drawLabel(pen: Pen, text: string, left: number, top: number, colour: string, theme: Theme): void {
  pen.font = `600 11px ${theme.font}`;
  const width = pen.measureText(text).width;
  pen.fillStyle = `${theme.ground}e0`;
  pen.beginPath();
  pen.roundRect(left - width / 2 - 5, top - 9, width + 10, 17, 4);
  pen.fill();
  pen.fillStyle = colour;
  pen.fillText(text, left - width / 2, top + 4);
}

function drawLine(pen: Pen, camera: Camera, from: Place, to: Place): void {
  pen.beginPath();
  pen.moveTo(camera.left(from.x), camera.top(from.z));
  pen.lineTo(camera.left(to.x), camera.top(to.z));
  pen.stroke();
}

function drawRing(pen: Pen, left: number, top: number, radius: number): void {
  pen.beginPath();
  pen.arc(left, top, radius, 0, 2 * Math.PI);
  pen.stroke();
}

export function drawPerceived(pen: Pen, camera: Camera, agent: Place, places: Place[], theme: Theme): void {
  pen.lineWidth = 1;
  for (const { x, z } of places) {
    pen.strokeStyle = `${theme.info}55`;
    drawLine(pen, camera, agent, { x, z });
    pen.strokeStyle = theme.info;
    drawRing(pen, camera.left(x), camera.top(z), 9);
  }
}

/** The followed agent, a solid line to its target, and a dashed one through its later stops. */
export function drawFollowed(pen: Pen, camera: Camera, agent: Stop, route: Stop[], theme: Theme): void {
  pen.strokeStyle = theme.text;
  pen.lineWidth = 1.5;
  route.forEach((stop, index) => {
    const from = route[index - 1] ?? agent;
    pen.setLineDash(index ? [4, 5] : []);
    [...(stop.via ?? []), stop].reduce((last: Place, next) => {
      drawLine(pen, camera, last, next);
      return next;
    }, from);
    pen.setLineDash([]);
    drawRing(pen, camera.left(stop.x), camera.top(stop.z), 7);
  });
  // Of labels that would overlap, the earliest stop's is shown.
  const crowds = (a: Place, b: Place) =>
    Math.abs(a.x - b.x) * camera.scale < 70 && Math.abs(a.z - b.z) * camera.scale < 17;
  for (const stop of route.filter((each, index) => !route.slice(0, index).some((earlier) => crowds(each, earlier)))) {
    drawLabel(pen, stop.label, camera.left(stop.x), camera.top(stop.z) + 20, theme.text, theme);
  }
  const [left, top] = [camera.left(agent.x), camera.top(agent.z)];
  pen.strokeStyle = pen.fillStyle = theme.accent;
  pen.lineWidth = 2;
  drawRing(pen, left, top, 11);
  drawRing(pen, left, top, 4);
  pen.fill();
  drawLabel(pen, agent.label, left, top - 24, theme.accent, theme);
}
