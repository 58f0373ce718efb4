// An assembly's statements, from its PDB. One line for each, with tabs between: the method's token, the IL offset,
// file:line and the source text. For code that the compiler added, the last two are empty.
using System;
using System.Collections.Generic;
using System.IO;
using System.IO.Compression;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Security.Cryptography;
using System.Text;

namespace JitgateHost;

internal sealed class SourceLines : IDisposable
{
    // What the root of a repository is called in a reproducible build.
    private const string MappedRoot = "/_/";
    // And the folder of generated files, where jitgate built outside the tree.
    private const string MappedOutput = "/_build/";
    private const string OutsideFolder = "(outside)/";
    private const int LongestQuote = 200;

    // From the specification of portable PDBs.
    private static readonly Guid EmbeddedSource = new("0E8A571B-6926-466E-B4AD-8AB04611F5FE");
    private static readonly Guid Sha1Checksum = new("FF1816EC-AA5E-4D10-87F7-6F4963833460");

    private sealed record SourceFile(string Path, string[] Lines);

    private readonly PEReader image;
    private readonly MetadataReaderProvider? provider;
    private readonly MetadataReader? symbols;
    private readonly string root;
    private readonly bool isJustBuilt;
    private readonly Dictionary<int, SourceFile> files = new();

    // Paths under `root` are given relative to it.
    public SourceLines(string assembly, string root, bool isJustBuilt)
    {
        this.isJustBuilt = isJustBuilt;
        this.root = root.Replace(Path.DirectorySeparatorChar, '/');
        image = new PEReader(File.OpenRead(assembly));
        try
        {
            image.TryOpenAssociatedPortablePdb(assembly, path => File.Exists(path) ? File.OpenRead(path) : null, out provider, out _);
            symbols = provider?.GetMetadataReader();
        }
        catch (SystemException) { /* Findings then have no source lines. */ }
    }

    public void Dispose()
    {
        provider?.Dispose();
        image.Dispose();
    }

    // Empty without a statement.
    public string FirstPlace(int token) => StatementAt(token, -1).Split('\t')[0];

    // file:line, a tab and the text, of the statement at that IL offset or else the first. Empty without one.
    public string StatementAt(int token, int offset)
    {
        if (symbols == null) return "";
        SequencePoint? found = null;
        foreach (SequencePoint point in symbols.GetMethodDebugInformation(MetadataTokens.MethodDefinitionHandle(token)).GetSequencePoints())
            if (!point.IsHidden && (found == null || point.Offset <= offset)) found = point;
        return found is SequencePoint statement ? StatementLine(statement) : "";
    }

    // Differs wherever the method's lines in `Write` would.
    public ulong HashOfStatements(int token)
    {
        ulong hash = Fnv.Start;
        if (symbols == null) return hash;
        foreach (SequencePoint point in symbols.GetMethodDebugInformation(MetadataTokens.MethodDefinitionHandle(token)).GetSequencePoints())
            hash = Fnv.Add(hash, point.Offset) ^ Fnv.Of(StatementLine(point));
        return hash;
    }

    public void Write(string path, Predicate<int> isWanted)
    {
        using var output = new StreamWriter(path) { NewLine = "\n" };
        if (symbols == null) return;
        foreach (MethodDebugInformationHandle method in symbols.MethodDebugInformation)
        {
            int token = MetadataTokens.GetToken(method.ToDefinitionHandle());
            if (!isWanted(token)) continue;
            foreach (SequencePoint point in symbols.GetMethodDebugInformation(method).GetSequencePoints())
                output.WriteLine($"{token:x}\t{point.Offset}\t{StatementLine(point)}");
        }
    }

    private string StatementLine(SequencePoint point)
    {
        if (point.IsHidden) return "";
        SourceFile file = FileOf(point.Document);
        return $"{file.Path}:{point.StartLine}\t{Quote(file.Lines, point)}";
    }

    // Whole lines, since a `for` is three statements that say little alone.
    private static string Quote(string[] lines, SequencePoint point)
    {
        var quote = new StringBuilder();
        for (int line = point.StartLine; line <= Math.Min(point.EndLine, lines.Length) && quote.Length <= LongestQuote; line++)
            quote.Append(quote.Length == 0 ? "" : " ").Append(lines[line - 1].AsSpan().Trim());
        if (quote.Length > LongestQuote)
        {
            quote.Length = char.IsLowSurrogate(quote[LongestQuote]) ? LongestQuote - 1 : LongestQuote;
            quote.Append("...");
        }
        for (int at = 0; at < quote.Length; at++)
            if (char.IsControl(quote[at])) quote[at] = ' ';
        return quote.ToString();
    }

