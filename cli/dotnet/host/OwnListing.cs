// Reads the listing that the JIT of this process is still writing: which methods it holds, and what each calls.
using System;
using System.Collections.Generic;
using System.IO;

namespace JitgateHost;

internal sealed class OwnListing : IDisposable
{
    public const string DynamicClass = "(dynamicClass):";

    private const string Header = "; Assembly listing for method ";
    private const string Indent = "       ";

    // The C library's usual buffer; on some file systems it is up to a megabyte.
    private const int PaddingLength = 4096;
    private const int MostPaddings = 256;

    // Listings have megabytes, so the default of 1 KiB would mean thousands of reads.
    private const int ReadSize = 32 * 1024;

    private readonly StreamReader reader;
    private readonly Dictionary<string, List<string>> callees = new();
    private int flushes;

    // In the order of compilation. A dynamic method's name has no signature.
    public List<string> Names { get; } = new();

    public OwnListing(string path) =>
        reader = new StreamReader(new FileStream(path, FileMode.Open, FileAccess.Read, FileShare.ReadWrite, ReadSize));

    public void Dispose() => reader.Dispose();

    public bool Has(string name) => callees.ContainsKey(name);

    // Leaves out helpers, virtual calls, whose target is unknown, and calls on the way to a throw.
    public List<string> CalleesOf(string name) => callees.TryGetValue(name, out List<string>? found) ? found : new();

    // Reads all that was compiled before this call and nothing later, so that the result does not depend on buffering.
    public void CatchUp()
    {
        string end = Header + DynamicClass + Flush();
        var current = new List<string>();
        // The calls since the last label or branch, which all lead to a throw if a trap follows.
        var straightRun = new List<string>();
        while (reader.ReadLine() is string line)
        {
            if (StartsWith(line, Indent))
            {
                int at = Indent.Length;
                // Past the instruction's bytes too, if they are printed.
                while (at < line.Length && (line[at] == ' ' || char.IsAsciiHexDigitUpper(line[at]))) at++;
                if (at == line.Length || line[at] is not ('b' or 'c' or 'i' or 'j' or 't')) continue;
                bool isCall = HasAt(line, at, "call ") || HasAt(line, at, "bl ");
                if ((isCall || HasAt(line, at, "tail.jmp ") || HasAt(line, at, "b ")) && Target(line.Substring(line.IndexOf(' ', at)).Trim()) is string target)
                    straightRun.Add(target);
                if (HasAt(line, at, "int3") || HasAt(line, at, "brk")) straightRun.Clear();
                if (isCall || !IsBranch(line, at)) continue;
            }
            if (straightRun.Count > 0) current.AddRange(straightRun);
            straightRun.Clear();
            if (!StartsWith(line, Header)) continue;
            if (StartsWith(line, end)) return;
            current = Begin(line.Substring(Header.Length));
        }
    }

    private static bool HasAt(string line, int at, string text) => string.CompareOrdinal(line, at, text, 0, text.Length) == 0;

    private static bool StartsWith(string line, string text) => line.StartsWith(text, StringComparison.Ordinal);

    // Taking another instruction for a branch, such as bswap, only keeps a call that could have been left out.
    private static bool IsBranch(string line, int at) =>
        line[at] is 'j' or 'b' || HasAt(line, at, "tail.jmp") || HasAt(line, at, "cb") || HasAt(line, at, "tb");

    // A direct call is `T:M()`, `[T:M()]` or `rax ; T:M()`; a virtual one is `[rax+0x18]T:M()`.
    private static string? Target(string operand)
    {
        if (!operand.Contains(':')) return null;
        int comment = operand.IndexOf(';');
        if (comment >= 0) return operand.Substring(comment + 1).Trim();
        if (operand[0] != '[') return operand;
        return JitName.Closing(operand, 0) == operand.Length - 1 ? operand.Substring(1, operand.Length - 2) : null;
    }

    private List<string> Begin(string title)
    {
        int end = StartsWith(title, DynamicClass) ? title.IndexOf('(', DynamicClass.Length) : title.LastIndexOf(' ');
        string name = end < 0 ? title : title.Substring(0, end);
        if (callees.TryGetValue(name, out List<string>? ofNamesake)) return ofNamesake;
        Names.Add(name);
        return callees[name] = new List<string>();
    }

    // The JIT flushes only at exit, so methods with long names push its buffer out. Returns how their names start.
    private string Flush()
    {
        string mark = $"padding{++flushes}_";
        string name = mark.PadRight(PaddingLength, '_');
        MethodCopy.CompileEmpty(name);
        // Once the file grows beyond this, the first of them is in it.
        long length = reader.BaseStream.Length;
        for (int count = 0; count < MostPaddings && reader.BaseStream.Length == length; count++) MethodCopy.CompileEmpty(name);
        return mark;
    }
}
