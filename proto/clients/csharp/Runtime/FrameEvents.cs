using System.Collections.Generic;

namespace Clockwork
{
    /// <summary>A frame's events, in order. The client uses it again for the next frame.</summary>
    public sealed class FrameEvents
    {
        readonly ByteBuffer text = new ByteBuffer();
        readonly List<int> ends = new List<int>();
        readonly Strings strings;

        internal FrameEvents(Strings strings)
        {
            this.strings = strings;
        }

        /// <summary>How many there are.</summary>
        public int Count => ends.Count;

        /// <summary>One of them.</summary>
        public FrameEvent this[int index] => new FrameEvent(JsonAt(index));

        /// <summary>Visits them.</summary>
        public Enumerator GetEnumerator() => new Enumerator(this);

        /// <summary>For foreach.</summary>
        public struct Enumerator
        {
            readonly FrameEvents events;
            int index;

            internal Enumerator(FrameEvents events)
            {
                this.events = events;
                index = -1;
            }

            /// <summary>The event.</summary>
            public FrameEvent Current => events[index];

            /// <summary>False after the last.</summary>
            public bool MoveNext() => ++index < events.Count;
        }

        JsonView JsonAt(int index) =>
            new JsonView(text.Bytes, index == 0 ? 0 : ends[index - 1], ends[index], strings);

        internal void Add(JsonView json) =>
            ends.Add(text.Append(json.Bytes, json.Start, json.End - json.Start).Length);

        internal void Clear()
        {
            text.Length = 0;
            ends.Clear();
        }

        // Moves the first of another list to the end of this one.
        internal void TakeFrom(FrameEvents source, int count)
        {
            int bytes = count == 0 ? 0 : source.ends[count - 1];
            for (int index = 0; index < count; index++)
                Add(source.JsonAt(index));
            source.text.EraseFront(bytes);
            source.ends.RemoveRange(0, count);
            for (int index = 0; index < source.Count; index++)
                source.ends[index] -= bytes;
        }
    }
}
