// An entry of the policy's `instantiate`, as C# would write it: `Cache<string, System.Guid>` or `Sums.Add<Half>`.
using System;
using System.Collections.Generic;
using System.Reflection;

namespace JitgateHost;

internal sealed class InstantiationRequest
{
    private static readonly string[] Keywords =
        { "bool", "byte", "sbyte", "char", "short", "ushort", "int", "uint", "long", "ulong", "nint", "nuint", "float", "double", "decimal", "string", "object" };

    private static readonly Type[] KeywordTypes =
    {
        typeof(bool), typeof(byte), typeof(sbyte), typeof(char), typeof(short), typeof(ushort), typeof(int), typeof(uint), typeof(long),
        typeof(ulong), typeof(nint), typeof(nuint), typeof(float), typeof(double), typeof(decimal), typeof(string), typeof(object),
    };

    private readonly List<Type> definitions;
    private readonly Assembly assembly;
    private readonly string name;

    // Those of the type, then those of the method. Empty if one is unknown.
    public Type[] Arguments { get; }

    public InstantiationRequest(string text, Assembly assembly, List<Type> definitions)
    {
        this.assembly = assembly;
        this.definitions = definitions;
        name = JitName.Split(text.Replace(" ", "").Replace('<', '[').Replace('>', ']'), out string[] arguments);
        try { Arguments = Array.ConvertAll(arguments, ReadType); }
        catch (SystemException) { Arguments = Type.EmptyTypes; }
    }

    public bool Names(Type type) => Arguments.Length > 0 && Matches(type, name, Arguments.Length);

    public bool Names(MethodInfo method) =>
        Arguments.Length > 0 && EndsWithName($"{Dotted(method.DeclaringType!)}.{method.Name}", name) &&
        method.DeclaringType!.GetGenericArguments().Length + method.GetGenericArguments().Length == Arguments.Length;

    private static string Dotted(Type type) => new JitName(type.FullName!, [], "", [], "").Dotted().TrimEnd('.');

    private static bool EndsWithName(string dotted, string name) => ("." + dotted).EndsWith("." + name, StringComparison.Ordinal);

    private static bool Matches(Type type, string name, int arity) => type.GetGenericArguments().Length == arity && EndsWithName(Dotted(type), name);

    private Type ReadType(string text)
    {
        if (text.EndsWith("[]", StringComparison.Ordinal)) return ReadType(text[..^2]).MakeArrayType();
        if (Array.IndexOf(Keywords, text) is int keyword and >= 0) return KeywordTypes[keyword];
        string bare = JitName.Split(text, out string[] arguments);
        Type type = definitions.Find(own => Matches(own, bare, arguments.Length)) ??
                    FindElsewhere(arguments.Length == 0 ? bare : $"{bare}`{arguments.Length}") ?? throw new TypeLoadException(text);
        return arguments.Length == 0 ? type : type.MakeGenericType(Array.ConvertAll(arguments, ReadType));
    }

    private Type? FindElsewhere(string fullName)
    {
        if ((Type.GetType(fullName) ?? Type.GetType("System." + fullName)) is Type core) return core;
        foreach (AssemblyName reference in assembly.GetReferencedAssemblies())
            if (System.Runtime.Loader.AssemblyLoadContext.GetLoadContext(assembly)!.LoadFromAssemblyName(reference).GetType(fullName) is Type type) return type;
        return null;
    }
}
