using System;
using System.Collections.Generic;
using System.Linq;

namespace Clockwork
{
    // A game's writes and calls on their way to the daemon. Writes are sent until the daemon has
    // them; a call is sent once, after the writes before it. The order is `older`, then each held
    // call behind its writes, then `newest`.
    sealed class Outbox
    {
        const int MostRejections = 10000, MostCommands = 100000, MostRedirects = 20, Slack = 4096;

        // Gets the reply, which is null if nothing in the line has surely run, and whether the
        // line must be sent again in parts.
        public delegate void FrameFinish(JsonView reply, bool again);

        sealed class Call
        {
            public readonly Changes Before = new Changes();
            public string Method, Line;
            public Action<JsonValue, ClockworkException> Finish;
            public int Redirects;
        }

        // Writes that await their answer.
        sealed class Line
        {
            public readonly Changes Sent = new Changes();
            public bool IsPart;
            public FrameFinish Finish;
        }

        public readonly BatchWriter Writer = new BatchWriter();
        // Bad writes that the game has yet to hear of.
        public readonly List<JsonValue> Rejected = new List<JsonValue>();
        public Changes.Merging Merging; // more while frames are piling up

        readonly Link link;
        readonly Action<ClockworkException> refused;
        readonly Link.Finish lineAnswered;
        readonly Changes older = new Changes(), newest = new Changes();
        readonly List<Call> held = new List<Call>();
        readonly Queue<Line> linesOut = new Queue<Line>();
        readonly Stack<Line> spareLines = new Stack<Line>();
        int most; // writes that a line may have, once one has been refused whole; or 0
        int compacted; // writes that the last compaction left
        bool partIsOut; // the rest of `older` waits for its answer
        long sequence, settled; // the last command made, and the last that was answered

        public Outbox(Link link, Action<ClockworkException> refused)
        {
            this.link = link;
            this.refused = refused;
            lineAnswered = LineAnswered;
        }

        public bool Waiting => held.Count > 0 || partIsOut;

        public bool CallsAreBehindWrites =>
            held.Count > 0 && (!older.Empty || held.Exists(call => !call.Before.Empty));

        public IEnumerable<Write> Unsent =>
            older.Writes.Concat(held.SelectMany(call => call.Before.Writes)).Concat(newest.Writes);

        public void Add(Write write)
        {
            if (newest.Count > 2 * compacted + Slack)
            {
                newest.KeepLastValues(Merging);
                compacted = newest.Count;
            }
            newest.Writes.Add(write);
        }

        public void AddCommand(Write write)
        {
            if (sequence - settled >= MostCommands)
                throw new ClockworkException(ErrorCode.OverLimit,
                                             $"{MostCommands} writes are waiting for the daemon");
            write.Sequence = ++sequence;
            Add(write);
        }

        // On a new connection, given the last command that the daemon has applied.
        public void Resume(long applied)
        {
            older.DropApplied(applied);
            settled = Math.Max(settled, Math.Min(applied, sequence));
            Writer.Columns.ForgetLists();
        }

        public void Clear()
        {
            older.Writes.Clear();
            newest.Writes.Clear();
            Rejected.Clear();
            settled = sequence;
        }

        public void Hold(string method, JsonValue parameters,
                         Action<JsonValue, ClockworkException> finish)
        {
            var call = new Call
                { Method = method, Line = Link.Request(method, parameters), Finish = finish };
            call.Before.TakeFrom(newest);
            held.Add(call);
        }

        // Adds the newest writes to those that go next. No call may be held.
        public void Gather()
        {
            if (Merging != Changes.Merging.BetweenReports)
                newest.KeepLastValues(Merging);
            Merging = Changes.Merging.BetweenReports;
            older.TakeFrom(newest);
        }

        // Without the writes, as when there is no world for them, a call overtakes them. Returns
        // whether it sent anything.
        public bool SendCalls(bool withWrites)
        {
            bool sent = false;
            while (held.Count > 0 && !link.Moving && !(withWrites && partIsOut))
            {
                sent = true;
                older.TakeFrom(held[0].Before);
                if (withWrites && SendPart())
                    break;
                if (withWrites && !older.Empty)
                    SendOlder(0, null);
                SendCall(TakeHeld());
            }
            return sent;
        }

        Call TakeHeld()
        {
            Call first = held[0];
            held.RemoveAt(0);
            older.TakeFrom(first.Before);
            return first;
        }

        void SendCall(Call call) => link.Send(call.Line, (answer, failure) =>
        {
            if (Link.IsRedirect(answer) && call.Redirects++ < MostRedirects)
            {
                held.Insert(held.Count(other => other.Redirects > 0), call);
                return;
            }
            // Answers come in order, so `older` now has only writes that were made before the call.
            bool replaces = call.Method == "agent.remove" || call.Method == "agent.spawn" ||
                            call.Method == "agent.set";
            if (replaces && ClockworkException.In(answer) == null && !older.Empty)
            {
                JsonValue parameters = JsonValue.Parse(call.Line)["params"];
                string world = parameters["world"].Text;
                if (Writer.World == null || Writer.World == (world == "" ? "default" : world))
                    older.DropOverwritten(call.Method, parameters);
            }
            call.Finish(answer.ToValue(), failure ?? ClockworkException.In(answer));
        });

