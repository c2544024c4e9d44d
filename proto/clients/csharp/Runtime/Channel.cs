using System;
using System.IO;
using System.Net.Sockets;

namespace Clockwork
{
    // A connection's bytes. Only Await ever waits.
    interface IChannel : IDisposable
    {
        // How many bytes it took, which is 0 also when the connection is broken.
        int Send(byte[] bytes, int start, int count);

        // Whether there is something to receive. With `writing`, room to send ends the wait too.
        bool Await(bool writing, double seconds);

        // How many bytes it gave. With none, `broken` is set if none will come.
        int Receive(byte[] bytes, int start, int most, out Exception broken);
    }

    sealed class PlainChannel : IChannel
    {
        readonly Socket socket;

        public PlainChannel(Socket socket)
        {
            this.socket = socket;
        }

        public int Send(byte[] bytes, int start, int count) =>
            Math.Max(socket.Send(bytes, start, count, SocketFlags.None, out SocketError _), 0);

        public bool Await(bool writing, double seconds)
        {
            int microseconds = seconds > 0 ? (int)(seconds * 1e6) + 1000 : 0;
            if (writing && seconds > 0)
            {
                // Briefly, so that it also reads. Socket.Select would allocate.
                socket.Poll(Math.Min(microseconds, 2000), SelectMode.SelectWrite);
                microseconds = 0;
            }
            return socket.Poll(microseconds, SelectMode.SelectRead);
        }

        public int Receive(byte[] bytes, int start, int most, out Exception broken)
        {
            int count = socket.Receive(bytes, start, most, SocketFlags.None,
                                       out SocketError problem);
            broken = null;
            if (count <= 0 && problem == SocketError.Success)
                broken = new IOException("the daemon closed the connection");
            else if (count <= 0 && problem != SocketError.WouldBlock)
                broken = new SocketException((int)problem);
            return Math.Max(count, 0);
        }

        public void Dispose() => socket.Close();
    }
}
