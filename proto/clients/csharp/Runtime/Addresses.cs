using System;
using System.Globalization;
using System.Linq;

namespace Clockwork
{
    sealed class Address
    {
        public const string Scheme = "tls://";

        public readonly string Text, Host;
        public readonly int Port;
        public readonly bool Secure;

        public Address(string text)
        {
            Secure = text.StartsWith(Scheme, StringComparison.OrdinalIgnoreCase);
            int start = Secure ? Scheme.Length : 0, colon = text.LastIndexOf(':');
            if (colon <= start || colon > 255 || !int.TryParse(text.Substring(colon + 1),
                    NumberStyles.None, CultureInfo.InvariantCulture, out Port) ||
                Port < 1 || Port > 65535)
                throw new ArgumentException($"expected HOST:PORT, found '{text}'");
            Text = text;
            Host = text.Substring(start, colon - start).Trim('[', ']');
        }
    }

    // The daemons that a client may connect to, and which of them comes next.
    sealed class Addresses
    {
        readonly Address[] listed;
        int index;
        int untried; // before the requests that wait are failed

        public Addresses(string list)
        {
            listed = list.Split(',').Select(text => new Address(text.Trim())).ToArray();
            Current = listed[0];
            if (listed.Any(address => address.Secure != listed[0].Secure))
                throw new ArgumentException(
                    $"expected tls:// on every address or on none, found '{list}'");
            Connected();
        }

        public Address Current { get; private set; }

        public void Connected() => untried = listed.Length - 1;

        // False if it is no address. A node cannot turn TLS off.
        public bool Redirect(string place)
        {
            try
            {
                Current = new Address((listed[0].Secure ? Address.Scheme : "") + place);
            }
            catch (ArgumentException)
            {
                return false;
            }
            untried = listed.Length;
            return true;
        }

        // Moves on to the next of the list. False once each has had its turn.
        public bool FallBack()
        {
            index = (index + 1) % listed.Length;
            Current = listed[index];
            bool more = untried > 0;
            untried = (more ? untried : listed.Length) - 1;
            return more;
        }
    }
}
