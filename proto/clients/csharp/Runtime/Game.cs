using System;
using System.Collections.Generic;
using System.Linq;

namespace Clockwork
{
    // Being a world's game: attaching, frames, and taking both up again on a new connection.
    sealed class Game
    {
        const int MostTicksBehind = 60;

        public readonly Inbox Inbox = new Inbox();
        public Changes Changes = new Changes();

        // Why it is no world's game, nor about to be one again.
        public ClockworkException Detached =
            new ClockworkException(ErrorCode.WrongState, "call Attach before Frame");
        public ClockworkException Refusal; // of a frame, not yet thrown
        public bool Attached; // on this connection
        public long Tick;
        public int Gaps;

        readonly Link link;
        JsonValue world, types;
        JsonValue lease; // so that a reconnect cannot oust a later game
        Func<IEnumerable<string>> roster;
        string cursor, subscription;
        bool busy; // an attach or a frame awaits its reply
        bool due; // a frame waits to be sent
        bool gap; // the cursor was refused
        long owed; // ticks not yet asked for
        long asked, goal; // ticks asked for without an answer, and where they lead
        int reportBytes; // that a frame may have, once one has been too long

        public Game(Link link)
        {
            this.link = link;
        }

        public bool Answered => !due && !busy;

        public void Attach(string name, Func<IEnumerable<string>> ids, IEnumerable<string> wanted)
        {
            if (Detached == null)
                throw new ClockworkException(ErrorCode.WrongState,
                                             $"already the game of world '{world.Text}'");
            world = name;
            roster = ids;
            lease = null;
            types = List(wanted?.Union(new[] { "action.start", "action.end" }));
            Detached = Refusal = null;
            link.KeepOpen = true;
        }

        static JsonValue List(IEnumerable<string> texts) =>
            texts == null ? null : JsonValue.Array(texts.Select(text => (JsonValue)text).ToArray());

        // Attaching again by itself would take the world back from the game that replaced it.
        public void Detach(ClockworkException reason)
        {
            Detached = reason;
            Attached = link.KeepOpen = false;
            owed = asked = 0;
            if (subscription != null)
                link.Send(Link.Request("unsubscribe", $"{{\"subscription\":{subscription}}}"),
                          (reply, failure) => subscription = null);
        }

        public void Lose(ClockworkException failure)
        {
            Attached = false;
            subscription = null;
            if (failure.Code == ErrorCode.Forbidden && Detached == null)
                Detach(failure);
        }

        public void Ask(int ticks)
        {
            if (Detached != null)
                return;
            long behind = Attached ? Math.Min(owed + ticks, MostTicksBehind) : 0;
            owed = Math.Max(Math.Max(owed, ticks), behind);
            due = true;
        }

        // Sends the attach or the frame that is due, if the link is ready. Returns whether it did.
        public bool Advance()
        {
            if (!link.Ready || busy || Detached != null || Refusal != null || Attached && !due)
                return false;
            if (Attached)
                SendFrame();
            else
                SendAttach();
            busy = true;
            return true;
        }

        // One batch, so that no tick falls between `running` and the subscription.
        void SendAttach()
        {
            string attach = Link.Request("world.attach", new JsonValue
                { ["world"] = world, ["roster"] = List(roster?.Invoke()), ["lease"] = lease });
            string subscribe = Link.Request("subscribe",
                new JsonValue { ["world"] = world, ["types"] = types, ["since"] = cursor });
            link.Send($"[{attach},{subscribe}]", AttachAnswered);
        }

        void AttachAnswered(JsonValue reply, ClockworkException failure)
        {
            busy = false;
            if (failure != null)
                return;
            ClockworkException refusal = ClockworkException.In(reply, 1);
            if (refusal == null)
                subscription = reply[1]["result"]["subscription"].Text;
            ClockworkException error =
                ClockworkException.In(reply, 0) ?? (cursor == null ? refusal : null);
            lease = reply[0]["result"]["lease"];
            if (error != null)
                Detach(error);
            else if (refusal == null)
                Begin(reply[0]["result"], reply[1]["result"]["cursor"].Text);
            else
            {
                cursor = null;
                gap = true;
            }
        }

