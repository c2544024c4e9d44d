using System;
using System.Collections.Generic;
using System.Linq;

namespace Clockwork
{
    // Being a world's game: attaching, frames, and taking both up again on a new connection.
    sealed class Game
    {
        const int MostTicksBehind = 60;

        public Inbox Inbox;
        public readonly Outbox Outbox;

        // Why it is no world's game, nor about to be one again.
        public ClockworkException Detached = NotAttached();
        public ClockworkException Refusal; // of a frame, not yet thrown
        public bool Attached; // on this connection
        public long Tick;
        public int Gaps;

        readonly Link link;
        readonly Outbox.FrameFinish frameAnswered;
        readonly ByteBuffer cursor = new ByteBuffer(); // as JSON; empty for none
        JsonValue types;
        JsonValue lease; // so that a reconnect cannot oust a later game
        Func<IEnumerable<string>> roster;
        long subscription; // or 0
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
            Inbox = new Inbox(link.Strings);
            Outbox = new Outbox(link, Refuse);
            frameAnswered = FrameAnswered;
        }

        static ClockworkException NotAttached() =>
            new ClockworkException(ErrorCode.WrongState, "call Attach before Frame");

        public string World => Outbox.Writer.World;

        public bool Answered => !due && !busy;

        public void Attach(string name, Func<IEnumerable<string>> ids, IEnumerable<string> wanted)
        {
            if (Detached == null)
                throw new ClockworkException(ErrorCode.WrongState,
                                             $"already the game of world '{World}'");
            JsonValue.RequireUnicode(name ?? "");
            Outbox.Writer.World = name ?? "default";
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
            if (subscription != 0)
                link.Send(Link.Request("unsubscribe", $"{{\"subscription\":{subscription}}}"),
                          (reply, failure) => subscription = 0);
        }

        // Returns whether it is some world's game.
        public bool StopFrames()
        {
            due = false;
            owed = 0;
            return Detached == null;
        }

        // Detaches, and forgets the world with its writes and events.
        public void Leave()
        {
            if (Detached == null)
                Detach(NotAttached());
            Outbox.Clear();
            Inbox = new Inbox(link.Strings);
            Refusal = null;
            Tick = cursor.Length = 0;
            due = gap = withheld = false;
        }

        public void Lose(ClockworkException failure)
        {
            Attached = gathered = false;
            subscription = 0;
            if (failure.Code != ErrorCode.Moved)
                Outbox.FailCalls(failure);
            if (failure.Code == ErrorCode.Forbidden && Detached == null)
                Detach(failure);
        }

        public void Ask(int ticks)
        {
            if (Detached != null)
                return;
            if (due)
                Outbox.Merging =
                    Attached ? Changes.Merging.AcrossReports : Changes.Merging.AcrossCommands;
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
            if (!link.Ready || link.Moving || busy || Detached != null)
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
                { ["world"] = World, ["roster"] = List(roster?.Invoke()), ["lease"] = lease });
            JsonValue since = new JsonView(cursor.Bytes, 0, cursor.Length, null).ToValue();
            string subscribe = Link.Request("subscribe",
                new JsonValue { ["world"] = World, ["types"] = types, ["since"] = since });
            link.Send($"[{attach},{subscribe}]", AttachAnswered);
            busy = true;
        }

        void AttachAnswered(JsonView reply, ClockworkException failure)
        {
            busy = false;
            if (failure != null || Link.IsRedirect(reply))
                return;
            ClockworkException refusal = ClockworkException.In(reply, 1);
            if (refusal == null)
                subscription = (long)reply[1]["result"]["subscription"].Number;
            ClockworkException error =
                ClockworkException.In(reply, 0) ?? (cursor.Length == 0 ? refusal : null);
            if (error == null)
                lease = reply[0]["result"]["lease"].ToValue();
            if (error?.Code == ErrorCode.Internal && !firstAttach)
                link.Drop(error.Code, error.Message); // its store is away; try again later
            else if (error != null)
                Detach(error);
            else if (refusal == null)
                Begin(reply[0]["result"], reply[1]["result"]["cursor"]);
            else
            {
                cursor.Length = 0;
                gap = true;
            }
        }

        void SetCursor(JsonView json)
        {
            cursor.Length = 0;
            if (json.Kind == JsonKind.Text)
                cursor.Append(json.Bytes, json.Start, json.End - json.Start);
        }

        void Begin(JsonView state, JsonView newCursor)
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
            if (cursor.Length == 0)
            {
                Inbox.Reconcile(state["running"], Tick);
                Inbox.Release();
            }
            Outbox.Resume((long)state["sequence"].Number);
            RepeatReports();
            var spawns = new HashSet<string>(Outbox.Unsent
                .Where(write => write.Kind == WriteKind.Spawn).Select(write => write.Agent));
            Inbox.SetMissing(state["missing"], Tick, agent => !spawns.Contains(agent));
            SetCursor(newCursor);
        }

        // After a power cut, the daemon may have forgotten a report that it acknowledged.
        void RepeatReports()
        {
            var queued = new HashSet<RunToken>(Outbox.Unsent.Select(write => write.Run));
            foreach (Write report in Inbox.Reports.Where(report => !queued.Contains(report.Run)))
                Outbox.Add(report);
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
            Outbox.SendOlder(asked, frameAnswered);
        }

        void FrameAnswered(JsonView reply, bool again)
        {
            busy = false;
            due |= reply.Kind == JsonKind.Null || again;
            if (reply.Kind == JsonKind.Null)
                return;
            JsonView last = reply;
            foreach (JsonView answer in reply.Kind == JsonKind.Array ? reply : default(JsonView))
                last = answer;
            if (again)
            {
                owed += asked;
                gathered = true;
            }
            else if (asked > 0)
                Refuse(ClockworkException.In(last));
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
        public bool Notify(JsonView method, JsonView parameters)
        {
            if (subscription == 0 || (long)parameters["subscription"].Number != subscription)
                return false;
            if (Attached && method.Is("tick"))
                ReadTick(parameters);
            else if (Attached && method.Is("unsubscribed") && parameters["address"].Text != "")
                link.Move(parameters["address"].Text);
            else if (Attached && method.Is("unsubscribed"))
                Detach(new ClockworkException(ErrorCode.NotFound, $"world '{World}' was deleted"));
            return true;
        }

        // In one pass, since finding a member means scanning those before it.
        void ReadTick(JsonView parameters)
        {
            long tick = 0;
            bool more = false;
            for (JsonView.Enumerator member = parameters.GetEnumerator(); member.MoveNext();)
            {
                if (member.Key.Is("events"))
                {
                    foreach (JsonView json in member.Current)
                        Inbox.Add(json);
                }
                else if (member.Key.Is("cursor"))
                    SetCursor(member.Current);
                else if (member.Key.Is("tick"))
                    tick = (long)member.Current.Number;
                else if (member.Key.Is("more"))
                    more = member.Current.Bool;
            }
            if (more)
                return;
            Tick = Math.Max(Tick, tick);
            Inbox.Release();
        }
    }
}
