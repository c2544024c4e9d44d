using System;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Security;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using System.Text;
using System.Text.RegularExpressions;

namespace Clockwork
{
    // Which certificates a client accepts: those of the system's authorities, or of a file's.
    sealed class TlsTrust
    {
        const string ServerAuthentication = "1.3.6.1.5.5.7.3.1", AlternativeNames = "2.5.29.17";
        const int HostTag = 0x82, AddressTag = 0x87;

        readonly X509Certificate2[] authorities; // null for the system's
        readonly bool verify;

        public TlsTrust(string file, bool verify)
        {
            this.verify = verify;
            file = file ?? Environment.GetEnvironmentVariable("CLOCKWORK_TLS_CA");
            if (!verify || string.IsNullOrEmpty(file))
                return;
            string problem = "it has none";
            try
            {
                authorities = Regex.Matches(File.ReadAllText(file), "-BEGIN CERTIFICATE-+([^-]+)-")
                    .Cast<Match>()
                    .Select(pem => Convert.FromBase64String(pem.Groups[1].Value))
                    .Select(bytes => new X509Certificate2(bytes))
                    .ToArray();
            }
            catch (Exception error) when (error is IOException || error is FormatException ||
                                          error is UnauthorizedAccessException ||
                                          error is CryptographicException)
            {
                problem = error.Message;
            }
            if (authorities == null || authorities.Length == 0)
                throw new ArgumentException(
                    $"{file}: cannot use it as PEM certificates to trust: {problem}");
        }

        // Why the certificate is refused, or null.
        public string Judge(string host, X509Certificate certificate, X509Chain sent,
                            SslPolicyErrors errors)
        {
            if (!verify)
                return null;
            if (certificate == null)
                return "it sent none";
            if (authorities == null)
                return errors == SslPolicyErrors.None ? null : errors.ToString();
            var own = new X509Certificate2(certificate);
            if (!NamesHost(own, host))
                return "it is for another host";
            if (IsAuthority(own))
                return own.NotBefore <= DateTime.Now && DateTime.Now <= own.NotAfter
                    ? null : "it is not valid at this time";
            try
            {
                return JudgeChain(own, sent);
            }
            catch (NotSupportedException error)
            {
                return $"{error.Message} Mono checks only RSA chains; name the certificate itself";
            }
        }

        // Mono does not compare names once it has found that it does not know the authority.
        static bool NamesHost(X509Certificate2 certificate, string host)
        {
            byte[] names = certificate.Extensions[AlternativeNames]?.RawData;
            if (names == null)
                return false;
            bool numeric = IPAddress.TryParse(host, out IPAddress address);
            int at = 1;
            ReadLength(names, ref at);
            while (at < names.Length)
            {
                int tag = names[at++], length = ReadLength(names, ref at);
                byte[] name = names.Skip(at).Take(length).ToArray();
                at += name.Length;
                if (numeric ? tag == AddressTag && name.SequenceEqual(address.GetAddressBytes())
                            : tag == HostTag && Matches(Encoding.ASCII.GetString(name), host))
                    return true;
            }
            return false;
        }

        // As DER writes one.
        static int ReadLength(byte[] bytes, ref int at)
        {
            int first = bytes[at++], length = first < 0x80 ? first : 0;
            for (int left = first - 0x80; left > 0; left--)
                length = length << 8 | bytes[at++];
            return length;
        }

        static bool Matches(string name, string host)
        {
            int dot = host.IndexOf('.');
            return name.Equals(host, StringComparison.OrdinalIgnoreCase) ||
                   dot > 0 &&
                   name.Equals("*" + host.Substring(dot), StringComparison.OrdinalIgnoreCase);
        }

        bool IsAuthority(X509Certificate2 certificate) =>
            authorities.Any(each => each.RawData.SequenceEqual(certificate.RawData));

        // .NET Standard 2.0 cannot be given roots, so this allows any root and then looks at it.
        string JudgeChain(X509Certificate2 certificate, X509Chain sent)
        {
            using (var chain = new X509Chain())
            {
                X509ChainPolicy policy = chain.ChainPolicy;
                policy.RevocationMode = X509RevocationMode.NoCheck;
                policy.VerificationFlags = X509VerificationFlags.AllowUnknownCertificateAuthority;
                policy.ApplicationPolicy.Add(new Oid(ServerAuthentication));
                policy.ExtraStore.AddRange(authorities);
                if (sent != null)
                    foreach (X509ChainElement element in sent.ChainElements)
                        policy.ExtraStore.Add(element.Certificate);
                chain.Build(certificate);
                foreach (X509ChainStatus status in chain.ChainStatus)
                    if ((status.Status & ~X509ChainStatusFlags.UntrustedRoot) != 0)
                        return status.Status.ToString();
                int count = chain.ChainElements.Count;
                bool known = count > 0 && IsAuthority(chain.ChainElements[count - 1].Certificate);
                return known ? null : "no authority that was named has signed it";
            }
        }
    }
}
