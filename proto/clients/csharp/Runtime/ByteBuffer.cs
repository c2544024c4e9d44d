using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Clockwork
{
    // Bytes that are appended to. It allocates only when it grows.
    sealed class ByteBuffer
    {
        [StructLayout(LayoutKind.Explicit)]
        struct FloatBits
        {
            [FieldOffset(0)] public float Value;
            [FieldOffset(0)] public uint Bits;
        }

        public byte[] Bytes = new byte[256];
        public int Length;
        char[] base64 = new char[0];

        public void Reserve(int more)
        {
            if (Bytes.Length - Length < more)
                Array.Resize(ref Bytes, 2 * Length + more);
        }

        public void EraseFront(int count)
        {
            Length -= count;
            if (count > 0)
                Buffer.BlockCopy(Bytes, count, Bytes, 0, Length);
        }

        public ByteBuffer Append(byte[] bytes, int start, int count)
        {
            Reserve(count);
            Buffer.BlockCopy(bytes, start, Bytes, Length, count);
            Length += count;
            return this;
        }

        public ByteBuffer Append(ByteBuffer other) => Append(other.Bytes, 0, other.Length);

        public ByteBuffer Byte(int value)
        {
            Reserve(1);
            Bytes[Length++] = (byte)value;
            return this;
        }

        // As UTF-8.
        public ByteBuffer Text(string text) => Text(text, 0, text.Length);

        ByteBuffer Text(string text, int start, int count)
        {
            Reserve(3 * count);
            Length += Encoding.UTF8.GetBytes(text, start, count, Bytes, Length);
            return this;
        }

        // As a JSON string.
        public ByteBuffer Quoted(string text)
        {
            Byte('"');
            int plain = 0;
            for (int index = 0; index < text.Length; index++)
            {
                char letter = text[index];
                if (letter >= ' ' && letter != '"' && letter != '\\')
                    continue;
                Text(text, plain, index - plain).Text("\\u00");
                Byte('0' + letter / 16).Byte("0123456789abcdef"[letter % 16]);
                plain = index + 1;
            }
            return Text(text, plain, text.Length - plain).Byte('"');
        }

        public ByteBuffer Integer(long value)
        {
            if (value < 0)
                return Byte('-').Integer(-value);
            if (value >= 10)
                Integer(value / 10);
            return Byte('0' + (int)(value % 10));
        }

        public ByteBuffer Number(float value)
        {
            long digits = Decimals.Shortest(value, out int exponent);
            return Integer(digits).Byte('e').Integer(exponent);
        }

        public ByteBuffer LittleEndian(ulong bits, int count)
        {
            Reserve(count);
            for (; count > 0; count--, bits >>= 8)
                Bytes[Length++] = (byte)bits;
            return this;
        }

        public ByteBuffer LittleEndian(float value) =>
            LittleEndian(new FloatBits { Value = value }.Bits, 4);

        public ByteBuffer Base64(ByteBuffer source)
        {
            int count = (source.Length + 2) / 3 * 4;
            if (base64.Length < count)
                base64 = new char[2 * count];
            Convert.ToBase64CharArray(source.Bytes, 0, source.Length, base64, 0);
            Reserve(count);
            for (int index = 0; index < count; index++)
                Bytes[Length++] = (byte)base64[index];
            return this;
        }
    }
}
