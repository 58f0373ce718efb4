// What jitgate asks of the host beyond its arguments: a file with a kind, a tab and a value on each line.
using System.Collections.Generic;
using System.IO;

namespace JitgateHost;

internal sealed class Plan
{
    // Globs for the callees that need not be compiled.
    public List<string> KnownCallees { get; } = new();
    // The assemblies that the library was compiled against.
    public List<string> References { get; } = new();
    public List<string> Instantiations { get; } = new();

    public Plan(string path)
    {
        foreach (string line in File.ReadAllLines(path))
        {
            string[] fields = line.Split('\t', 2);
            (fields[0] switch { "known" => KnownCallees, "reference" => References, _ => Instantiations }).Add(fields[1]);
        }
    }
}
