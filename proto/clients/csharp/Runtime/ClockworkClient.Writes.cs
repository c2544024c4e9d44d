using System;
using System.Collections.Generic;

namespace Clockwork
{
    // The writes that go with the next frame. They take effect in the order of their making.
    public sealed partial class ClockworkClient
    {
        /// <summary>Sets a fact with the next frame. Only this form takes lists and maps.</summary>
        public void Set(string agent, string fact, JsonValue value) => game.Outbox.Add(new Write
        {
            Kind = WriteKind.Json, Agent = Checked(agent), Name = Checked(fact),
            Json = value?.ToString(),
        });

        /// <summary>Sets a number. NaN and the infinities throw an ArgumentException.</summary>
        public void Set(string agent, string fact, double value) => game.Outbox.Add(new Write
        {
            Kind = WriteKind.Number, Agent = Checked(agent), Name = Checked(fact),
            Number = Finite(value),
        });

        /// <summary>Sets a number at a float's own precision: 0.6f arrives as 0.6.</summary>
        public void Set(string agent, string fact, float value) =>
            Set(agent, fact, Decimals.Widen((float)Finite(value)));

        /// <summary>Sets an int, a number, or an agent by its integer id.</summary>
        public void Set(string agent, string fact, long value) => Set(agent, fact, (double)value);

        /// <summary>Sets a bool.</summary>
        public void Set(string agent, string fact, bool value) => game.Outbox.Add(new Write
            { Kind = WriteKind.Bool, Agent = Checked(agent), Name = Checked(fact), Flag = value });

        /// <summary>Sets an enum by its label, or an agent by its id; null is no agent.</summary>
        public void Set(string agent, string fact, string value) => game.Outbox.Add(new Write
        {
            Kind = WriteKind.Text, Agent = Checked(agent), Name = Checked(fact),
            Text = value == null ? null : Checked(value),
        });

        /// <summary>Sets a vec3.</summary>
        public void Set(string agent, string fact, float x, float y, float z) =>
            game.Outbox.Add(At(x, y, z, new Write
                { Kind = WriteKind.Vector, Agent = Checked(agent), Name = Checked(fact) }));

        /// <summary>Sets one fact of many agents. There may be values to spare.</summary>
        public void Set(IReadOnlyList<string> agents, string fact, float[] values)
        {
            for (int index = 0, count = CountOf(agents, values, 1); index < count; index++)
                Set(agents[index], fact, values[index]);
        }

        /// <summary>Sets one fact of many agents. There may be values to spare.</summary>
        public void Set(IReadOnlyList<string> agents, string fact, double[] values)
        {
            for (int index = 0, count = CountOf(agents, values, 1); index < count; index++)
                Set(agents[index], fact, values[index]);
        }

        /// <summary>Sets one fact of many agents. There may be values to spare.</summary>
        public void Set(IReadOnlyList<string> agents, string fact, int[] values)
        {
            for (int index = 0, count = CountOf(agents, values, 1); index < count; index++)
                Set(agents[index], fact, values[index]);
        }

        /// <summary>Sets one fact of many agents. There may be values to spare.</summary>
        public void Set(IReadOnlyList<string> agents, string fact, bool[] values)
        {
            for (int index = 0, count = CountOf(agents, values, 1); index < count; index++)
                Set(agents[index], fact, values[index]);
        }

        /// <summary>Sets one vec3 of many agents, from x, y and z for each in turn.</summary>
        public void SetVectors(IReadOnlyList<string> agents, string fact, float[] axes)
        {
            for (int index = 0, count = CountOf(agents, axes, 3); index < count; index++)
                Set(agents[index], fact, axes[3 * index], axes[3 * index + 1], axes[3 * index + 2]);
        }

        /// <summary>
        /// Ends an action with the next frame, and then sets `facts`. It is sent until the daemon
        /// has it. A report of an action that has ended is ignored.
        /// </summary>
        public void Report(string agent, RunToken run, ActionResult result = ActionResult.Done,
                           JsonValue facts = null)
        {
            var report = new Write
            {
                Kind = WriteKind.Report, Agent = agent, Run = run, Json = facts?.ToString(),
                Name = result == ActionResult.Done ? "done" : "failed",
            };
            if (game.Inbox.NoteReport(report))
                game.Outbox.Add(report);
        }

        /// <summary>The same, with the token as text.</summary>
        public void Report(string agent, string run, ActionResult result = ActionResult.Done,
                           JsonValue facts = null) =>
            Report(agent, new RunToken(Checked(run)), result, facts);

        /// <summary>Spawns an agent with the next frame, exactly once.</summary>
        public void Spawn(string agent, string brain, JsonValue facts = null) =>
            game.Outbox.AddCommand(Command(WriteKind.Spawn, agent, Checked(brain), facts));

        /// <summary>Removes an agent with the next frame.</summary>
        public void Remove(string agent) =>
            game.Outbox.AddCommand(Command(WriteKind.Remove, agent, null, null));

        /// <summary>Delivers an event to an agent with the next frame, exactly once.</summary>
        public void SendEvent(string agent, string name, JsonValue data = null) =>
            game.Outbox.AddCommand(Command(WriteKind.Event, agent, Checked(name), data));

        /// <summary>Gives an agent a tag with the next frame, or takes it away.</summary>
        public void Tag(string agent, string tag, bool held = true)
        {
            Write write = Command(WriteKind.Tag, agent, Checked(tag), null);
            write.Flag = held;
            game.Outbox.AddCommand(write);
        }

        /// <summary>
        /// Tells an agent that it perceives another, where that is. Without a sense, only the
        /// pair's facts are set.
        /// </summary>
        public void Perceive(string agent, string of, string sense, JsonValue facts = null) =>
            game.Outbox.AddCommand(Perception(agent, of, sense, facts));

        /// <summary>The same, at a position of the game's choice.</summary>
        public void Perceive(string agent, string of, string sense, float x, float y, float z,
                             JsonValue facts = null) =>
            game.Outbox.AddCommand(At(x, y, z, Perception(agent, of, sense, facts)));

        static Write Command(WriteKind kind, string agent, string name, JsonValue json) =>
            new Write { Kind = kind, Agent = Checked(agent), Name = name, Json = json?.ToString() };

        static Write Perception(string agent, string of, string sense, JsonValue facts)
        {
            Write write =
                Command(WriteKind.Perceive, agent, sense == null ? null : Checked(sense), facts);
            write.Text = Checked(of);
            return write;
        }

        static Write At(float x, float y, float z, Write write)
        {
            Finite((double)x + y + z);
            write.X = x;
            write.Y = y;
            write.Z = z;
            write.Flag = true;
            return write;
        }

        static string Checked(string text)
        {
            JsonValue.RequireUnicode(text);
            return text;
        }

        static double Finite(double value) =>
            double.IsNaN(value) || double.IsInfinity(value)
                ? throw new ArgumentException("a fact cannot be NaN or an infinity")
                : value;

        static int CountOf(IReadOnlyList<string> agents, Array values, int width) =>
            values.Length >= width * agents.Count
                ? agents.Count
                : throw new ArgumentException(
                    $"expected {width * agents.Count} values, found {values.Length}");
    }
}