    private SourceFile FileOf(DocumentHandle handle)
    {
        int row = MetadataTokens.GetRowNumber(handle);
        if (files.TryGetValue(row, out SourceFile? known)) return known;
        Document document = symbols!.GetDocument(handle);
        string name = symbols.GetString(document.Name);
        string path = name.StartsWith(MappedRoot, StringComparison.Ordinal) ? name.Substring(MappedRoot.Length).TrimStart('/') : name;
        // A place is spelled with slashes on every system.
        path = path.Replace(Path.DirectorySeparatorChar, '/');
        StringComparison asFileSystem = OperatingSystem.IsWindows() ? StringComparison.OrdinalIgnoreCase : StringComparison.Ordinal;
        if (path.StartsWith(root + '/', asFileSystem)) path = path.Substring(root.Length + 1);
        if (OperatingSystem.IsWindows() && !Path.IsPathRooted(path)) path = AsOnDisk(path);
        byte[] bytes = Embedded(handle) ?? AsCompiled(Path.Combine(root, path), document) ?? [];
        // Any other folder is a user's own, or that of a package's author, and reports are published.
        bool isOutside = path.StartsWith('/') || path.Contains(':') || path.StartsWith(@"\\", StringComparison.Ordinal) || path.StartsWith("../", StringComparison.Ordinal);
        if (isOutside && !path.StartsWith(MappedOutput, StringComparison.Ordinal)) path = OutsideFolder + path[(path.LastIndexOfAny(['/', '\\']) + 1)..];
        string text = new StreamReader(new MemoryStream(bytes)).ReadToEnd();
        return files[row] = new SourceFile(MethodFacts.OneLine(path), text.Replace("\r\n", "\n").Split('\n', '\r', '\u0085', '\u2028', '\u2029'));
    }

    // The compiler keeps the case that a project gave a path in, and an annotation lands only on the file's own name.
    private string AsOnDisk(string path)
    {
        if (!File.Exists(Path.Combine(root, path))) return path;
        string[] parts = path.Split('/');
        for (int i = 0; i < parts.Length; i++)
        {
            string folder = Path.Combine(root, string.Join('/', parts, 0, i));
            if (parts[i] is not ("" or "." or "..") && Directory.GetFileSystemEntries(folder, parts[i]) is [string entry])
                parts[i] = Path.GetFileName(entry);
        }
        return string.Join('/', parts);
    }

    private byte[]? Embedded(DocumentHandle document)
    {
        foreach (CustomDebugInformationHandle handle in symbols!.GetCustomDebugInformation(document))
        {
            CustomDebugInformation entry = symbols.GetCustomDebugInformation(handle);
            if (symbols.GetGuid(entry.Kind) != EmbeddedSource) continue;
            BlobReader blob = symbols.GetBlobReader(entry.Value);
            int unpackedSize = blob.ReadInt32();
            byte[] stored = blob.ReadBytes(blob.RemainingBytes);
            if (unpackedSize == 0) return stored;
            var unpacked = new byte[unpackedSize];
            using var stream = new DeflateStream(new MemoryStream(stored), CompressionMode.Decompress);
            stream.ReadExactly(unpacked);
            return unpacked;
        }
        return null;
    }

    // A file that has been edited since would have other statements on those lines.
    private byte[]? AsCompiled(string path, Document document)
    {
        if (document.Hash.IsNil || !File.Exists(path)) return null;
        byte[] bytes = File.ReadAllBytes(path);
        return isJustBuilt || HasChecksum(bytes, document) ? bytes : null;
    }

    private bool HasChecksum(byte[] bytes, Document document)
    {
        HashAlgorithmName algorithm = symbols!.GetGuid(document.HashAlgorithm) == Sha1Checksum ? HashAlgorithmName.SHA1 : HashAlgorithmName.SHA256;
        using var hash = IncrementalHash.CreateHash(algorithm);
        hash.AppendData(bytes);
        return hash.GetHashAndReset().AsSpan().SequenceEqual(symbols.GetBlobBytes(document.Hash));
    }
}
