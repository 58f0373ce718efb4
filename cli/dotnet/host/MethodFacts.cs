// One line for each method, with tabs between: "method", the name as the JIT spells it but without type arguments,
// file:line, a hash of the IL, its traits, its overload (see SourceMethods), and why it could not be compiled. The traits
// are words with spaces between: may-inline (PGO may inline it), aggressive-inlining, generic, and from Callers
// public, setup-only and delegate-target. The reason is `open` for a generic that nothing closed.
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
    public const int LargestInlinedIl = 128;

    private readonly Module module;
    private readonly PEReader image;
    private readonly MetadataReader metadata;
    private readonly SourceLines source;
    private readonly Dictionary<int, ulong> hashes = new();
    private readonly Callers callers;
    private readonly SourceMethods sourceMethods;

    public MethodFacts(Assembly assembly, List<Type> definitions, SourceLines source)
    {
        this.source = source;
        callers = new Callers(definitions);
        sourceMethods = new SourceMethods(definitions);
        module = assembly.ManifestModule;
        image = new PEReader(File.OpenRead(assembly.Location));
        metadata = image.GetMetadataReader();
    }

    public void Dispose() => image.Dispose();

    public static string OneLine(string text) => text.Replace('\t', ' ').Replace('\n', ' ').Replace('\r', ' ').Trim();

    public string Describe(MethodBase method, string failure)
    {
        return Line(method.MetadataToken, Parameters(method), Traits(method, IlReader.Bytes(method), failure), failure);
    }

    // The methods that have IL but were not asked for. Reflection cannot see those of a type that does not load.
    public IEnumerable<string> DescribeOthers(Predicate<int> isLeft, string? loadFailure)
    {
        foreach (MethodDefinitionHandle handle in metadata.MethodDefinitions)
        {
            int token = MetadataTokens.GetToken(handle);
            MethodDefinition definition = metadata.GetMethodDefinition(handle);
            bool isOfModule = MetadataTokens.GetRowNumber(definition.GetDeclaringType()) == 1;
            if (!isLeft(token) || definition.RelativeVirtualAddress == 0 || isOfModule) continue;
            MethodBase? method = Definition(token);
            if (method == null) yield return Line(token, "", "", loadFailure ?? "its type could not be loaded");
            else if (method.ContainsGenericParameters) yield return Line(token, Parameters(method), "", "open");
        }
    }

    // Of every method that the assembly defines, with its name as Type:Method.
    public IEnumerable<(int Token, string Name, string Traits)> TraitsFromOtherMethods()
    {
        foreach (MethodDefinitionHandle handle in metadata.MethodDefinitions)
        {
            int token = MetadataTokens.GetToken(handle);
            string traits = Definition(token) is MethodBase method ? string.Join(' ', TraitsFromCallers(method)) : "";
            yield return (token, OneLine(NameOf(metadata.GetMethodDefinition(handle))), $"{traits} {sourceMethods.OverloadOf(token)}");
        }
    }

    private string NameOf(MethodDefinition definition) => $"{TypeName(metadata, definition.GetDeclaringType())}:{metadata.GetString(definition.Name)}";

    private MethodBase? Definition(int token)
    {
        try { return module.ResolveMethod(token); }
        catch (SystemException) { return null; }
    }

    private string Line(int token, string parameters, string traits, string failure)
    {
        MethodDefinition definition = metadata.GetMethodDefinition(MetadataTokens.MethodDefinitionHandle(token));
        if (!hashes.TryGetValue(token, out ulong hash)) hashes[token] = hash = Hash(Definition(token), definition);
        string name = $"{NameOf(definition)}({parameters})";
        return string.Join('\t', "method", OneLine(name), source.FirstPlace(token), $"{hash:x}", traits, OneLine(sourceMethods.OverloadOf(token)), OneLine(failure));
    }

    public static string TypeName(MetadataReader metadata, TypeDefinitionHandle handle)
    {
        TypeDefinition type = metadata.GetTypeDefinition(handle);
        string name = metadata.GetString(type.Name);
        if (!type.Namespace.IsNil) name = $"{metadata.GetString(type.Namespace)}.{name}";
        return type.IsNested ? $"{TypeName(metadata, type.GetDeclaringType())}+{name}" : name;
    }

    private string Traits(MethodBase method, byte[] il, string failure)
    {
        MethodImplAttributes flags = method.MethodImplementationFlags;
        bool mayInline = failure == "" && il.Length <= LargestInlinedIl && (flags & MethodImplAttributes.NoInlining) == 0 &&
                         method.GetMethodBody()?.ExceptionHandlingClauses.Count == 0;
        var traits = new List<string>();
        if (mayInline) traits.Add("may-inline");
        if ((flags & MethodImplAttributes.AggressiveInlining) != 0) traits.Add("aggressive-inlining");
        if (method.IsGenericMethod) traits.Add("generic");
        traits.AddRange(TraitsFromCallers(method));
        return string.Join(' ', traits.ToArray());
    }

    private string[] TraitsFromCallers(MethodBase method)
    {
        var traits = new List<string>();
        if (callers.IsPublic(method)) traits.Add("public");
        if (callers.IsSetupOnly(method)) traits.Add("setup-only");
        if (callers.IsDelegateTarget(method)) traits.Add("delegate-target");
        return traits.ToArray();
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

    // Tokens shift when unrelated members are added, so their names count instead, without generated ordinals or
    // the line that F# puts after `@`.
    private ulong Hash(MethodBase? method, MethodDefinition definition)
    {
        // The runtime supplies the body of an [UnsafeAccessor].
        int address = definition.RelativeVirtualAddress;
        byte[] original = address == 0 ? [] : image.GetMethodBody(address).GetILBytes()!;
        var il = (byte[])original.Clone();
        ulong hash = Fnv.Start;
        void Add(int value) => hash = Fnv.Add(hash, value);
        foreach ((OpCode code, int offset) in IlReader.Instructions(original))
        {
            if (!IlReader.HasToken(code)) continue;
            string name = method != null && IlReader.NamesMember(code) ? IlReader.Resolve(method, original, offset)?.Name ?? "" : "";
            if (!name.StartsWith('<'))
                foreach (char c in name.Split('@')[0]) Add(c);
            Array.Clear(il, offset, 4);
        }
        foreach (byte value in il) Add(value);
        return hash;
    }
}
