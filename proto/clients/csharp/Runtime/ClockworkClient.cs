using System;
using System.Collections.Generic;

namespace Clockwork
{
    /// <summary>How the game ended an action.</summary>
    public enum ActionResult { Done, Failed }

    /// <summary>
    /// A connection to a daemon, made when it is first needed and again when it breaks. Use it from
    /// one thread; callbacks run on that thread, inside its methods. Only Call, Detach and
    /// what is told to wait will block. An integer id is written as its digits.
    /// </summary>
    public sealed partial class ClockworkClient : IDisposable
    {
        static readonly ClockworkEvent[] None = new ClockworkEvent[0];
        static readonly Func<Game, bool> IsAttached = game => game.Attached;
        static readonly Func<Game, bool> IsAnswered = game => game.Answered;

        readonly Link link;
        readonly Game game;
        // Callbacks wait until the link is done, so that they can use it, and can throw.
        readonly Queue<Action> callbacks = new Queue<Action>();
        bool disposed;

        /// <summary>
        /// The address may list several nodes of a fleet, with commas between them.
        /// The token defaults to the variable CLOCKWORK_TOKEN. The timeout is the seconds that a
        /// call or a frame may take. With tls://HOST:PORT, the daemon's certificate must be vouched
        /// for by the PEM file `tlsCa`, or else CLOCKWORK_TLS_CA, or else the system's authorities.
        /// </summary>
        public ClockworkClient(string address = "127.0.0.1:7700", string token = null,
                               double timeout = 10, string tlsCa = null, bool tlsVerify = true)
        {
            link = new Link(address ?? throw new ArgumentNullException(nameof(address)),
                            token ?? Environment.GetEnvironmentVariable("CLOCKWORK_TOKEN"),
                            timeout, tlsCa, tlsVerify);
            game = new Game(link);
            link.Lost = game.Lose;
            link.Notified = Notify;
        }

        /// <summary>The method and parameters of what a call of "subscribe" asked for.</summary>
        public event Action<string, JsonValue> Notification;

        /// <summary>Whether it is connected, and its world's game, as far as it knows.</summary>
        public bool Attached => game.Attached;

        /// <summary>Why it is not connected; null while it is, and until it first fails.</summary>
        public ClockworkException Failure => link.Failure;

        /// <summary>The last tick of its world that it has heard of.</summary>
        public long Tick => game.Tick;

        /// <summary>How often it could not resume, and so knew only of the open actions.</summary>
        public int Gaps => game.Gaps;

        /// <summary>
        /// Sends a request and waits for its result. It is never sent twice: after Disconnected or
        /// Timeout, it may or may not have been applied.
        /// </summary>
        public JsonValue Call(string method, JsonValue parameters = null)
        {
            JsonValue result = null;
            ClockworkException error = null;
            Poll(); // so that a connection that broke while idle does not fail this call
            Send(method, parameters, (answer, failure) => { result = answer; error = failure; });
            while (result == null && error == null)
                Poll(link.Timeout);
            return result ?? throw error;
        }

        /// <summary>
        /// Queues a call, behind the writes so far. `onReply` gets its result or its
        /// error, and null.
        /// </summary>
        public void Send(string method, JsonValue parameters = null,
                         Action<JsonValue, ClockworkException> onReply = null)
        {
            RequireOpen();
            game.Outbox.Hold(method, parameters ?? new JsonValue(), (reply, error) =>
            {
                if (onReply != null)
                    callbacks.Enqueue(() => onReply(error == null ? reply["result"] : null, error));
            });
            game.SendCalls();
        }

        /// <summary>
        /// Sends, receives and runs callbacks, waiting at most so long for anything. A frame does
        /// so too.
        /// </summary>
        public void Poll(double seconds = 0)
        {
            RequireOpen();
            link.Pump(callbacks.Count == 0 ? seconds : 0);
            if (game.Advance())
                link.Pump(0);
            RunCallbacks();
        }

