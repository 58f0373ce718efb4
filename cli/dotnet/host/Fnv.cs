namespace JitgateHost;

// A hash that is the same in every process, and that initialises nothing in the class library.
internal static class Fnv
{
    public const ulong Start = 14695981039346656037;

    public static ulong Add(ulong hash, int value) => (hash ^ (uint)value) * 1099511628211;

    public static ulong Of(string text)
    {
        ulong hash = Start;
        foreach (char c in text) hash = Add(hash, c);
        return hash;
    }
}
