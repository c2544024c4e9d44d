// Joins the open draft with what it includes and with the daemon's verdict on it.
import { useMemo, useState } from 'react';
import type { Problem } from '../rpc/client';
import { includesOf, type Desk, type DeskState } from './desk/desk';
import type { Draft } from './desk/draft';
import { useAnswer } from './desk/hooks';
import type { Link, Verdict } from './desk/library';
import type { Finding } from './editing';
import { inheritance, merge } from './model/includes';
import { resolvePath, textAt, valueAt, type Members, type Path } from './model/value';

function factNamedIn(brain: Members, message: string): Path {
  const [, shared, name = ''] = /fact '(world\.)?([^'.[]+)/.exec(message) ?? [];
  const paths = (shared ? ['world_facts'] : ['facts', 'other_facts', 'world_facts']).map((section) => [section, name]);
  return paths.find((path) => valueAt(brain, path) !== undefined) ?? [];
}

/** `upgrades`: the world has the brain, so Apply would change it there. */
export function useDraft(desk: Desk, state: DeskState, draft: Draft, world: string | null, upgrades: boolean) {
  const { found, missing, inherited, brain } = useMemo(() => {
    const includes = includesOf(state, draft.value);
    const inherited = inheritance(includes.found);
    return { ...includes, inherited, brain: merge(inherited, draft.value) };
  }, [state, draft.value]);
  const params = { brain: draft.value, includes: found };
  const { result, error, current } = useAnswer<Verdict>(
    desk.rpc,
    'brain.check',
    draft.parsed.flaw && !draft.value.size ? null : { ...params, worlds: world === null ? [] : [world] },
  );

  // A brain with errors has no links, so those of the last one without stay in view.
  const [links, setLinks] = useState<Link[]>([]);
  if (result?.errors.length === 0 && result.links !== links) {
    setLinks(result.links);
  }

  const locate = (severity: Finding['severity'], { message, path = '', included }: Problem): Finding => ({
    severity,
    message: included === undefined ? message : `in '${included}': ${message}`,
    path: resolvePath(brain, path),
  });
  // A world that has the brain would refuse the upgrade. Another would refuse only its first agent.
  const clashes = (result?.clashes ?? []).map(({ world, message }): Finding => ({
    severity: upgrades ? 'error' : 'warning',
    message: `the world '${world}' would refuse it: ${message}`,
    path: factNamedIn(brain, message),
  }));
  const errors = error === undefined ? (result?.errors ?? []) : [{ message: error }];
  return {
    brain,
    inherited,
    /** The included brains that neither the daemon nor the editor has. */
    missing: missing.filter((name) => state.held.get(name) === null),
    findings: [
      ...errors.map((each) => locate('error', each)),
      ...clashes,
      ...(result?.warnings ?? []).map((each) => locate('warning', each)),
    ],
    clashes: upgrades && clashes.length > 0,
    links,
    truncated: result?.truncated === true,
    checked: current,
    /** The parameters that give the brain to a method; null while it has errors. */
    params: errors.length ? null : params,
    originOf: (path: Path): string | undefined =>
      valueAt(inherited, path) === undefined
        ? undefined
        : textAt(found.filter((each) => valueAt(each, path) !== undefined).at(-1), 'name'),
  };
}
