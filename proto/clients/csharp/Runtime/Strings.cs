using System;
using System.Collections.Generic;

namespace Clockwork
{
    // The strings that have been read, by their JSON, so that ids and names are allocated once.
    sealed class Strings : IEqualityComparer<ArraySegment<byte>>
    {
        const int Most = 1 << 18; // then it starts afresh, so that old ids do not pile up

        readonly Dictionary<ArraySegment<byte>, string> known;

        public Strings()
        {
            known = new Dictionary<ArraySegment<byte>, string>(this);
        }

        public string Of(JsonView json)
        {
            var key = new ArraySegment<byte>(json.Bytes, json.Start, json.End - json.Start);
            if (known.TryGetValue(key, out string text))
                return text;
            if (known.Count == Most)
                known.Clear();
            var copy = new byte[key.Count];
            Buffer.BlockCopy(key.Array, key.Offset, copy, 0, key.Count);
            text = json.Kind == JsonKind.Text ? json.ToValue().Text : json.ToString();
            return known[new ArraySegment<byte>(copy)] = text;
        }

        public bool Equals(ArraySegment<byte> first, ArraySegment<byte> second)
        {
            if (first.Count != second.Count)
                return false;
            for (int index = 0; index < first.Count; index++)
            {
                if (first.Array[first.Offset + index] != second.Array[second.Offset + index])
                    return false;
            }
            return true;
        }

        public int GetHashCode(ArraySegment<byte> key)
        {
            int hash = 0;
            for (int index = 0; index < key.Count; index++)
                hash = unchecked(hash * 131 + key.Array[key.Offset + index]);
            return hash;
        }
    }
}
