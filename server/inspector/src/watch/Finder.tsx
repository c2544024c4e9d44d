// Finds agents anywhere in the world by the beginning of their ids.
import { useEffect, useState } from 'react';
import { findAgents, hasAgent } from '../rpc/agents';
import type { Rpc } from '../rpc/client';
import type { Agent } from '../rpc/methods';
import { useSession } from './session';

const TYPING_MS = 200;
const MOST_FOUND = 6;

function search(rpc: Rpc, world: string, text: string): Promise<Agent[]> {
  return findAgents(rpc, { world, id_prefix: text.trim(), ignore_case: true, fields: ['brain'], limit: MOST_FOUND });
}

export function Finder() {
  const { rpc, world, act, follow } = useSession();
  const [text, setText] = useState('');
  const [found, setFound] = useState<{ text: string; agents: Agent[] }>();
  useEffect(() => {
    if (text === '') {
      return;
    }
    const timer = setTimeout(() => {
      search(rpc, world, text).then(
        (agents) => setFound({ text, agents }),
        () => setFound(undefined),
      );
    }, TYPING_MS);
    return () => clearTimeout(timer);
  }, [rpc, world, text]);
  const agents = found?.text === text ? found.agents : undefined;
  const choose = (id: string) => {
    follow(id);
    setText('');
  };
  // Enter does not wait for the suggestions: it takes the agent of that very id, or else the best of them.
  const submit = async (): Promise<void> => {
    if (await hasAgent(rpc, world, text)) {
      return choose(text);
    }
    const matches = await search(rpc, world, text);
    const best = matches.find(({ id }) => String(id).length === text.trim().length) ?? matches[0];
    setFound({ text, agents: matches });
    return best && choose(String(best.id));
  };
  return (
    <form
      className="finder"
      onSubmit={(event) => {
        event.preventDefault();
        void act(submit());
      }}
    >
      <input
        type="search"
        aria-label="Find an agent"
        placeholder="Find an agent by id"
        required
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      {agents && (
        <div className="found">
          {agents.map(({ id, brain }) => (
            <button type="button" className="item" key={id} onClick={() => choose(String(id))}>
              <span className="grow clip">{id}</span> <span className="muted clip">{brain}</span>
            </button>
          ))}
          {agents.length === 0 && <p className="empty">No id starts with that.</p>}
        </div>
      )}
    </form>
  );
}
