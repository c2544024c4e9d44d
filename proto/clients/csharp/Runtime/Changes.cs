using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;

namespace Clockwork
{
    // Facts and reports that the daemon has yet to acknowledge, in the order of their making.
    // Between one report and the next, only a fact's last value is kept.
    sealed class Changes
    {
        // By agent and then by fact, as JSON.
        sealed class Facts : Dictionary<string, Dictionary<string, string>> { }

        // A report, or else a fact.
        struct Write
        {
            public JsonValue Report;
            public string Agent, Fact, Json;
        }

        public readonly List<JsonValue> Reports = new List<JsonValue>();
        // Those before the first report, and those after each. Null is none.
        readonly List<Facts> facts = new List<Facts> { null };

        public bool Empty => Reports.Count == 0 && facts[0] == null;

        public int Count => Writes().Count();

        public void Set(string agent, string fact, string json)
        {
            Facts last = facts[Reports.Count] ?? (facts[Reports.Count] = new Facts());
            if (!last.TryGetValue(agent, out Dictionary<string, string> row))
                last[agent] = row = new Dictionary<string, string>();
            row[fact] = json;
        }

        public void Report(JsonValue report)
        {
            Reports.Add(report);
            facts.Add(null);
        }

        IEnumerable<Write> Writes()
        {
            for (int index = 0; index < facts.Count; index++)
            {
                if (index > 0)
                    yield return new Write { Report = Reports[index - 1] };
                if (facts[index] == null)
                    continue;
                foreach (var row in facts[index])
                {
                    foreach (var fact in row.Value)
                        yield return new Write
                            { Agent = row.Key, Fact = fact.Key, Json = fact.Value };
                }
            }
        }

        Changes Add(IEnumerable<Write> writes)
        {
            foreach (Write write in writes)
            {
                if (write.Report != null)
                    Report(write.Report);
                else
                    Set(write.Agent, write.Fact, write.Json);
            }
            return this;
        }

        public Changes FollowedBy(Changes newer) => Empty ? newer : Add(newer.Writes());

        public Changes Take(int count) => new Changes().Add(Writes().Take(count));

        public Changes Skip(int count) => new Changes().Add(Writes().Skip(count));

        public void DropFirstFacts() => facts[0] = null;

        public void DropReports()
        {
            facts.RemoveRange(1, Reports.Count);
            Reports.Clear();
        }

        // Also across reports, so that they stay few while the daemon is away.
        public Changes LastValues()
        {
            if (Reports.Count == 0)
                return this;
            var seen = new HashSet<Tuple<string, string>>();
            return new Changes().Add(Writes().Reverse().Where(write => write.Report != null ||
                seen.Add(Tuple.Create(write.Agent, write.Fact))).Reverse());
        }

        // Less the facts that must not be sent after that call, because it replaces them.
        public Changes WithoutOverwritten(string method, JsonValue call)
        {
            var lost = new HashSet<Tuple<string, string>>();
            IEnumerable<string> names =
                method == "agent.set" ? call["columns"].Keys : new string[] { null };
            foreach (JsonValue id in call["ids"])
                lost.UnionWith(names.Select(name => Tuple.Create(id.Text, name)));
            foreach (JsonValue row in call["agents"])
                lost.UnionWith(
                    row["facts"].Keys.Select(name => Tuple.Create(row["id"].Text, name)));
            return new Changes().Add(Writes().Where(write => write.Report != null ||
                !lost.Contains(Tuple.Create(write.Agent, write.Fact)) &&
                !lost.Contains(Tuple.Create(write.Agent, (string)null))));
        }

        // agent.set goes even when empty: it finds a dead connection, and a fence.
        public string Requests(JsonValue world)
        {
            string opening = $"{{\"world\":{world},\"partial\":true,";
            var output = new StringBuilder(opening).Append("\"agents\":");
            string set = Link.Request("agent.set", WriteRows(output, facts[0]).Append('}'));
            if (Reports.Count == 0)
                return set;
            output.Clear().Append(opening).Append("\"reports\":[");
            for (int index = 0; index < Reports.Count; index++)
            {
                output.Append(index > 0 ? "," : "").Append(Reports[index].ToString());
                if (facts[index + 1] == null)
                    continue;
                output.Length--; // reopens the report
                WriteRows(output.Append(",\"then\":"), facts[index + 1]).Append('}');
            }
            return set + "," + Link.Request("action.report", output.Append("]}"));
        }

        static StringBuilder WriteRows(StringBuilder output, Facts rows)
        {
            if (rows == null)
                return output.Append("[]");
            char beforeRow = '[';
            foreach (var row in rows)
            {
                output.Append(beforeRow).Append("{\"id\":");
                JsonValue.Quote(output, row.Key).Append(",\"facts\":");
                char before = '{';
                foreach (var fact in row.Value)
                {
                    JsonValue.Quote(output.Append(before), fact.Key).Append(':').Append(fact.Value);
                    before = ',';
                }
                output.Append("}}");
                beforeRow = ',';
            }
            return output.Append(']');
        }
    }
}