        public void FailCalls(ClockworkException failure)
        {
            while (held.Count > 0)
                TakeHeld().Finish(null, failure);
        }

        // Sends the first of `older`, if they are too many for one line.
        public bool SendPart()
        {
            if (most == 0 || older.Count <= most)
                return false;
            partIsOut = true;
            Send(most, 0, null).IsPart = true;
            return true;
        }

        public void SendOlder(long ticks, FrameFinish finish) =>
            Send(older.Count, ticks, finish).IsPart = false;

        Line Send(int count, long ticks, FrameFinish finish)
        {
            Line line = spareLines.Count > 0 ? spareLines.Pop() : new Line();
            line.Sent.TakeFrom(older, count);
            line.Finish = finish;
            Writer.Columns.BeginLine(linesOut.Count == 0);
            Writer.WriteLine(line.Sent.Writes, ticks, link.Output);
            linesOut.Enqueue(line);
            link.EndLine(lineAnswered);
            return line;
        }

        void LineAnswered(JsonView answer, ClockworkException failure)
        {
            Line line = linesOut.Dequeue();
            JsonView reply = Link.IsRedirect(answer) ? default(JsonView) : answer;
            if (reply.Kind != JsonKind.Array)
                Writer.Columns.ForgetLists();
            // The daemon may refuse a batch whole, for its length or for something in it.
            ClockworkException whole =
                reply.Kind == JsonKind.Object ? ClockworkException.In(reply) : null;
            bool again = whole != null && whole.Code != ErrorCode.Internal && !line.Sent.Empty;
            if (again)
                Narrow(line.Sent.Writes, whole);
            else if (whole != null)
                refused(whole);
            else
                Settle(line.Sent.Writes, reply);
            if (line.IsPart)
                line.Sent.TakeFrom(older);
            older.TakeFrom(line.Sent);
            partIsOut &= !line.IsPart;
            spareLines.Push(line);
            line.Finish?.Invoke(reply, again);
        }

        // Halving finds the size that fits in a line, or the one write that spoils it.
        void Narrow(List<Write> sent, ClockworkException error)
        {
            most = sent.Count / 2;
            if (most > 0)
                return;
            Write faulty = sent[0];
            Reject(faulty, error);
            sent.Clear();
            if (faulty.Kind != WriteKind.Report || faulty.Json == null)
                return;
            faulty.Json = null;
            sent.Add(faulty);
        }

        void Reject(Write write, ClockworkException error)
        {
            settled = Math.Max(settled, write.Sequence);
            if (Rejected.Count < MostRejections)
                Rejected.Add(new JsonValue
                {
                    ["code"] = (int)error.Code, ["message"] = error.Message, ["path"] = error.Path,
                    ["id"] = write.Agent,
                });
        }

        // Leaves only what has to be sent again. Several requests may be made from the same writes.
        void Settle(List<Write> sent, JsonView reply)
        {
            int kept = 0, start = 0, end = 0;
            bool isKept = false;
            foreach (JsonView answer in reply)
            {
                int next = (int)answer["id"].Number - BatchWriter.FirstWriteId;
                if (next < end || next > sent.Count)
                    break; // at world.step
                if (next > end)
                {
                    start = end;
                    end = next;
                    isKept = false;
                }
                if (!MustRepeat(start < end ? sent[start] : default(Write), answer) || isKept)
                    continue;
                isKept = true;
                for (int index = start; index < end; index++)
                    sent[kept++] = sent[index];
            }
            sent.RemoveRange(kept, end - kept);
        }

        bool MustRepeat(Write first, JsonView answer)
        {
            ClockworkException error = ClockworkException.In(answer);
            if (error == null)
            {
                settled = Math.Max(settled, first.Sequence);
                foreach (JsonView rejection in answer["result"]["rejected"])
                {
                    if (Rejected.Count < MostRejections)
                        Rejected.Add(rejection.ToValue());
                }
                return false;
            }
            // An unknown brain, unlike an unknown world, is the fault of one write.
            bool isPassing = error.Code == ErrorCode.Internal || error.Code == ErrorCode.Fenced ||
                             error.Code == ErrorCode.NotFound && error.Path == "world";
            if (first.Sequence > 0 && !isPassing)
            {
                Reject(first, error);
                return false;
            }
            Writer.Columns.ForgetLists();
            refused(error);
            return isPassing;
        }

        public ClockworkException TakeRejection()
        {
            if (Rejected.Count == 0)
                return null;
            JsonValue first = Rejected[0];
            var details = new JsonValue
                { ["path"] = first["path"], ["rejected"] = JsonValue.Array(Rejected.ToArray()) };
            Rejected.Clear();
            return new ClockworkException((ErrorCode)(int)first["code"].Number,
                                          first["message"].Text, details);
        }
    }
}
