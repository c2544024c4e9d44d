using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Net.Sockets;
using System.Text;
using System.Threading;

namespace Clockwork
{
    // One connection that is made again when it breaks, and the requests that wait on it.
    sealed class Link
    {
        const double FirstPause = 0.05, LongestPause = 1, LongestWait = 0.25, LongestGap = 1;
        const int ReadBytes = 1 << 16;

        sealed class Pending
        {
            public double Deadline;
            public Action<JsonValue, ClockworkException> Finish;
        }

        public readonly double Timeout;
        public Action<JsonValue> Notified;
        public Action<ClockworkException> Lost;
        public bool KeepOpen;

        readonly string address, host;
        readonly int port;
        readonly TlsTrust trust; // null for plain TCP
        readonly byte[] greeting;
        readonly Queue<Pending> pending = new Queue<Pending>();
        readonly Queue<byte[]> output = new Queue<byte[]>();
        readonly Stopwatch watch = Stopwatch.StartNew();
        Dialler dialler;
        IChannel channel;
        byte[] input = new byte[ReadBytes];
        int received, written; // the second of the greeting, and then of the output's first line
        double readyBy, retryAt, pause = FirstPause, clock, clockRead;

        public Link(string address, string token, double timeout, string tlsCa, bool tlsVerify)
        {
            int start = address.StartsWith("tls://", StringComparison.OrdinalIgnoreCase) ? 6 : 0;
            int colon = address.LastIndexOf(':');
            if (colon <= start || colon > 255 || !int.TryParse(address.Substring(colon + 1),
                    NumberStyles.None, CultureInfo.InvariantCulture, out port) ||
                port < 1 || port > 65535)
                throw new ArgumentException($"expected HOST:PORT, found '{address}'");
            if (!(timeout > 0))
                throw new ArgumentException("the timeout must be above 0");
            if (start == 0 && (tlsCa != null || !tlsVerify))
                throw new ArgumentException($"expected tls://HOST:PORT, found '{address}'");
            trust = start > 0 ? new TlsTrust(tlsCa, tlsVerify) : null;
            this.address = address;
            host = address.Substring(start, colon - start).Trim('[', ']');
            Timeout = timeout;
            // Also without a token, since a daemon that is full answers whatever comes first.
            greeting = Encode(string.IsNullOrEmpty(token)
                ? Request("server.info", "{}")
                : Request("server.auth", new JsonValue { ["token"] = token }));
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

        static byte[] Encode(string line) => Encoding.UTF8.GetBytes(line + "\n");

        // Leaves out long gaps, so that a game that loads a level does not blame the daemon.
        public double Now()
        {
            double real = watch.Elapsed.TotalSeconds;
            clock += Math.Min(real - clockRead, LongestGap);
            clockRead = real;
            return clock;
        }

        // `finish` is given the reply, or the reason why none will come.
        public void Send(string line, Action<JsonValue, ClockworkException> finish)
        {
            output.Enqueue(Encode(line));
            pending.Enqueue(new Pending { Deadline = Now() + Timeout, Finish = finish });
        }

        // Does what can be done now, having waited at most `wait` seconds for something to do.
        public void Pump(double wait)
        {
            wait = wait > 0 ? Math.Min(wait, LongestWait) : 0;
            double rest = KeepOpen ? retryAt - Now() : LongestWait;
            if (Idle && pending.Count == 0 && rest > 0)
            {
                if (wait > 0)
                    Thread.Sleep((int)(Math.Min(wait, rest) * 1000) + 1);
                return;
            }
            try
            {
                Exchange(wait);
            }
            catch (Exception error) when (error is SocketException || error is IOException)
            {
                Drop(ErrorCode.Disconnected, error.Message);
            }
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
                dialler = new Dialler(host, port);
            }
            if (channel == null)
            {
                Socket socket = dialler.Advance(wait);
                if (socket == null)
                    return;
                channel = trust == null ? (IChannel)new PlainChannel(socket)
                                        : new TlsChannel(socket, host, trust);
                dialler = null;
                wait = 0;
            }
            if (channel.Await(Flush(), wait))
                Receive();
        }

        // Whether bytes are left. Reading finds a broken connection, after the daemon's last words.
        bool Flush()
        {
            while (Ready ? output.Count > 0 : written < greeting.Length)
            {
                byte[] line = Ready ? output.Peek() : greeting;
                int count = channel.Send(line, written, line.Length - written);
                written += count;
                if (Ready && written == line.Length)
                {
                    output.Dequeue();
                    written = 0;
                }
                else if (count == 0)
                    return true;
            }
            return false;
        }

        void Receive()
        {
            int scanned = received, start = 0, count, end;
            Exception broken;
            do
            {
                if (input.Length - received < ReadBytes)
                    Array.Resize(ref input, 2 * input.Length);
                count = channel.Receive(input, received, input.Length - received, out broken);
                received += count;
            } while (count > 0);
            while ((end = Array.IndexOf(input, (byte)'\n', scanned, received - scanned)) >= 0)
            {
                Dispatch(Encoding.UTF8.GetString(input, start, end - start));
                if (Idle)
                    return;
                start = scanned = end + 1;
            }
            received -= start;
            if (start > 0)
                Buffer.BlockCopy(input, start, input, 0, received);
            if (broken != null)
                throw broken;
        }

        void Dispatch(string line)
        {
            JsonValue message;
            try
            {
                message = JsonValue.Parse(line);
            }
            catch (FormatException)
            {
                message = JsonValue.Null;
            }
            bool single = message["jsonrpc"].Kind != JsonKind.Null;
            if (message["method"].Kind != JsonKind.Null)
                Notified(message);
            else if (single && !Ready)
                EndGreeting(ClockworkException.In(message));
            else if ((single || message.Kind == JsonKind.Array) && Ready && pending.Count > 0)
                pending.Dequeue().Finish(message, null);
            else
                throw new IOException("what it sent is not Clockwork's protocol");
        }

        void EndGreeting(ClockworkException refusal)
        {
            if (refusal != null)
            {
                Drop(refusal);
                return;
            }
            Ready = true;
            Failure = null;
            written = 0;
            pause = FirstPause;
        }

        // Closing leaves no late reply to be taken for that of another request.
        public void TimeOut()
        {
            bool caused = Failure != null && Failure.Code != ErrorCode.Timeout;
            string seconds = Timeout.ToString(CultureInfo.InvariantCulture);
            Drop(ErrorCode.Timeout,
                 $"no answer in {seconds} s" + (caused ? $" ({Failure.Message})" : ""));
        }

        public void Drop(ErrorCode code, string reason) =>
            Drop(new ClockworkException(code, $"{address}: {reason}"));

        void Drop(ClockworkException failure)
        {
            dialler?.Dispose();
            channel?.Dispose();
            dialler = null;
            channel = null;
            Ready = false;
            Failure = failure;
            received = written = 0;
            retryAt = Now() + pause;
            pause = Math.Min(2 * pause, LongestPause);
            Pending[] failed = pending.ToArray();
            pending.Clear();
            output.Clear();
            foreach (Pending request in failed)
                request.Finish(null, failure);
            Lost(failure);
        }
    }
}
