// What jitgate asks of the host beyond its arguments: a file with a kind, a tab and a value on each line.
using System.Collections.Generic;
using System.Globalization;
using System.IO;

namespace JitgateHost;

internal sealed class Plan
{
    // Globs for the callees that need not be compiled.
    public List<string> KnownCallees { get; } = new();
    // The assemblies that the library was compiled against.
    public List<string> References { get; } = new();
    public List<string> Instantiations { get; } = new();
    // The folder to which source paths are relative.
    public string SourceRoot { get; } = "";
    // Whether the source files are sure to be those that were compiled.
    public bool IsJustBuilt { get; }
    // The variables of the environment that static constructors may see.
    public List<string> Variables { get; } = new();
    // `arm64` or `avx512` where a second JIT compiles for another CPU than this.
    public string Target { get; } = "";
    // How many methods the assembly defines, if only the Groups are to be compiled; otherwise 0.
    public int MethodRows { get; }
    // Each is `always`, or the sum of the INSTANTIATIONS (see Selection) with which it need not be compiled; then its tokens.
    public List<string[]> Groups { get; } = new();
    // See Selection.
    public bool KeepsDictionaries { get; }
    // A group with an instantiation over one of these is compiled.
    public HashSet<string> ChangedTypes { get; } = new();

    public Plan(string path)
    {
        foreach (string line in File.ReadAllLines(path))
        {
            string[] fields = line.Split('\t', 2);
            if (fields[0] == "known") KnownCallees.Add(fields[1]);
            if (fields[0] == "reference") References.Add(fields[1]);
            if (fields[0] == "instantiate") Instantiations.Add(fields[1]);
            if (fields[0] == "root") SourceRoot = fields[1];
            if (fields[0] == "just-built") IsJustBuilt = true;
            if (fields[0] == "variable") Variables.Add(fields[1]);
            if (fields[0] == "rows") MethodRows = int.Parse(fields[1], CultureInfo.InvariantCulture);
            if (fields[0] == "keep-dictionaries") KeepsDictionaries = true;
            if (fields[0] == "group") Groups.Add(fields[1].Split(' '));
            if (fields[0] == "changed-type") ChangedTypes.Add(fields[1]);
            if (fields[0] == "target") Target = fields[1];
        }
    }
}
