// One line for each method, with tabs between: "method", the name as the JIT spells it but without type arguments,
// file:line, a hash of the IL, its traits, and why it could not be compiled. The traits are words with spaces between:
// may-inline (PGO may inline it), aggressive-inlining, public and setup-only (see Callers).
using System;
using System.Collections.Generic;
using System.IO;
using System.Reflection;
using System.Reflection.Emit;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;

namespace JitgateHost;

internal sealed class MethodFacts : IDisposable
{
    // The JIT's own limit for a callee that is not marked for inlining.
    private const int LargestInlinedIl = 128;

    private readonly MetadataReaderProvider? symbols;
    private readonly Dictionary<int, ulong> hashes = new();
    private readonly Callers callers;

    public MethodFacts(Assembly assembly, List<Type> definitions)
    {
        callers = new Callers(definitions);
        try
        {
            using var image = new PEReader(File.OpenRead(assembly.Location));
            image.TryOpenAssociatedPortablePdb(assembly.Location, path => File.Exists(path) ? File.OpenRead(path) : null, out symbols, out _);
        }
        catch (SystemException) { /* Findings then have no source lines. */ }
    }

    public void Dispose() => symbols?.Dispose();

    public static string OneLine(string text) => text.Replace('\t', ' ').Replace('\n', ' ').Replace('\r', ' ').Trim();

    public string Describe(MethodBase method, string failure)
    {
        Type type = method.DeclaringType!;
        if (type.IsGenericType) type = type.GetGenericTypeDefinition();
        byte[] il = IlReader.Bytes(method);
        if (!hashes.TryGetValue(method.MetadataToken, out ulong hash)) hashes[method.MetadataToken] = hash = Hash(method, il);
        string name = $"{type.FullName!.Replace("\\", "")}:{method.Name}({Parameters(method)})";
        return string.Join('\t', "method", OneLine(name), OneLine(Source(method)), hash.ToString("x"), Traits(method, il, failure), OneLine(failure));
    }

    private string Traits(MethodBase method, byte[] il, string failure)
    {
        MethodImplAttributes flags = method.MethodImplementationFlags;
        bool mayInline = failure == "" && il.Length <= LargestInlinedIl && (flags & MethodImplAttributes.NoInlining) == 0 &&
                         method.GetMethodBody()?.ExceptionHandlingClauses.Count == 0;
        var traits = new List<string>();
        if (mayInline) traits.Add("may-inline");
        if ((flags & MethodImplAttributes.AggressiveInlining) != 0) traits.Add("aggressive-inlining");
        if (callers.IsPublic(method)) traits.Add("public");
        if (callers.IsSetupOnly(method)) traits.Add("setup-only");
        return string.Join(' ', traits.ToArray());
    }

    private static string Parameters(MethodBase method)
    {
        static string Spell(Type type)
        {
            if (type.IsByRef) return "byref";
            if (type.IsPointer || type.IsFunctionPointer) return "ptr";
            if (type.IsArray) return Spell(type.GetElementType()!) + "[]";
            return (type.IsEnum ? type.GetEnumUnderlyingType() : type).Name;
        }
        try { return string.Join(',', Array.ConvertAll(method.GetParameters(), parameter => Spell(parameter.ParameterType))); }
        catch (SystemException) { return ""; }
    }

    private string Source(MethodBase method)
    {
        if (symbols == null) return "";
        MetadataReader reader = symbols.GetMetadataReader();
        MethodDefinitionHandle handle = MetadataTokens.MethodDefinitionHandle(method.MetadataToken);
        foreach (SequencePoint point in reader.GetMethodDebugInformation(handle).GetSequencePoints())
            if (!point.IsHidden) return $"{reader.GetString(reader.GetDocument(point.Document).Name)}:{point.StartLine}";
        return "";
    }

    // Tokens shift when unrelated members are added, so their names count instead, without generated ordinals.
    private static ulong Hash(MethodBase method, byte[] original)
    {
        var il = (byte[])original.Clone();
        ulong hash = 14695981039346656037;
        void Add(int value) => hash = (hash ^ (uint)value) * 1099511628211;
        foreach ((OpCode code, int offset) in IlReader.Instructions(original))
        {
            if (!IlReader.HasToken(code)) continue;
            string name = IlReader.NamesMember(code) ? IlReader.Resolve(method, original, offset)?.Name ?? "" : "";
            if (!name.StartsWith('<'))
                foreach (char c in name) Add(c);
            Array.Clear(il, offset, 4);
        }
        foreach (byte value in il) Add(value);
        return hash;
    }
}
