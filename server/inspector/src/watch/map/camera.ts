// Which part of the ground the map shows. The ground is x and z; on screen, z runs down.
import type { Area } from '../../rpc/methods';

export interface Place {
  x: number;
  z: number;
}

const FAR = 3e38; // about the largest coordinate
const LEAST_SCALE = 1e-6;
const MOST_SCALE = 500;
const LEAST_SPAN = 20;
const FIT_SHARE = 0.9;

const within = (value: number, min: number, max: number) => Math.min(Math.max(value, min), max);

export class Camera implements Place {
  x = 0;
  z = 0;
  /** Pixels for a unit of the world. */
  scale = 1;
  width = 0;
  height = 0;
  /** The lowest and highest y that it shows. */
  heights: [number, number] | undefined;

  left(x: number): number {
    return (x - this.x) * this.scale + this.width / 2;
  }

  top(z: number): number {
    return (z - this.z) * this.scale + this.height / 2;
  }

  placeAt(left: number, top: number): Place {
    return { x: this.x + (left - this.width / 2) / this.scale, z: this.z + (top - this.height / 2) / this.scale };
  }

  /** What is in view and `margin` pixels round it. */
  area(margin: number): Area {
    const [min, max] = [this.placeAt(-margin, -margin), this.placeAt(this.width + margin, this.height + margin)];
    const held = (value: number) => within(value, -FAR, FAR);
    const [low, high] = this.heights ?? [-FAR, FAR];
    return { min: [held(min.x), low, held(min.z)], max: [held(max.x), high, held(max.z)] };
  }

  pan(left: number, top: number): void {
    this.x -= left / this.scale;
    this.z -= top / this.scale;
  }

  /** The place under the given pixel stays there. */
  zoom(factor: number, left = this.width / 2, top = this.height / 2): void {
    const { x, z } = this.placeAt(left, top);
    this.scale = within(this.scale * factor, LEAST_SCALE, MOST_SCALE);
    this.pan(left - this.left(x), top - this.top(z));
  }

  fit({ min, max }: Area): void {
    this.x = (min[0] + max[0]) / 2;
    this.z = (min[2] + max[2]) / 2;
    const [across, down] = [Math.max(max[0] - min[0], LEAST_SPAN), Math.max(max[2] - min[2], LEAST_SPAN)];
    this.scale = Math.max(FIT_SHARE * Math.min(this.width / across, this.height / down), LEAST_SCALE);
  }
}
