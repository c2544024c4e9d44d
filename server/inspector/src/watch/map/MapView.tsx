// The map: dragging pans, the wheel zooms, and a click follows an agent or asks for a path.
import {
  useCallback,
  useEffect,
  useRef,
  useState,
  type KeyboardEvent,
  type MouseEvent,
  type PointerEvent,
} from 'react';
import { usePoll } from '../../rpc/hooks';
import type { LevelPath, Vector, View } from '../../rpc/methods';
import type { Followed } from '../agent/followed';
import { brief, count } from '../format';
import type { AskPlace, Placing } from '../placing';
import { useSession } from '../session';
import type { Place } from './camera';
import { labelOf } from './colours';
import { feed, fitWorld, type Sample, type Selection } from './feed';
import { Scene, type Subject } from './scene';
import { useGround } from './useGround';

const REACH_PIXELS = 12;
const DRAG_PIXELS = 4;
const ZOOM_STEP = 1.6;
const FIT_MS = 1000;
const PANS: Record<string, [number, number]> = {
  ArrowLeft: [80, 0],
  ArrowRight: [-80, 0],
  ArrowUp: [0, 80],
  ArrowDown: [0, -80],
};

interface Props {
  hasLevel: boolean;
  selection: Selection;
  view?: View;
  followed?: Followed;
  visible: boolean;
  placing: Placing | undefined;
  askPlace: AskPlace;
  onSample: (sample: Sample) => void;
}

function subjectOf({ agent: { id, facts, perceptions = [] }, route }: Followed): Subject {
  const onGround = ([x, , z]: Vector) => ({ x, z });
  return { id, ...onGround(facts.position), route, perceived: perceptions.map(({ position }) => onGround(position)) };
}

function wayText({ status, length }: LevelPath): string {
  return status === 'found' ? `The path is ${brief(length)} m long` : 'It is unreachable; this way gets closest';
}

function useGestures(
  scene: Scene | undefined,
  placing: Placing | undefined,
  askPlace: AskPlace,
  onGround?: (place: Place) => void,
) {
  const { follow } = useSession();
  const place = (at: Place | undefined): void => {
    askPlace(undefined);
    if (at) {
      placing?.onPlace({ x: Number(at.x.toFixed(2)), z: Number(at.z.toFixed(2)) });
    }
  };
  const drag = useRef<{ x: number; y: number; panning: boolean }>(null);
  const [hover, setHover] = useState<{ left: number; top: number; text: string }>();
  const pick = ({ nativeEvent: { offsetX, offsetY } }: MouseEvent) =>
    scene?.crowd.nearest(scene.camera.placeAt(offsetX, offsetY), REACH_PIXELS / scene.camera.scale, performance.now());
  const handlers = {
    onPointerDown(event: PointerEvent) {
      event.currentTarget.setPointerCapture(event.pointerId);
      drag.current = { x: event.clientX, y: event.clientY, panning: false };
    },
    onPointerMove(event: PointerEvent) {
      const { clientX: x, clientY: y, offsetX: left, offsetY: top } = event.nativeEvent;
      const last = drag.current;
      const dot = last ? undefined : pick(event);
      setHover(dot && { left, top, text: `${dot.id} · ${labelOf(dot.category)}` });
      if (last && (last.panning || Math.hypot(x - last.x, y - last.y) > DRAG_PIXELS)) {
        scene?.pan(x - last.x, y - last.y);
        drag.current = { x, y, panning: true };
      }
    },
    onPointerUp(event: PointerEvent) {
      const clicked = drag.current?.panning === false;
      const dot = clicked ? pick(event) : undefined;
      drag.current = null;
      if (clicked && placing) {
        place(scene?.camera.placeAt(event.nativeEvent.offsetX, event.nativeEvent.offsetY));
      } else if (dot) {
        follow(dot.id);
      } else if (clicked && scene) {
        onGround?.(scene.camera.placeAt(event.nativeEvent.offsetX, event.nativeEvent.offsetY));
      }
    },
    onPointerCancel: () => (drag.current = null),
    onPointerLeave: () => setHover(undefined),
    onKeyDown({ key }: KeyboardEvent) {
      const pan = PANS[key];
      if (pan) {
        scene?.pan(...pan);
      } else if (placing && (key === 'Enter' || key === 'Escape')) {
        place(key === 'Enter' ? scene?.camera : undefined);
      } else if (key === '+' || key === '=' || key === '-') {
        scene?.zoom(key === '-' ? 1 / ZOOM_STEP : ZOOM_STEP);
      }
    },
  };
  return { handlers, hover };
}

