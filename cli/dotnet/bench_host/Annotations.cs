// BenchmarkDotNet's attributes and objects, by name, so that any version of it will do.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Reflection;

namespace JitgateBench;

internal static class Annotations
{
    private static readonly Dictionary<string, Type?> Types = [];

    // `Params` stands for BenchmarkDotNet.Attributes.ParamsAttribute, and for what derives from it.
    public static Attribute[] On(MemberInfo member, string name)
    {
        if (!Types.TryGetValue(name, out Type? type))
            Types[name] = type = Type.GetType($"BenchmarkDotNet.Attributes.{name}Attribute, BenchmarkDotNet.Annotations");
        return type == null ? [] : Attribute.GetCustomAttributes(member, type, inherit: true);
    }

    // Null for a property that this version lacks.
    public static object? Get(this object owner, string property) => owner.GetType().GetProperty(property)?.GetValue(owner);

    public static List<object?> Items(object? sequence)
    {
        var items = new List<object?>();
        foreach (object? item in (IEnumerable?)sequence ?? Array.Empty<object>()) items.Add(item);
        return items;
    }
}
