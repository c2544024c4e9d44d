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
        public readonly Outbox Outbox;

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
        bool firstAttach; // since the game called Attach
        bool gathered; // the due frame's writes are being sent in parts
        bool withheld; // the last frame threw for a bad write, and kept events back

        public Game(Link link)
        {
            this.link = link;
            Outbox = new Outbox(link, Refuse);
        }

        public bool Answered => !due && !busy;

        public void Attach(string name, Func<IEnumerable<string>> ids, IEnumerable<string> wanted)
        {
            if (Detached == null)
                throw new ClockworkException(ErrorCode.WrongState,
                                             $"already the game of world '{world.Text}'");
            Outbox.World = world = name;
            firstAttach = true;
            gathered = false;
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
            Attached = gathered = false;
            subscription = null;
            Outbox.FailCalls(failure);
            if (failure.Code == ErrorCode.Forbidden && Detached == null)
                Detach(failure);
        }

        public void Ask(int ticks)
        {
            if (Detached != null)
                return;
            if (due)
                Outbox.Newest = Outbox.Newest.LastValues();
            long behind = Attached ? Math.Min(owed + ticks, MostTicksBehind) : 0;
            owed = Math.Max(Math.Max(owed, ticks), behind);
            due = true;
        }

        // Writes need the attach, which finds a fence, so a call behind some waits for it.
        public bool SendCalls() =>
            (Attached || Detached != null || !Outbox.CallsAreBehindWrites) &&
            Outbox.SendCalls(Attached);

        // Sends the calls, and the attach or the frame, that are due. Returns whether it sent any.
        public bool Advance()
        {
            bool sent = SendCalls();
            if (!link.Ready || busy || Detached != null)
                return sent;
            if (!Attached)
                SendAttach();
            else if (due && Refusal == null && !Outbox.Waiting)
                SendFrame();
            else
                return sent;
            return true;
        }

        // A game that makes a bad write in every frame must still get its events.
        public ClockworkException TakeRejection()
        {
            ClockworkException error = withheld || firstAttach ? null : Outbox.TakeRejection();
            withheld = error != null && Inbox.HasEvents;
            return error;
        }

        // One batch, so that no tick falls between `running` and the subscription.
        void SendAttach()
        {
            string attach = Link.Request("world.attach", new JsonValue
                { ["world"] = world, ["roster"] = List(roster?.Invoke()), ["lease"] = lease });
            string subscribe = Link.Request("subscribe",
                new JsonValue { ["world"] = world, ["types"] = types, ["since"] = cursor });
            link.Send($"[{attach},{subscribe}]", AttachAnswered);
            busy = true;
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
            if (firstAttach) // any so far are of a world that it has left
                Outbox.Rejected.Clear();
            firstAttach = false;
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
            IEnumerable<JsonValue> queued = Outbox.Older.Reports.Concat(Outbox.Newest.Reports);
            foreach (JsonValue report in Inbox.Reports.Values.Except(queued).ToList())
                Outbox.Newest.Report(report);
            Inbox.SetMissing(state["missing"], Tick);
            cursor = newCursor;
        }

        void SendFrame()
        {
            if (!gathered)
                Outbox.Gather();
            gathered = Outbox.SendPart();
            if (gathered)
                return;
            asked = owed;
            goal = Tick + owed;
            owed = 0;
            due = false;
            busy = true;
            string step = asked == 0 ? "" : "," + Link.Request("world.step",
                new JsonValue { ["world"] = world, ["ticks"] = asked, ["events"] = false });
            Outbox.SendOlder(step, FrameAnswered);
        }

        void FrameAnswered(JsonValue reply, bool again)
        {
            busy = false;
            due |= reply == null || again;
            if (reply == null)
                return;
            if (again)
            {
                owed += asked;
                gathered = true;
            }
            else if (asked > 0)
                Refuse(ClockworkException.In(reply, reply.Count - 1));
            asked = 0;
        }

        void Refuse(ClockworkException error)
        {
            if (error == null || !Attached) // the frame may be of a world that it has left
                return;
            if (error.Code == ErrorCode.Fenced || error.Code == ErrorCode.NotFound)
                Detach(error);
            else
                Refusal = Refusal ?? error;
        }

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