export function MapView({ hasLevel, selection, view, followed, visible, placing, askPlace, onSample }: Props) {
  const { rpc, world, act } = useSession();
  const [scene, setScene] = useState<Scene>();
  const [tracking, setTracking] = useState(false);
  const [fitted, setFitted] = useState(false);
  const { ground, floors, floor, setFloor, path } = useGround(hasLevel && visible, followed);
  const { handlers, hover } = useGestures(scene, placing, askPlace, hasLevel ? path.click : undefined);
  useEffect(() => scene?.lay(ground, floor), [scene, ground, floor]);
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => placing && frame.current?.querySelector('canvas')?.focus(), [placing]);

  const attach = useCallback((canvas: HTMLCanvasElement) => {
    const made = new Scene(canvas, setTracking);
    // React's own listeners are passive, so they could not keep a pinch from zooming the page.
    const onWheel = (event: WheelEvent) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : event.ctrlKey ? 5 : 1);
      made.zoom(Math.exp(-pixels / 500), event.offsetX, event.offsetY);
    };
    canvas.addEventListener('wheel', onWheel, { passive: false });
    setScene(made);
    return () => {
      canvas.removeEventListener('wheel', onWheel);
      made.destroy();
    };
  }, []);

  // An empty world is fitted once it has agents.
  const fitFirst = useCallback(async () => {
    setFitted(scene !== undefined && scene.camera.width > 0 && (await fitWorld(rpc, world, scene)));
  }, [rpc, world, scene]);
  usePoll(rpc, visible && !fitted ? fitFirst : null, FIT_MS);

  useEffect(
    () => (scene && visible && fitted ? feed(rpc, world, selection, scene, onSample) : undefined),
    [rpc, world, selection, scene, visible, fitted, onSample, floor],
  );

  useEffect(() => {
    if (fitted && visible) {
      scene?.follow(followed && subjectOf(followed));
    }
  }, [scene, fitted, visible, followed]);

  return (
    <div className={placing ? 'map placing' : 'map'} ref={frame}>
      <canvas ref={attach} role="img" aria-label="Map" tabIndex={0} className={hover && 'pointing'} {...handlers} />
      {hover && (
        <span className="tip clip" style={{ left: hover.left + 12, top: hover.top + 14 }}>
          {hover.text}
        </span>
      )}
      {view && (
        <p className="tally">
          {view.ids.length < view.total && `${count(view.ids.length)} drawn of `}
          {count(view.total)} in view
          {view.untested > 0 && `, and ${count(view.untested)} untested`}
        </p>
      )}
      {placing && (
        <p className="prompt row" role="status" title="Enter takes the middle of the map, and Escape gives up">
          <span className="clip">{placing.prompt}</span>
          <button className="small" onClick={() => askPlace(undefined)}>
            Cancel
          </button>
        </p>
      )}
      {(path.way ?? path.awaitsGoal) && (
        <p className="way row" role="status">
          {path.way ? wayText(path.way) : 'Click where the path should lead'}
          <button className="small" onClick={path.clear}>
            Clear
          </button>
        </p>
      )}
      <div className="tools row">
        {floors.length > 1 && (
          <select
            aria-label="Floor"
            value={floor ?? ''}
            onChange={({ target }) => setFloor(target.value ? Number(target.value) : undefined)}
          >
            <option value="">All floors</option>
            {floors.map((height) => (
              <option key={height} value={height}>
                Floor at {height} m
              </option>
            ))}
          </select>
        )}
        {followed && !tracking && <button onClick={() => scene?.track(true)}>Back to the agent</button>}
        <button aria-label="Zoom out" onClick={() => scene?.zoom(1 / ZOOM_STEP)}>
          −
        </button>
        <button aria-label="Zoom in" onClick={() => scene?.zoom(ZOOM_STEP)}>
          +
        </button>
        <button onClick={() => scene && void act(fitWorld(rpc, world, scene))}>Fit</button>
      </div>
    </div>
  );
}
