using System;
using System.Text;

namespace Clockwork
{
    /// <summary>
    /// JSON that is read where it lies, without allocating. What is absent reads as null, so
    /// lookups can be chained. It lasts as long as the event that it came from.
    /// </summary>
    public readonly struct JsonView
    {
        internal readonly byte[] Bytes;
        internal readonly int Start, End;
        readonly Strings strings;

        internal JsonView(byte[] bytes, int start, int end, Strings strings)
        {
            Bytes = bytes;
            Start = start;
            End = end;
            this.strings = strings;
        }

        /// <summary>What it holds.</summary>
        public JsonKind Kind
        {
            get
            {
                switch (Start < End ? (char)Bytes[Start] : 'n')
                {
                    case 'n': return JsonKind.Null;
                    case 't': case 'f': return JsonKind.Bool;
                    case '"': return JsonKind.Text;
                    case '[': return JsonKind.Array;
                    case '{': return JsonKind.Object;
                }
                return JsonKind.Number;
            }
        }

        /// <summary>Whether it is JSON's true.</summary>
        public bool Bool => Start < End && Bytes[Start] == 't';

        /// <summary>
        /// A number, or else 0. Beyond 15 digits its last bits may be off; ToValue is exact.
        /// </summary>
        public double Number => Kind == JsonKind.Number ? ReadNumber() : 0;

        /// <summary>
        /// A string, or a number's digits, or else "". Equal texts share one string, so only the
        /// first of them allocates.
        /// </summary>
        public string Text =>
            Kind == JsonKind.Text || Kind == JsonKind.Number ? strings.Of(this) : "";

        /// <summary>An object's member, by a name in ASCII.</summary>
        public JsonView this[string key]
        {
            get
            {
                for (Enumerator members = GetEnumerator(); members.MoveNext();)
                {
                    if (members.Key.Is(key))
                        return members.Current;
                }
                return default(JsonView);
            }
        }

        /// <summary>An item of an array or object.</summary>
        public JsonView this[int index]
        {
            get
            {
                foreach (JsonView item in this)
                {
                    if (index-- == 0)
                        return item;
                }
                return default(JsonView);
            }
        }

        /// <summary>Whether it is that string, in ASCII and without escapes.</summary>
        public bool Is(string text)
        {
            if (End - Start != text.Length + 2 || Bytes[Start] != '"')
                return false;
            for (int index = 0; index < text.Length; index++)
            {
                if (Bytes[Start + 1 + index] != text[index])
                    return false;
            }
            return true;
        }

        /// <summary>A copy that lasts.</summary>
        public JsonValue ToValue() => Start < End ? JsonValue.Parse(ToString()) : JsonValue.Null;

        /// <summary>Its JSON.</summary>
        public override string ToString() =>
            Start < End ? Encoding.UTF8.GetString(Bytes, Start, End - Start) : "null";

        /// <summary>Visits the items of an array or object.</summary>
        public Enumerator GetEnumerator() => new Enumerator(this);

        /// <summary>The items of an array or object, in order.</summary>
        public struct Enumerator
        {
            readonly JsonView list;
            int at; // the bracket or comma before the next item

            internal Enumerator(JsonView list)
            {
                this.list = list;
                at = list.Kind >= JsonKind.Array ? list.Start : list.End;
                Key = Current = default(JsonView);
            }

            /// <summary>The item.</summary>
            public JsonView Current { get; private set; }

            /// <summary>The item's name, in an object.</summary>
            public JsonView Key { get; private set; }

            /// <summary>False after the last.</summary>
            public bool MoveNext()
            {
                if (at + 2 >= list.End)
                    return false;
                if (list.Bytes[list.Start] == '{')
                    Key = Take();
                Current = Take();
                return true;
            }

            JsonView Take()
            {
                int start = at + 1;
                at = list.EndOfItem(start);
                return new JsonView(list.Bytes, start, at, list.strings);
            }
        }

        // The daemon writes no white space. Text that is not JSON reads as nonsense, but safely.
        int EndOfItem(int at)
        {
            for (int depth = 0; at < End - 1; at++)
            {
                byte letter = Bytes[at];
                if (letter == '"')
                {
                    for (at++; at < End && Bytes[at] != '"'; at++)
                        at += Bytes[at] == '\\' ? 1 : 0;
                }
                else if (letter == '{' || letter == '[')
                    depth++;
                else if (letter == '}' || letter == ']')
                    depth--;
                else if (depth == 0 && (letter == ',' || letter == ':'))
                    return at;
            }
            return End - 1;
        }

        double ReadNumber()
        {
            bool negative = Bytes[Start] == '-', isFraction = false;
            int at = negative ? Start + 1 : Start, exponent = 0;
            ulong digits = 0;
            for (; at < End && (Bytes[at] | 32) != 'e'; at++)
            {
                if (Bytes[at] == '.')
                    isFraction = true;
                else if (digits < ulong.MaxValue / 100)
                {
                    digits = digits * 10 + (ulong)(Bytes[at] & 15);
                    exponent -= isFraction ? 1 : 0;
                }
                else
                    exponent += isFraction ? 0 : 1;
            }
            if (at + 1 < End)
            {
                int start = Bytes[at + 1] == '+' ? at + 2 : at + 1;
                double power = new JsonView(Bytes, start, End, strings).Number;
                exponent += (int)Math.Max(-400, Math.Min(power, 400));
            }
            return Decimals.Scale(negative ? -(double)digits : digits, exponent);
        }
    }
}
