using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Net.Sockets;
using System.Threading;

namespace Clockwork
{
    // One connection that is made again when it breaks, and the requests that wait on it.
    sealed class Link
    {
        const double FirstPause = 0.05, LongestPause = 1, LongestWait = 0.25, LongestGap = 1;
        const double MovePause = 0.01; // more for each redirect in a row
        const int ReadBytes = 1 << 16;

        // Is given the reply, which lasts until it returns, or the reason why none will come.
        public delegate void Finish(JsonView reply, ClockworkException failure);

        struct Pending
        {
            public double Deadline;
            public Finish Finish;
        }

        public readonly double Timeout;
        public readonly Strings Strings = new Strings();
        public readonly ByteBuffer Output = new ByteBuffer(); // write a line here, then end it
        public Action<JsonView> Notified;
        public Action<ClockworkException> Lost;
        public bool KeepOpen;

        readonly Addresses addresses;
        readonly TlsTrust trust; // null for plain TCP
        readonly ByteBuffer greeting = new ByteBuffer(), input = new ByteBuffer();
        readonly Queue<Pending> pending = new Queue<Pending>();
        readonly Stopwatch watch = Stopwatch.StartNew();
        Dialler dialler;
        IChannel channel;
        int written; // of the greeting, and then of the output
        string destination; // where to go once every request has its answer, or null
        int moves; // redirects since the last other answer
        bool hasNextAddress; // which the requests that wait have yet to try
        double readyBy, retryAt, pause = FirstPause, clock, clockRead;

        public Link(string address, string token, double timeout, string tlsCa, bool tlsVerify)
        {
            addresses = new Addresses(address);
            if (!(timeout > 0))
                throw new ArgumentException("the timeout must be above 0");
            if (!addresses.Current.Secure && (tlsCa != null || !tlsVerify))
                throw new ArgumentException($"expected tls://HOST:PORT, found '{address}'");
            trust = addresses.Current.Secure ? new TlsTrust(tlsCa, tlsVerify) : null;
            Timeout = timeout;
            // Also without a token, since a daemon that is full answers whatever comes first.
            greeting.Text(string.IsNullOrEmpty(token)
                ? Request("server.info", "{}")
                : Request("server.auth", new JsonValue { ["token"] = token })).Byte('\n');
        }

        // Whether the daemon has accepted the greeting.
        public bool Ready { get; private set; }

        // Why it is not ready, or null.
        public ClockworkException Failure { get; private set; }

        bool Idle => channel == null && dialler == null;

        // Replies come in order, and one to an unreadable line has no id, so ids would add nothing.
        public static string Request(string method, object parameters) =>
            $"{{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":{(JsonValue)method}," +
            $"\"params\":{parameters}}}";

        public bool Moving => destination != null;

        static JsonView FirstError(JsonView reply) =>
            (reply.Kind == JsonKind.Array ? reply[0] : reply)["error"];

        public static bool IsRedirect(JsonView reply) =>
            (int)FirstError(reply)["code"].Number == (int)ErrorCode.Moved;

        // Goes to another node, once the requests so far are answered.
        public void Move(string place) => destination = place;

        // Leaves out long gaps, so that a game that loads a level does not blame the daemon.
        public double Now()
        {
            double real = watch.Elapsed.TotalSeconds;
            clock += Math.Min(real - clockRead, LongestGap);
            clockRead = real;
            return clock;
        }

        public void Send(string line, Finish finish)
        {
            Output.Text(line);
            EndLine(finish);
        }

        public void EndLine(Finish finish)
        {
            Output.Byte('\n');
            pending.Enqueue(new Pending { Deadline = Now() + Timeout, Finish = finish });
        }

        // Does what can be done now, having waited at most `wait` seconds for something to do.
        public void Pump(double wait)
        {
            wait = wait > 0 ? Math.Min(wait, LongestWait) : 0;
            double rest = KeepOpen || pending.Count > 0 ? retryAt - Now() : LongestWait;
            bool urgent = hasNextAddress || pending.Count > 0 && moves == 0;
            if (Idle && !urgent && rest > 0)
            {
                if (wait > 0)
                    Thread.Sleep((int)(Math.Min(wait, rest) * 1000) + 1);
                return;
            }
            try
            {
                Exchange(wait);
            }
            catch (Exception error) when (error is SocketException || error is IOException ||
                                          error is FormatException)
            {
                Drop(Fault(ErrorCode.Disconnected, error.Message), patient: true);
            }
            if (Moving && pending.Count == 0)
                Drop(ErrorCode.Moved, "the world has moved");
            double now = Now();
            if (!Idle && !Ready && now >= readyBy ||
                pending.Count > 0 && now >= pending.Peek().Deadline)
                TimeOut();
        }

