using System;
using System.IO;
using System.Net.Security;
using System.Net.Sockets;
using System.Security.Authentication;
using System.Threading;

namespace Clockwork
{
    // TLS over a connected socket. SslStream can only wait, so one thread reads and one writes, and
    // the game's thread only passes buffers to them.
    sealed class TlsChannel : IChannel
    {
        const int ReadBytes = 1 << 16, MostQueuedBytes = 1 << 22;

        readonly Socket socket;
        readonly SslStream stream;
        readonly object gate = new object(); // guards the rest
        readonly ByteBuffer output = new ByteBuffer();
        readonly MemoryStream input = new MemoryStream();
        int taken; // of the input
        string failure, distrust;

        public TlsChannel(Socket socket, string host, TlsTrust trust)
        {
            this.socket = socket;
            socket.Blocking = true;
            stream = new SslStream(new NetworkStream(socket), false,
                (_, certificate, chain, errors) =>
                    (distrust = trust.Judge(host, certificate, chain, errors)) == null);
            Start(() => Read(host));
        }

        static void Start(ThreadStart work) =>
            new Thread(work) { IsBackground = true, Name = "Clockwork TLS" }.Start();

        public int Send(byte[] bytes, int start, int count)
        {
            lock (gate)
            {
                output.Append(bytes, start, count);
                Monitor.PulseAll(gate);
            }
            return count;
        }

        public bool Await(bool writing, double seconds)
        {
            lock (gate)
            {
                if (input.Length == 0 && failure == null && seconds > 0)
                    Monitor.Wait(gate, (int)(seconds * 1000) + 1);
                return input.Length > 0 || failure != null;
            }
        }

        public int Receive(byte[] bytes, int start, int most, out Exception broken)
        {
            lock (gate)
            {
                int count = Math.Min(most, (int)input.Length - taken);
                broken = count == 0 && failure != null ? new IOException(failure) : null;
                Buffer.BlockCopy(input.GetBuffer(), taken, bytes, start, count);
                taken += count;
                if (count > 0 && taken == input.Length)
                {
                    input.SetLength(taken = 0);
                    Monitor.PulseAll(gate);
                }
                return count;
            }
        }

        public void Dispose()
        {
            Fail("the client is closed");
            socket.Close();
        }

        void Fail(string reason)
        {
            lock (gate)
            {
                failure = failure ?? reason;
                Monitor.PulseAll(gate);
            }
        }

        // An exception that left a thread would end the game, so both catch every kind.
        void Read(string host)
        {
            try
            {
                stream.AuthenticateAsClient(host, null, SslProtocols.None, false);
                Start(Write);
                var bytes = new byte[ReadBytes];
                for (int count; (count = stream.Read(bytes, 0, bytes.Length)) > 0;)
                    Deliver(bytes, count);
                Fail("the daemon closed the connection");
            }
            catch (Exception error)
            {
                Fail(distrust != null ? $"its certificate is not trusted: {distrust}"
                                      : $"TLS failed: {error.GetBaseException().Message}");
            }
        }

        void Deliver(byte[] bytes, int count)
        {
            lock (gate)
            {
                input.Write(bytes, 0, count);
                Monitor.PulseAll(gate);
                while (input.Length >= MostQueuedBytes && failure == null)
                    Monitor.Wait(gate);
            }
        }

        void Write()
        {
            try
            {
                for (var next = new ByteBuffer(); TakeOutput(next); next.Length = 0)
                    stream.Write(next.Bytes, 0, next.Length);
            }
            catch (Exception)
            {
                // Reading finds a broken connection, after the daemon's last words.
            }
        }

        bool TakeOutput(ByteBuffer next)
        {
            lock (gate)
            {
                while (output.Length == 0 && failure == null)
                    Monitor.Wait(gate);
                next.Append(output);
                output.Length = 0;
                return failure == null;
            }
        }
    }
}
