// A request for a place, which the next click on the map answers.
import type { Place } from './map/camera';

export interface Placing {
  /** Such as "Click where ada should stand". */
  prompt: string;
  onPlace: (place: Place) => void;
}

/** Undefined gives up. */
export type AskPlace = (placing: Placing | undefined) => void;
