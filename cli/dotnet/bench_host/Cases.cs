// A benchmark has one case for each combination of its class's parameters and its own arguments.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Reflection;

namespace JitgateBench;

internal sealed record Case(Type Type, Lazy<object?> Instance, MethodInfo Method, object?[] Arguments, (MemberInfo Member, object? Value)[] Members)
{
    public string Name
    {
        get
        {
            var values = new List<(string, object?)>();
            ParameterInfo[] parameters = Method.GetParameters();
            for (int i = 0; i < Math.Min(parameters.Length, Arguments.Length); i++) values.Add((parameters[i].Name!, Arguments[i]));
            foreach ((MemberInfo member, object? value) in Members) values.Add((member.Name, value));
            return Names.Of(Type, Method, values);
        }
    }
}

internal static class Cases
{
    // More than any budget could time. A source that never ends would otherwise use up the memory.
    private const int MostOfOneMethod = 100_000;

    // Overloads can both be benchmarks.
    public static string IdOf(MethodInfo method) => Names.OneLine(method.ToString()!);

    public static List<Case> Of(Type type, MethodInfo method)
    {
        if (type.IsGenericTypeDefinition) throw new NotSupportedException("its class is generic, and has no [GenericTypeArguments]");
        // A source can hand out a field that the setup then fills, so it is asked on the instance that runs.
        var instance = new Lazy<object?>(() => Activator.CreateInstance(type));
        List<(MemberInfo, object?)[]> combinations = [[]];
        foreach ((MemberInfo member, List<object?> values) in ParametersOf(type, instance))
        {
            RequireFew((long)combinations.Count * values.Count);
            var longer = new List<(MemberInfo, object?)[]>();
            foreach ((MemberInfo, object?)[] start in combinations)
                foreach (object? value in values) longer.Add([.. start, (member, value)]);
            combinations = longer;
        }
        List<object?[]> argumentLists = ArgumentsOf(type, instance, method);
        RequireFew((long)combinations.Count * argumentLists.Count);
        var cases = new List<Case>();
        foreach ((MemberInfo, object?)[] members in combinations)
            foreach (object?[] arguments in argumentLists) cases.Add(new Case(type, instance, method, arguments, members));
        return cases;
    }

    // Values can come from the library, so the base may have them in another order or number. And a name can hold random
    // values, so that only its place finds it again.
    public static Case Find(Type type, string methodId, int index, int count, string name)
    {
        MethodInfo method = Classes.BenchmarksOf(type).Find(candidate => IdOf(candidate) == methodId) ?? throw new MissingMethodException(type.Name, methodId);
        List<Case> cases = Of(type, method);
        if (index < cases.Count && cases[index].Name == name) return cases[index];
        return cases.Find(candidate => candidate.Name == name)
            ?? (cases.Count == count ? cases[index] : throw new MissingMemberException("its parameters do not take these values"));
    }

    private static List<(MemberInfo, List<object?>)> ParametersOf(Type type, Lazy<object?> instance)
    {
        var parameters = new List<(MemberInfo, List<object?>)>();
        MemberInfo[] members = [.. type.GetFields(Classes.PublicMembers), .. type.GetProperties(Classes.PublicMembers)];
        foreach (MemberInfo member in members)
            if (Annotations.On(member, "Params") is [Attribute listed, ..]) parameters.Add((member, Annotations.Items(listed.Get("Values"))));
        foreach (MemberInfo member in members)
            if (Annotations.On(member, "ParamsSource") is [Attribute source, ..]) parameters.Add((member, ValuesFrom(type, instance, source)));
        foreach (MemberInfo member in members)
            if (Annotations.On(member, "ParamsAllValues").Length > 0) parameters.Add((member, AllValues((member as FieldInfo)?.FieldType ?? ((PropertyInfo)member).PropertyType)));
        return parameters;
    }

    private static List<object?> AllValues(Type type)
    {
        if (Nullable.GetUnderlyingType(type) is Type underlying) return [null, .. AllValues(underlying)];
        return type == typeof(bool) ? [false, true] : Annotations.Items(Enum.GetValues(type));
    }

    private static List<object?[]> ArgumentsOf(Type type, Lazy<object?> instance, MethodInfo method)
    {
        ParameterInfo[] parameters = method.GetParameters();
        if (parameters.Length == 0) return [[]];
        var lists = new List<object?[]>();
        foreach (Attribute listed in Annotations.On(method, "Arguments")) lists.Add([.. Annotations.Items(listed.Get("Values"))]);
        foreach (Attribute source in Annotations.On(method, "ArgumentsSource"))
        {
            foreach (object? item in ValuesFrom(type, instance, source))
            {
                // For a single parameter, an array can be the argument itself.
                bool wrapsOne = item is object?[] { Length: 1 } && item.GetType() == typeof(object[]) && parameters[0].ParameterType != typeof(object[]);
                bool isList = wrapsOne || (parameters.Length > 1 && item is object[]);
                lists.Add(isList ? (object?[])item! : [item]);
            }
        }
        return lists.Count > 0 ? lists : throw new ArgumentException($"{method.Name} has parameters, but no [Arguments] or [ArgumentsSource] gives them values");
    }

    private static List<object?> ValuesFrom(Type type, Lazy<object?> instance, Attribute source)
    {
        string name = (string)source.Get("Name")!;
        Type owner = source.Get("Type") as Type ?? type;
        MethodInfo getter = Array.Find(owner.GetMethods(Classes.PublicMembers), method => (method.Name == name || method.Name == "get_" + name) && method.GetParameters().Length == 0)
            ?? throw new MissingMemberException($"{owner.Name} has no public method or property {name}");
        object? target = getter.IsStatic ? null : owner.IsAssignableFrom(type) ? instance.Value : Activator.CreateInstance(owner);
        var values = new List<object?>();
        foreach (object? value in (IEnumerable)getter.Invoke(target, null)!)
        {
            values.Add(value);
            RequireFew(values.Count);
        }
        return values;
    }

    private static void RequireFew(long count)
    {
        if (count > MostOfOneMethod) throw new NotSupportedException($"it has more cases than the limit of {MostOfOneMethod}");
    }
}
