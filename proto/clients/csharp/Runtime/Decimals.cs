using System;

namespace Clockwork
{
    // Between binary and decimal numbers. .NET Standard 2.0 can do that only through a new string.
    static class Decimals
    {
        static readonly double[] Powers =
        {
            1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
            1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
        };

        // Exact for up to 15 digits and an exponent within 22, and otherwise but for the last bits.
        public static double Scale(double digits, int exponent)
        {
            for (; exponent > 22; exponent -= 22)
                digits *= 1e22;
            for (; exponent < -22; exponent += 22)
                digits /= 1e22;
            return exponent < 0 ? digits / Powers[-exponent] : digits * Powers[exponent];
        }

        // Few digits that read back as the same float, which must be finite.
        public static long Shortest(float value, out int exponent)
        {
            exponent = value == 0 ? 0 : (int)Math.Floor(Math.Log10(Math.Abs(value))) - 5;
            for (int last = exponent - 4; ; exponent--)
            {
                double digits = Math.Round(Scale(value, -exponent));
                if ((float)Scale(digits, exponent) == value || exponent == last)
                    return (long)digits;
            }
        }

        // The double that the float was written as: 0.6 for 0.6f.
        public static double Widen(float value)
        {
            long digits = Shortest(value, out int exponent);
            return Scale(digits, exponent);
        }
    }
}