        void Begin(JsonValue state, string newCursor)
        {
            Attached = true;
            Tick = (long)state["tick"].Number;
            owed += Math.Max(0, Math.Min(asked, goal - Tick));
            Gaps += gap ? 1 : 0;
            asked = 0;
            gap = false;
            if (cursor == null)
            {
                Inbox.Reconcile(state["running"], Tick);
                Inbox.Release();
            }
            // After a power cut, the daemon may have forgotten a report that it acknowledged.
            Changes.Reports.AddRange(Inbox.Reports.Values.Except(Changes.Reports).ToList());
            Inbox.SetMissing(state["missing"], Tick);
            cursor = newCursor;
        }

        // agent.set goes even when empty: it finds a dead connection, and a fence.
        void SendFrame()
        {
            Changes sent = Changes;
            Changes = new Changes();
            if (reportBytes > 0)
                sent.MoveReportsBeyond(reportBytes, Changes);
            asked = owed;
            goal = Tick + owed;
            owed = 0;
            due = false;
            string facts = Link.Request("agent.set",
                $"{{\"world\":{world},\"agents\":{sent.AgentsJson()}}}");
            string reports = Link.Request("action.report", new JsonValue
                { ["world"] = world, ["reports"] = JsonValue.Array(sent.Reports.ToArray()) });
            string step = asked == 0 ? "" : "," + Link.Request("world.step",
                new JsonValue { ["world"] = world, ["ticks"] = asked, ["events"] = false });
            string line = $"[{facts},{reports}{step}]";
            link.Send(line, (reply, failure) =>
            {
                busy = false;
                due |= failure != null;
                if (failure == null)
                    Settle(sent, line.Length, reply);
                if (sent.Facts.Count + sent.Reports.Count == 0)
                    return;
                sent.AddNewer(Changes);
                Changes = sent;
            });
        }

        // Leaves in `sent` what has to be sent again.
        void Settle(Changes sent, int length, JsonValue reply)
        {
            ClockworkException facts = ClockworkException.In(reply, 0);
            ClockworkException reports = ClockworkException.In(reply, 1);
            ClockworkException error = facts ?? reports ?? ClockworkException.In(reply, 2);
            asked = 0;
            if (facts == null || IsFaulty(facts))
                sent.Facts.Clear();
            if (reports == null)
                sent.Reports.Clear();
            else if (IsFaulty(reports))
                sent.ForgetReportFacts(reports.Path);
            if (reports?.Code == ErrorCode.OverLimit)
                reportBytes = length / 4;
            if (error == null || !Attached) // the frame may be of a world that it has left
                return;
            if (EndsTheGame(error))
                Detach(error);
            else
                Refusal = error;
        }

        static bool EndsTheGame(ClockworkException error) =>
            error.Code == ErrorCode.Fenced || error.Code == ErrorCode.NotFound;

        // Whether the request itself is at fault, so that sending it again cannot help.
        static bool IsFaulty(ClockworkException error) =>
            error.Code != ErrorCode.Internal && !EndsTheGame(error);

        // False if the notification is of some other subscription.
        public bool Notify(string method, JsonValue parameters)
        {
            if (parameters["subscription"].Text != subscription)
                return false;
            if (Attached && method == "unsubscribed")
                Detach(new ClockworkException(ErrorCode.NotFound,
                                              $"world '{world.Text}' was deleted"));
            if (!Attached || method != "tick")
                return true;
            foreach (JsonValue json in parameters["events"])
                Inbox.Add(json);
            cursor = parameters["cursor"].Text;
            if (!parameters["more"].Bool)
            {
                Tick = Math.Max(Tick, (long)parameters["tick"].Number);
                Inbox.Release();
            }
            return true;
        }
    }
}