        void Exchange(double wait)
        {
            if (Idle)
            {
                readyBy = Now() + Timeout;
                hasNextAddress = false;
                dialler = new Dialler(addresses.Current.Host, addresses.Current.Port);
            }
            if (channel == null)
            {
                Socket socket = dialler.Advance(wait);
                if (socket == null)
                    return;
                channel = trust == null ? (IChannel)new PlainChannel(socket)
                                        : new TlsChannel(socket, addresses.Current.Host, trust);
                dialler = null;
                wait = 0;
            }
            if (channel.Await(Flush(), wait))
                Receive();
        }

        // Whether bytes are left. Reading finds a broken connection, after the daemon's last words.
        bool Flush()
        {
            ByteBuffer text = Ready ? Output : greeting;
            for (int count = 1; count > 0 && written < text.Length; written += count)
                count = channel.Send(text.Bytes, written, text.Length - written);
            if (Ready && written > text.Length / 2)
            {
                text.EraseFront(written);
                written = 0;
            }
            return written < text.Length;
        }

        void Receive()
        {
            int scanned = input.Length, start = 0, count, end;
            Exception broken;
            do
            {
                input.Reserve(ReadBytes);
                count = channel.Receive(input.Bytes, input.Length,
                                        input.Bytes.Length - input.Length, out broken);
                input.Length += count;
            } while (count > 0);
            while ((end = Array.IndexOf(input.Bytes, (byte)'\n', scanned,
                                        input.Length - scanned)) >= 0)
            {
                Dispatch(new JsonView(input.Bytes, start, end, Strings));
                if (Idle)
                    return;
                start = scanned = end + 1;
            }
            input.EraseFront(start);
            if (broken != null)
                throw broken;
        }

        void Dispatch(JsonView message)
        {
            bool single = message["jsonrpc"].Kind != JsonKind.Null;
            if (single && message["method"].Kind != JsonKind.Null)
                Notified(message);
            else if (single && !Ready)
                EndGreeting(ClockworkException.In(message));
            else if ((single || message.Kind == JsonKind.Array) && Ready && pending.Count > 0)
                Answer(message);
            else
                throw new IOException("what it sent is not Clockwork's protocol");
        }

        void Answer(JsonView reply)
        {
            if (IsRedirect(reply))
                Move(FirstError(reply)["data"]["address"].Text);
            else if (!Moving)
                moves = 0;
            pending.Dequeue().Finish(reply, null);
        }

        void EndGreeting(ClockworkException refusal)
        {
            if (refusal != null)
            {
                Drop(refusal, patient: true);
                return;
            }
            Ready = true;
            Failure = null;
            written = 0;
            pause = FirstPause;
            addresses.Connected();
        }

        // Closing leaves no late reply to be taken for that of another request.
        public void TimeOut()
        {
            bool caused = Failure != null && Failure.Code != ErrorCode.Timeout;
            string seconds = Timeout.ToString(CultureInfo.InvariantCulture);
            Drop(ErrorCode.Timeout,
                 $"no answer in {seconds} s" + (caused ? $" ({Failure.Message})" : ""));
        }

        ClockworkException Fault(ErrorCode code, string reason) =>
            new ClockworkException(code, $"{addresses.Current.Text}: {reason}");

        public void Drop(ErrorCode code, string reason) =>
            Drop(Fault(code, reason), patient: false);

        // With `patient`, requests that were never sent may wait for another address.
        void Drop(ClockworkException failure, bool patient)
        {
            dialler?.Dispose();
            channel?.Dispose();
            dialler = null;
            channel = null;
            hasNextAddress = ChooseNext(patient && !Ready);
            Ready = false;
            Failure = failure;
            input.Length = written = 0;
            if (hasNextAddress)
                return;
            Pending[] failed = pending.ToArray();
            pending.Clear();
            Output.Length = 0;
            foreach (Pending request in failed)
                request.Finish(default(JsonView), failure);
            Lost(failure);
        }

        // Chooses the address and the time of the next connection. True if waiting requests may
        // use it.
        bool ChooseNext(bool patient)
        {
            bool moved = Moving && addresses.Redirect(destination);
            destination = null;
            if (moved)
            {
                retryAt = Now() + Math.Min(moves++ * MovePause, LongestWait);
                return false;
            }
            moves = 0;
            if (addresses.FallBack() && patient)
                return true;
            retryAt = Now() + pause;
            pause = Math.Min(2 * pause, LongestPause);
            return false;
        }
    }
}
