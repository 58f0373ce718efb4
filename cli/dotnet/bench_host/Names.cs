// A case's name as BenchmarkDotNet's --filter matches it: Ns.Outer+Type<Int32>.Method(argument: "text", Size: 16)
using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Reflection;

namespace JitgateBench;

internal static class Names
{
    private const int ItemsShown = 5;
    // A value can be a whole document.
    private const int LongestValue = 200;

    public static string Of(Type type, MethodInfo method, List<(string Name, object? Value)> values)
    {
        string name = $"{(type.Namespace == null ? "" : type.Namespace + ".")}{TypeName(type)}.{method.Name}";
        return values.Count == 0 ? name : OneLine($"{name}({string.Join(", ", values.ConvertAll(each => $"{each.Name}: {Shortened(Show(each.Value))}"))})");
    }

    public static string OneLine(string text) => text.Replace("\t", "\\t").Replace("\r", "\\r").Replace("\n", "\\n");

    private static string TypeName(Type type)
    {
        string name = (type.DeclaringType == null ? "" : TypeName(type.DeclaringType) + "+") + type.Name.Split('`')[0];
        return type.IsConstructedGenericType ? $"{name}<{string.Join(", ", Array.ConvertAll(type.GetGenericArguments(), TypeName))}>" : name;
    }

    private static string Show(object? value) => value switch
    {
        null => "null",
        string text => $"\"{Escaped(text)}\"",
        char letter => $"'{Escaped(letter.ToString())}'",
        Type type => $"typeof({type})",
        DateTime time => time.ToString("O", CultureInfo.InvariantCulture),
        Array items => Show(items.GetEnumerator()),
        _ => Convert.ToString(value, CultureInfo.InvariantCulture) ?? "",
    };

    private static string Show(IEnumerator items)
    {
        var shown = new List<string>();
        while (shown.Count <= ItemsShown && items.MoveNext()) shown.Add(shown.Count < ItemsShown ? Show(items.Current) : "...");
        return $"[{string.Join(", ", shown)}]";
    }

    private static string Escaped(string text) => Shortened(text).Replace("\\", "\\\\").Replace("\"", "\\\"");

    // A name is sent back to find its case, so it has to survive UTF-8: half a surrogate pair would not.
    private static string Shortened(string text) =>
        System.Text.Encoding.UTF8.GetString(System.Text.Encoding.UTF8.GetBytes(text.Length > LongestValue ? text[..LongestValue] + "..." : text));
}
