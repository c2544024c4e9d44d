using System;
using System.Collections.Generic;
using System.Linq;

namespace Clockwork
{
    // A game's writes and calls on their way to the daemon. Writes are sent until the daemon has
    // them; a call is sent once, after the writes before it. The order is `Older`, then each held
    // call behind its writes, then `Newest`.
    sealed class Outbox
    {
        const int MostRejections = 10000;

        sealed class Call
        {
            public Changes Before;
            public string Method, Line;
            public Action<JsonValue, ClockworkException> Finish;
        }

        public Changes Older = new Changes(), Newest = new Changes();
        public JsonValue World;
        // Bad writes that the game has yet to hear of.
        public readonly List<JsonValue> Rejected = new List<JsonValue>();

        readonly Link link;
        readonly Action<ClockworkException> refused;
        readonly Queue<Call> held = new Queue<Call>();
        int most; // writes that a line may have, once one has been refused whole; or 0
        bool partIsOut; // the rest of `Older` waits for its answer

        public Outbox(Link link, Action<ClockworkException> refused)
        {
            this.link = link;
            this.refused = refused;
        }

        public bool Waiting => held.Count > 0 || partIsOut;

        public bool CallsAreBehindWrites =>
            held.Count > 0 && (!Older.Empty || held.Any(call => !call.Before.Empty));

        public void Hold(string method, JsonValue parameters,
                         Action<JsonValue, ClockworkException> finish)
        {
            string line = Link.Request(method, parameters);
            held.Enqueue(new Call
                { Before = Newest, Method = method, Line = line, Finish = finish });
            Newest = new Changes();
        }

        // Adds the newest writes to those that go next. No call may be held.
        public void Gather()
        {
            Older = Older.FollowedBy(Newest);
            Newest = new Changes();
        }

        // Without the writes, as when there is no world for them, a call overtakes them. Returns
        // whether it sent anything.
        public bool SendCalls(bool withWrites)
        {
            bool sent = false;
            while (held.Count > 0 && !(withWrites && partIsOut))
            {
                sent = true;
                Older = Older.FollowedBy(held.Peek().Before);
                held.Peek().Before = new Changes();
                if (withWrites && SendPart())
                    break;
                if (withWrites && !Older.Empty)
                    SendOlder("", null);
                SendCall(held.Dequeue());
            }
            return sent;
        }

        void SendCall(Call call) => link.Send(call.Line, (reply, failure) =>
        {
            // Answers come in order, so `Older` now has only writes that were made before the call.
            bool replaces = call.Method == "agent.remove" || call.Method == "agent.spawn" ||
                            call.Method == "agent.set";
            bool applied = failure != null || ClockworkException.In(reply) == null;
            if (replaces && applied && !Older.Empty)
            {
                JsonValue parameters = JsonValue.Parse(call.Line)["params"];
                string world = parameters["world"].Text;
                if (World == null || World.Text == (world == "" ? "default" : world))
                    Older = Older.WithoutOverwritten(call.Method, parameters);
            }
            call.Finish(reply, failure);
        });

        public void FailCalls(ClockworkException failure)
        {
            while (held.Count > 0)
            {
                Older = Older.FollowedBy(held.Peek().Before);
                held.Dequeue().Finish(null, failure);
            }
        }

        // Sends the first of `Older`, if they are too many for one line.
        public bool SendPart()
        {
            if (most == 0 || Older.Count <= most)
                return false;
            Changes part = Older.Take(most);
            Older = Older.Skip(most);
            partIsOut = true;
            link.Send($"[{part.Requests(World)}]", (reply, failure) =>
            {
                partIsOut = false;
                Older = (failure != null ? part : Settle(part, reply)).FollowedBy(Older);
            });
            return true;
        }

        // `more` ends the batch. `finish` gets the reply, which is null if the connection broke,
        // and whether the line must be sent again in parts.
        public void SendOlder(string more, Action<JsonValue, bool> finish)
        {
            Changes sent = Older;
            Older = new Changes();
            link.Send($"[{sent.Requests(World)}{more}]", (reply, failure) =>
            {
                bool again = failure == null && !sent.Empty && IsUnreadable(reply);
                Older = Older.FollowedBy(failure != null ? sent : Settle(sent, reply));
                finish?.Invoke(reply, again);
            });
        }

        // Whether the daemon refused a batch whole, for its length or for something in it.
        static bool IsUnreadable(JsonValue reply) =>
            reply.Kind != JsonKind.Array &&
            ClockworkException.In(reply)?.Code != ErrorCode.Internal;

        // Returns what has to be sent again.
        Changes Settle(Changes sent, JsonValue reply)
        {
            if (!sent.Empty && IsUnreadable(reply))
                return Narrow(sent, reply["error"]);
            if (!MustRepeat(reply, 0))
                sent.DropFirstFacts();
            if (sent.Reports.Count > 0 && !MustRepeat(reply, 1))
                sent.DropReports();
            return sent;
        }

        // Halving finds the size that fits in a line, or the one write that spoils it.
        Changes Narrow(Changes sent, JsonValue error)
        {
            most = sent.Count / 2;
            if (most > 0)
                return sent;
            Rejected.Add(new JsonValue
                { ["code"] = error["code"], ["message"] = error["message"], ["path"] = "" });
            if (sent.Reports.Count == 0 || sent.Reports[0]["facts"].Kind == JsonKind.Null)
                return new Changes();
            sent.Reports[0]["facts"] = null;
            return sent;
        }

        bool MustRepeat(JsonValue reply, int index)
        {
            ClockworkException error = ClockworkException.In(reply, index);
            if (error != null)
                refused(error);
            else if (Rejected.Count < MostRejections)
                Rejected.AddRange(reply[index]["result"]["rejected"]);
            return error?.Code == ErrorCode.Internal || error?.Code == ErrorCode.Fenced ||
                   error?.Code == ErrorCode.NotFound;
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
