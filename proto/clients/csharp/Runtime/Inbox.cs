using System.Collections.Generic;
using System.Linq;

namespace Clockwork
{
    // Events on their way to the game, in which every action starts once and ends once.
    sealed class Inbox
    {
        static readonly ClockworkEvent[] None = new ClockworkEvent[0];

        // By run: each open action's start, and what the game has reported of it.
        readonly Dictionary<string, ClockworkEvent> open = new Dictionary<string, ClockworkEvent>();
        public readonly Dictionary<string, JsonValue> Reports = new Dictionary<string, JsonValue>();

        readonly HashSet<string> busy = new HashSet<string>(); // their channels
        readonly List<ClockworkEvent> events = new List<ClockworkEvent>();
        int whole; // the events after these are of a tick that has more parts to come
        ClockworkEvent[] missing = None; // from the last attach alone, so that none is listed twice

        // A channel's name has no control character.
        static string ChannelOf(ClockworkEvent action) => action.Channel + "\n" + action.Agent;

        public bool IsOpen(string agent, string run) =>
            open.TryGetValue(run, out ClockworkEvent start) && start.Agent == agent;

        // The tick after an attach can repeat what `running` said, which is left out here.
        public void Add(JsonValue json)
        {
            var added = new ClockworkEvent(json);
            if (added.Type == "action.start")
            {
                if (!busy.Add(ChannelOf(added)))
                    return;
                open[added.Run] = added;
            }
            else if (added.Type == "action.end")
            {
                if (!IsOpen(added.Agent, added.Run))
                    return;
                open.Remove(added.Run);
                busy.Remove(ChannelOf(added));
                Reports.Remove(added.Run);
            }
            events.Add(added);
        }

        // Makes up for events that are gone.
        public void Reconcile(JsonValue running, long tick)
        {
            var runs = new HashSet<string>(running.Select(start => start["run"].Text));
            foreach (ClockworkEvent start in open.Values.Where(s => !runs.Contains(s.Run)).ToList())
            {
                JsonValue end = About(start, "action.end", tick);
                end["result"] = "unknown";
                Add(end);
            }
            foreach (JsonValue start in running)
            {
                var now = new ClockworkEvent(start);
                if (open.ContainsKey(now.Run) && start["position"].Count == 3 && now.Target == "")
                {
                    JsonValue update = About(now, "action.update", tick);
                    update["position"] = start["position"];
                    Add(update);
                }
                Add(start);
            }
        }

        static JsonValue About(ClockworkEvent start, string type, long tick)
        {
            JsonValue made = Make(type, tick, start.Json["agent"]);
            made["action"] = start.Action;
            made["run"] = start.Run;
            if (start.Channel != "")
                made["channel"] = start.Channel;
            return made;
        }

        public void SetMissing(JsonValue ids, long tick)
        {
            missing = ids.Select(id => new ClockworkEvent(Make("agent.missing", tick, id)))
                         .ToArray();
        }

        static JsonValue Make(string type, long tick, JsonValue agent) =>
            new JsonValue { ["type"] = type, ["tick"] = tick, ["agent"] = agent };

        public bool HasEvents => missing.Length + whole > 0;

        public void Release()
        {
            whole = events.Count;
        }

        public IReadOnlyList<ClockworkEvent> Take()
        {
            if (missing.Length + whole == 0)
                return None;
            var taken = new ClockworkEvent[missing.Length + whole];
            missing.CopyTo(taken, 0);
            events.CopyTo(0, taken, missing.Length, whole);
            events.RemoveRange(0, whole);
            missing = None;
            whole = 0;
            return taken;
        }
    }
}
