// The map's canvas: it paints a frame only while something moves.
import type { Area, Id, ViewKey } from '../../rpc/methods';
import { clipped } from '../format';
import { Camera, type Place } from './camera';
import { Palette, type ColouredView } from './colours';
import { Crowd, between } from './crowd';
import { drawCrowd, drawFollowed, drawGrid, drawIds, drawPerceived, readTheme, type Stop } from './draw';
import { HEADROOM, drawGround, type Ground } from './level';
import { Raster } from './raster';

const EASING_MS = 140;
// While the user leaves the map alone, every second frame of a 60 Hz screen is enough.
const IDLE_FRAME_MS = 24;
const LONGEST_GLIDE_MS = 1000;
// On following, the camera closes in until about so many agents are in view.
const AGENTS_AROUND = 250;

export interface Subject extends Place {
  id: Id;
  route: Stop[];
  /** Where it last perceived each agent that it remembers. */
  perceived: Place[];
}

export class Scene {
  readonly camera = new Camera();
  readonly crowd = new Crowd();
  /** When the user last moved the view. */
  movedAt = -Infinity;
  private subject?: Subject & { from: Place; began: number; duration: number };
  private ground: Ground = { closed: [] };
  private tracking = false;
  private closeScale = 0;
  private wantedScale = 0;
  private paintedAt = 0;
  private frame = 0;
  private raster?: Raster;
  private readonly palettes: Partial<Record<ViewKey, Palette>> = {};
  private readonly theme = readTheme();
  private readonly observer = new ResizeObserver(() => this.resize());

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly onTracking: (tracking: boolean) => void,
  ) {
    this.resize();
    this.observer.observe(canvas);
  }

  destroy(): void {
    this.observer.disconnect();
    cancelAnimationFrame(this.frame);
  }

  /** Takes the view of the whole world. */
  fit(area: Area, agents: number): void {
    this.track(false);
    this.camera.fit(area);
    this.closeScale = this.camera.scale * Math.sqrt(agents / AGENTS_AROUND);
    this.moved();
  }

  palette(by: ViewKey): Palette {
    return (this.palettes[by] ??= new Palette());
  }

  show(view: ColouredView, duration: number): void {
    this.crowd.update(view, performance.now(), Math.min(duration, LONGEST_GLIDE_MS));
    this.repaint();
  }

  /** With a floor's height, only the agents on it are asked for. */
  lay(ground: Ground, floor: number | undefined): void {
    this.ground = ground;
    this.camera.heights = floor === undefined ? undefined : [floor - HEADROOM, floor + HEADROOM];
    this.repaint();
  }

  follow(subject: Subject | undefined): void {
    const began = performance.now();
    const last = this.subject?.id === subject?.id ? this.subject : undefined;
    this.subject = subject && {
      ...subject,
      from: this.subjectAt(began, last) ?? subject,
      began,
      duration: last ? Math.min(began - last.began + 1, LONGEST_GLIDE_MS) : 1,
    };
    if (!last) {
      this.track(subject !== undefined);
    }
    this.repaint();
  }

  /** Whether the camera keeps the followed agent in the middle. */
  track(tracking: boolean): void {
    this.tracking = tracking;
    this.wantedScale = tracking ? this.closeScale : 0;
    this.onTracking(tracking);
    this.repaint();
  }

  pan(left: number, top: number): void {
    this.track(false);
    this.camera.pan(left, top);
    this.moved();
  }

  zoom(factor: number, left?: number, top?: number): void {
    this.wantedScale = 0;
    this.camera.zoom(factor, this.tracking ? undefined : left, this.tracking ? undefined : top);
    this.moved();
  }

  private moved(): void {
    this.movedAt = performance.now();
    this.repaint();
  }

  private repaint(): void {
    this.frame ||= requestAnimationFrame(() => this.paint());
  }

  private resize(): void {
    const { canvas, camera } = this;
    if (canvas.clientWidth > 0 && canvas.clientHeight > 0) {
      camera.width = canvas.clientWidth;
      camera.height = canvas.clientHeight;
      canvas.width = Math.round(camera.width * devicePixelRatio);
      canvas.height = Math.round(camera.height * devicePixelRatio);
      this.raster = new Raster(new ImageData(canvas.width, canvas.height), devicePixelRatio);
      this.moved();
    }
  }

  private subjectAt(now: number, subject: Scene['subject']): Place | undefined {
    return subject && between(subject.from, subject, Math.min((now - subject.began) / subject.duration, 1));
  }

  /** Gives whether the camera has further to go. */
  private approach(place: Place, now: number): boolean {
    const { camera } = this;
    const share = 1 - Math.exp(-Math.min(now - this.paintedAt, 50) / EASING_MS);
    const closing = this.wantedScale > 1.01 * camera.scale;
    Object.assign(camera, between(camera, place, share));
    const pixels = Math.hypot(camera.x - place.x, camera.z - place.z) * camera.scale;
    // Zooming waits for the pan, or the agent would leave the picture.
    if (closing && pixels < camera.height / 4) {
      camera.zoom((this.wantedScale / camera.scale) ** share);
    }
    return closing || pixels > 0.25;
  }

  private paint(): void {
    this.frame = 0;
    const { camera, raster, subject, theme } = this;
    const pen = this.canvas.getContext('2d', { alpha: false });
    if (!pen || !raster) {
      return;
    }
    const now = performance.now();
    if (this.movedAt < this.paintedAt && now - this.paintedAt < IDLE_FRAME_MS) {
      this.repaint();
      return;
    }
    const place = this.subjectAt(now, subject);
    const approaching = this.tracking && place !== undefined && this.approach(place, now);
    const ratio = this.canvas.width / camera.width;
    pen.setTransform(ratio, 0, 0, ratio, 0, 0);
    drawCrowd(pen, raster, camera, this.crowd, now, theme, subject?.id);
    drawGround(pen, camera, this.ground, theme);
    drawGrid(pen, camera, theme);
    drawIds(pen, camera, this.crowd, now, theme, subject?.id);
    if (subject && place) {
      drawPerceived(pen, camera, place, subject.perceived, theme);
      drawFollowed(pen, camera, { ...place, label: clipped(String(subject.id), 24) }, subject.route, theme);
    }
    this.paintedAt = now;
    if (approaching || this.crowd.progress(now) < 1 || (subject && now < subject.began + subject.duration)) {
      this.repaint();
    }
  }
}
