// Moves the followed agent, gives it another brain, or removes it.
import type { Agent } from '../../rpc/methods';
import type { AskPlace } from '../placing';
import { useSession } from '../session';

interface Props {
  agent: Agent;
  brains: string[];
  askPlace: AskPlace;
}

export function AgentTools({ agent: { id, brain, facts }, brains, askPlace }: Props) {
  const { rpc, world, readOnly, act, ask, follow } = useSession();
  if (readOnly) {
    return <span className="muted clip">{brain}</span>;
  }
  const setBrain = async (name: string): Promise<void> => {
    const text = `Its tasks end. It keeps its tags and the facts that ${name} also has, and loses the others.`;
    if (await ask({ title: `Give ${id} the brain ${name}?`, text, confirm: 'Change its brain' })) {
      await rpc.call('agent.set_brain', { world, ids: [id], brain: name });
    }
  };
  const move = (): void =>
    askPlace({
      prompt: `Click where ${id} should stand`,
      onPlace: ({ x, z }) =>
        void act(rpc.call('agent.set', { world, agents: [{ id, facts: { position: [x, facts.position[1], z] } }] })),
    });
  const remove = async (): Promise<void> => {
    const text = `It leaves the world '${world}', with its facts. This cannot be undone.`;
    if (await ask({ title: `Remove ${id}?`, text, confirm: 'Remove it' })) {
      await rpc.call('agent.remove', { world, ids: [id] });
      follow(null);
    }
  };
  return (
    <>
      <select
        aria-label="Its brain"
        title="Its brain"
        value={brain}
        onChange={({ target }) => void act(setBrain(target.value))}
      >
        {[...new Set([...brains, brain])].map((name) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
      <button className="quiet small" onClick={move}>
        Move…
      </button>
      <button className="quiet small" onClick={() => void act(remove())}>
        Remove…
      </button>
    </>
  );
}