        /// <summary>
        /// Becomes the world's game, now and after every reconnect. `roster` is asked each time for
        /// every id that the game has: the world's other agents are removed, and each id that it
        /// lacks gives an "agent.missing" event. `types` names the events that are wanted besides
        /// "action.start" and "action.end"; the default is all. Without `wait`, frames go on with
        /// it.
        /// </summary>
        public void Attach(string world = "default", Func<IEnumerable<string>> roster = null,
                           IEnumerable<string> types = null, bool wait = false)
        {
            RequireOpen();
            game.Attach(world, roster, types);
            try
            {
                WaitUntil(wait ? IsAttached : null);
            }
            catch (ClockworkException error) when (error == link.Failure)
            {
                game.Detach(error);
                throw;
            }
        }

        /// <summary>
        /// Sends the writes so far, waits for them, and gives the world up, so that it can attach
        /// to another. Events that no frame has returned are dropped. If it throws, it has detached
        /// all the same.
        /// </summary>
        public void Detach()
        {
            try
            {
                if (game.StopFrames())
                    Call("world.detach", new JsonValue { ["world"] = game.World });
            }
            finally
            {
                game.Leave();
            }
        }

        /// <summary>
        /// Sends the writes, runs `ticks` ticks (0 for a real-time world), and returns
        /// the new events. Without `wait` they are what has arrived so far, and a daemon that is
        /// away is no error. If it throws, they are kept for the next frame. It throws for bad
        /// writes, which are listed in Details["rejected"]; all others have applied. The events
        /// last until the next frame, and in a steady game nothing is allocated.
        /// </summary>
        public FrameEvents Step(int ticks = 1, bool wait = false)
        {
            if (ticks < 0)
                throw new ArgumentOutOfRangeException(nameof(ticks));
            game.Ask(ticks);
            WaitUntil(wait ? IsAnswered : null);
            ClockworkException rejection = game.TakeRejection();
            return rejection == null ? game.Inbox.Take() : throw rejection;
        }

        /// <summary>The same as Step, but its events are objects that you may keep.</summary>
        public IReadOnlyList<ClockworkEvent> Frame(int ticks = 1, bool wait = false)
        {
            FrameEvents events = Step(ticks, wait);
            ClockworkEvent[] copies = events.Count == 0 ? None : new ClockworkEvent[events.Count];
            for (int index = 0; index < copies.Length; index++)
                copies[index] = new ClockworkEvent(events[index].Json.ToValue());
            return copies;
        }

        /// <summary>Fails the requests that are open, and drops what no frame has sent.</summary>
        public void Dispose()
        {
            if (disposed)
                return;
            disposed = true;
            link.Drop(ErrorCode.Disconnected, "the client is closed");
            RunCallbacks();
        }

        void WaitUntil(Func<Game, bool> done)
        {
            double deadline = link.Now() + link.Timeout;
            Poll();
            while (done != null && game.Detached == null && game.Refusal == null && !done(game))
            {
                double left = deadline - link.Now();
                if (left <= 0)
                {
                    link.TimeOut();
                    throw link.Failure;
                }
                Poll(left);
            }
            ClockworkException error = game.Refusal ?? game.Detached;
            game.Refusal = null;
            if (error != null)
                throw error;
        }

        void Notify(JsonView message)
        {
            JsonView method = message["method"], parameters = message["params"];
            if (!game.Notify(method, parameters))
                QueueNotification(method.Text, parameters.ToValue());
        }

        void QueueNotification(string method, JsonValue parameters) =>
            callbacks.Enqueue(() => Notification?.Invoke(method, parameters));

        void RunCallbacks()
        {
            while (callbacks.Count > 0)
                callbacks.Dequeue()();
        }

        void RequireOpen()
        {
            if (disposed)
                throw new ObjectDisposedException(nameof(ClockworkClient));
        }
    }
}
