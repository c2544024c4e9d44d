using System;
using System.Text;

namespace Clockwork
{
    /// <summary>Names one run of an action, without a string. It can be kept.</summary>
    public struct RunToken : IEquatable<RunToken>
    {
        const int Longest = 48;

        ulong a, b, c, d, e, f; // its ASCII, from the lowest byte of `a` on

        /// <summary>From <see cref="ClockworkEvent.Run"/>. Other text names no run.</summary>
        public RunToken(string text) : this()
        {
            for (int index = text.Length > Longest ? -1 : text.Length - 1; index >= 0; index--)
                Prepend(text[index] < 128 ? (byte)text[index] : (byte)'?');
        }

        internal RunToken(JsonView json) : this()
        {
            if (json.Kind != JsonKind.Text || json.End - json.Start > Longest + 2)
                return;
            for (int at = json.End - 2; at > json.Start; at--)
                Prepend(json.Bytes[at]);
        }

        void Prepend(byte letter)
        {
            f = f << 8 | e >> 56;
            e = e << 8 | d >> 56;
            d = d << 8 | c >> 56;
            c = c << 8 | b >> 56;
            b = b << 8 | a >> 56;
            a = a << 8 | letter;
        }

        internal ByteBuffer WriteTo(ByteBuffer output)
        {
            int start = output.Length;
            output.LittleEndian(a, 8).LittleEndian(b, 8).LittleEndian(c, 8);
            output.LittleEndian(d, 8).LittleEndian(e, 8).LittleEndian(f, 8);
            while (output.Length > start && output.Bytes[output.Length - 1] == 0)
                output.Length--;
            return output;
        }

        /// <summary>Whether they name the same run.</summary>
        public bool Equals(RunToken other) =>
            a == other.a && b == other.b && c == other.c && d == other.d && e == other.e &&
            f == other.f;

        /// <summary>Whether they name the same run.</summary>
        public override bool Equals(object other) => other is RunToken token && Equals(token);

        /// <summary>For dictionaries.</summary>
        public override int GetHashCode() =>
            unchecked(((((a * 131 + b) * 131 + c) * 131 + d) * 131 + e) * 131 + f).GetHashCode();

        /// <summary>The token as the protocol has it.</summary>
        public override string ToString()
        {
            ByteBuffer text = WriteTo(new ByteBuffer());
            return Encoding.UTF8.GetString(text.Bytes, 0, text.Length);
        }
    }
}
