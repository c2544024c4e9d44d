using System;

namespace Clockwork
{
    // A key of two names. Tuple allocates, and ValueTuple is missing from older runtimes.
    readonly struct NamePair : IEquatable<NamePair>
    {
        public readonly string First, Second;

        public NamePair(string first, string second)
        {
            First = first;
            Second = second;
        }

        public bool Equals(NamePair other) => First == other.First && Second == other.Second;

        public override bool Equals(object other) => other is NamePair pair && Equals(pair);

        public override int GetHashCode() =>
            unchecked(First.GetHashCode() * 31 + Second.GetHashCode());
    }
}
