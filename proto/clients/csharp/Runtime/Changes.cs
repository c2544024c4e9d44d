using System.Collections.Generic;
using System.Linq;

namespace Clockwork
{
    // The first five set a fact. Those after Report are commands: each must apply exactly once, so
    // the daemon remembers the last one's sequence number.
    enum WriteKind { Number, Bool, Vector, Text, Json, Report, Spawn, Remove, Event, Perceive, Tag }

    struct Write
    {
        public WriteKind Kind;
        public string Agent;
        public string Name; // the fact, the result, the brain, the event, the sense or the tag
        public string Text; // a text fact's value, or who is perceived
        public string Json; // a value, facts or data; or null
        public double Number;
        public float X, Y, Z;
        public bool Flag; // a bool fact's value, whether a tag is held, or whether X, Y and Z count
        public RunToken Run;
        public long Sequence;

        public bool IsFact => Kind < WriteKind.Report;
    }

    // Writes that the daemon has yet to acknowledge, in the order of their making.
    sealed class Changes
    {
        public enum Merging { BetweenReports, AcrossReports, AcrossCommands }

        public readonly List<Write> Writes = new List<Write>();
        readonly HashSet<NamePair> seen = new HashSet<NamePair>();

        public int Count => Writes.Count;

        public bool Empty => Writes.Count == 0;

        // Moves the first of another's writes to the end of these.
        public void TakeFrom(Changes source, int count)
        {
            for (int index = 0; index < count; index++)
                Writes.Add(source.Writes[index]);
            source.Writes.RemoveRange(0, count);
        }

        public void TakeFrom(Changes source) => TakeFrom(source, source.Count);

        public void KeepLastValues(Merging merging)
        {
            int kept = Count;
            for (int index = Count - 1; index >= 0; index--)
            {
                Write write = Writes[index];
                Merging needed =
                    write.Sequence > 0 ? Merging.AcrossCommands : Merging.AcrossReports;
                if (!write.IsFact && merging < needed)
                    seen.Clear();
                if (!write.IsFact || seen.Add(new NamePair(write.Agent, write.Name)))
                    Writes[--kept] = write;
            }
            Writes.RemoveRange(0, kept);
            seen.Clear();
        }

        // What came before a command that the daemon has applied, has been applied too.
        public void DropApplied(long sequence) => Writes.RemoveRange(
            0, Writes.FindLastIndex(write => write.Sequence > 0 && write.Sequence <= sequence) + 1);

        // Drops the facts that must not be sent after that call, because it replaces them.
        public void DropOverwritten(string method, JsonValue call)
        {
            var lost = new HashSet<NamePair>();
            IEnumerable<string> names = method == "agent.set" ? call["columns"].Keys : new[] { "" };
            foreach (JsonValue id in call["ids"])
                lost.UnionWith(names.Select(name => new NamePair(id.Text, name)));
            foreach (JsonValue row in call["agents"])
                lost.UnionWith(
                    row["facts"].Keys.Select(name => new NamePair(row["id"].Text, name)));
            Writes.RemoveAll(write => write.IsFact &&
                                      (lost.Contains(new NamePair(write.Agent, write.Name)) ||
                                       lost.Contains(new NamePair(write.Agent, ""))));
        }
    }
}
