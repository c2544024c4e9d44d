using System;
using System.Collections.Generic;
using System.Linq;

namespace Clockwork
{
    // Events on their way to the game, in which every action starts once and ends once.
    sealed class Inbox
    {
        struct OpenAction
        {
            public NamePair Place; // its agent and its channel
            public string Action;
            public bool HasIntegerId, IsReported;
            public Write Report;
        }

        readonly Dictionary<RunToken, OpenAction> open = new Dictionary<RunToken, OpenAction>();
        readonly HashSet<NamePair> busy = new HashSet<NamePair>(); // their places
        readonly Strings strings;
        readonly FrameEvents events, taken;
        readonly FrameEvents missing; // from the last attach alone, so that none is listed twice
        int whole; // the events after these are of a tick that has more parts to come

        public Inbox(Strings strings)
        {
            this.strings = strings;
            events = new FrameEvents(strings);
            taken = new FrameEvents(strings);
            missing = new FrameEvents(strings);
        }

        public bool HasEvents => missing.Count + whole > 0;

        // Those of actions whose end has not arrived.
        public IEnumerable<Write> Reports =>
            open.Values.Where(action => action.IsReported).Select(action => action.Report);

        // False unless it is the first report of an open action.
        public bool NoteReport(Write report)
        {
            if (!open.TryGetValue(report.Run, out OpenAction action) || action.IsReported ||
                action.Place.First != report.Agent)
                return false;
            action.IsReported = true;
            action.Report = report;
            open[report.Run] = action;
            return true;
        }

        // The tick after an attach can repeat what `running` said, which is left out here.
        public void Add(JsonView json)
        {
            var added = new FrameEvent(json);
            if (added.Kind == EventKind.ActionStart && !Start(added) ||
                added.Kind == EventKind.ActionEnd && !End(added))
                return;
            events.Add(json);
        }

        bool Start(FrameEvent start)
        {
            var place = new NamePair(start.Agent, start.Channel);
            if (!busy.Add(place))
                return false;
            open[start.Run] = new OpenAction
            {
                Place = place,
                Action = start.Action,
                HasIntegerId = start.Json["agent"].Kind == JsonKind.Number,
            };
            return true;
        }

        bool End(FrameEvent end)
        {
            RunToken run = end.Run;
            if (!open.TryGetValue(run, out OpenAction action) || action.Place.First != end.Agent)
                return false;
            open.Remove(run);
            busy.Remove(action.Place);
            return true;
        }

        // Makes up for events that are gone.
        public void Reconcile(JsonView running, long tick)
        {
            var runs = new HashSet<RunToken>();
            foreach (JsonView start in running)
                runs.Add(new RunToken(start["run"]));
            foreach (RunToken run in open.Keys.Where(run => !runs.Contains(run)).ToList())
                Add(About(run, "action.end", tick, "result", "unknown"));
            foreach (JsonView json in running)
            {
                var start = new FrameEvent(json);
                JsonValue position = json["position"].ToValue();
                if (open.ContainsKey(start.Run) && position.Count == 3 && start.Target == "")
                    Add(About(start.Run, "action.update", tick, "position", position));
                Add(json);
            }
        }

        JsonView About(RunToken run, string type, long tick, string key, JsonValue value)
        {
            OpenAction action = open[run];
            string agent = action.Place.First;
            JsonValue made = Make(type, tick, action.HasIntegerId ? JsonValue.Parse(agent) : agent);
            made["action"] = action.Action;
            made["run"] = run.ToString();
            if (action.Place.Second != "")
                made["channel"] = action.Place.Second;
            made[key] = value;
            return ViewOf(made);
        }

        public void SetMissing(JsonView ids, long tick, Func<string, bool> isWanted)
        {
            missing.Clear();
            foreach (JsonView id in ids)
            {
                if (isWanted(id.Text))
                    missing.Add(ViewOf(Make("agent.missing", tick, id.ToValue())));
            }
        }

        static JsonValue Make(string type, long tick, JsonValue agent) =>
            new JsonValue { ["type"] = type, ["tick"] = tick, ["agent"] = agent };

        JsonView ViewOf(JsonValue json)
        {
            ByteBuffer text = new ByteBuffer().Text(json.ToString());
            return new JsonView(text.Bytes, 0, text.Length, strings);
        }

        public void Release()
        {
            whole = events.Count;
        }

        public FrameEvents Take()
        {
            taken.Clear();
            taken.TakeFrom(missing, missing.Count);
            taken.TakeFrom(events, whole);
            whole = 0;
            return taken;
        }
    }
}
