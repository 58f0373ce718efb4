// The classes that have benchmarks, and their methods.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Reflection;

namespace JitgateBench;

internal static class Classes
{
    public const BindingFlags PublicMembers = BindingFlags.Public | BindingFlags.Instance | BindingFlags.Static | BindingFlags.FlattenHierarchy;

    // An ID is the type's name, and for a generic one also which of its [GenericTypeArguments] closes it.
    public static IEnumerable<string> In(Assembly assembly)
    {
        Type?[] types;
        try { types = assembly.GetTypes(); }
        catch (ReflectionTypeLoadException error) { types = error.Types; }
        foreach (Type? type in types)
        {
            if (type is not { IsClass: true, IsAbstract: false, IsVisible: true } || BenchmarksOf(type).Count == 0) continue;
            int closings = type.IsGenericTypeDefinition ? Annotations.On(type, "GenericTypeArguments").Length : 0;
            // One that only Main closes cannot be run, and is listed so that the report says so.
            bool isOnlyBase = type.IsGenericTypeDefinition && Array.Exists(types, other => other?.BaseType?.MetadataToken == type.MetadataToken);
            if (closings == 0 && !isOnlyBase) yield return type.FullName!;
            for (int index = 0; index < closings; index++) yield return $"{type.FullName}#{index}";
        }
    }

    public static Type Find(Assembly assembly, string id)
    {
        string[] parts = id.Split('#');
        Type type = assembly.GetType(parts[0], throwOnError: true)!;
        if (parts.Length == 1) return type;
        Attribute closing = Annotations.On(type, "GenericTypeArguments")[int.Parse(parts[1], CultureInfo.InvariantCulture)];
        return type.MakeGenericType((Type[])closing.Get("GenericTypeArguments")!);
    }

    // In the order in which they were written.
    public static List<MethodInfo> BenchmarksOf(Type type)
    {
        var methods = new List<MethodInfo>(Array.FindAll(type.GetMethods(PublicMembers), method => Annotations.On(method, "Benchmark").Length > 0));
        methods.Sort((a, b) => a.MetadataToken.CompareTo(b.MetadataToken));
        return methods;
    }

    // A setup or cleanup that names the benchmark among its targets goes before one for all.
    public static MethodInfo? StepFor(Type type, MethodInfo benchmark, string attribute)
    {
        MethodInfo? general = null;
        foreach (MethodInfo method in type.GetMethods(PublicMembers))
        {
            foreach (Attribute step in Annotations.On(method, attribute))
            {
                List<object?> targets = Annotations.Items(step.Get("Targets"));
                if (targets.Contains(benchmark.Name)) return method;
                if (targets.Count == 0) general ??= method;
            }
        }
        return general;
    }
}
