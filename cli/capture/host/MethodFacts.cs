// One line for each method, with tabs between: "method", the name as the JIT spells it but without type arguments,
// file:line, a hash of the IL, whether PGO may inline it, and why it could not be compiled.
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

    public MethodFacts(Assembly assembly)
    {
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
        bool mayInline = failure == "" && il.Length <= LargestInlinedIl &&
                         (method.MethodImplementationFlags & MethodImplAttributes.NoInlining) == 0 &&
                         method.GetMethodBody()?.ExceptionHandlingClauses.Count == 0;
        if (!hashes.TryGetValue(method.MetadataToken, out ulong hash)) hashes[method.MetadataToken] = hash = Hash(method, il);
        string name = $"{type.FullName!.Replace("\\", "")}:{method.Name}({Parameters(method)})";
        return string.Join('\t', "method", OneLine(name), OneLine(Source(method)), hash.ToString("x"), mayInline ? "1" : "0", OneLine(failure));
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
        foreach ((int offset, OperandType type) in IlReader.Tokens(original))
        {
            string name = IlReader.Resolve(method, original, offset, type)?.Name ?? "";
            if (!name.StartsWith('<'))
                foreach (char c in name) Add(c);
            Array.Clear(il, offset, 4);
        }
        foreach (byte value in il) Add(value);
        return hash;
    }
}
