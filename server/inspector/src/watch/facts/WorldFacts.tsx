// The world's facts, with the types that its brains give them.
import { useCallback } from 'react';
import { usePoll } from '../../rpc/hooks';
import { Section } from '../../shared/controls';
import { useSession } from '../session';
import { FactList } from './FactList';
import { mergedDeclarations } from './shape';

const FACTS_MS = 1000;

export function WorldFacts() {
  const { rpc, world, act } = useSession();
  const ask = useCallback(() => rpc.call('world.get', { world, hash: false, declarations: true }), [rpc, world]);
  const { facts = {}, declarations = {} } = usePoll(rpc, ask, FACTS_MS).value ?? {};
  return (
    Object.keys(facts).length > 0 && (
      <Section title="World facts">
        <FactList
          facts={facts}
          declared={mergedDeclarations(declarations)}
          onChange={(facts) => act(rpc.call('world.set', { world, facts }))}
        />
      </Section>
    )
  );
}
