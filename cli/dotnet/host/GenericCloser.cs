// Finds type arguments that meet a generic's constraints. For each parameter it tries the round's representative, then
// a few common types, then the library's own, then the constraint itself, and last a stand-in.
using System;
using System.Collections.Generic;
using System.Reflection;

namespace JitgateHost;

internal sealed class GenericCloser
{
    // The library's own types can be generic too, and have constraints that take another search.
    private const int DeepestSearch = 2;
    private const int MostOwnTypesTried = 8;

    private static readonly Type[] Common =
        { typeof(int), typeof(object), typeof(string), typeof(float), typeof(ulong), typeof(DayOfWeek), typeof(Action), typeof(Exception) };

    // The library's concrete types, by the definition of each interface and base class that they have.
    private readonly Dictionary<Type, List<(Type Own, Type Contract)>> implementers = new();
    private readonly StandIns standIns;

    public GenericCloser(Assembly assembly, List<Type> definitions)
    {
        standIns = new StandIns(assembly);
        var sorted = new List<Type>(definitions);
        sorted.Sort((a, b) => a.GetGenericArguments().Length != b.GetGenericArguments().Length
            ? a.GetGenericArguments().Length - b.GetGenericArguments().Length
            : string.CompareOrdinal(a.FullName, b.FullName));
        foreach (Type own in sorted)
        {
            if (own.IsAbstract || own.Name.StartsWith('<')) continue;
            var contracts = new List<Type>(own.GetInterfaces());
            for (Type? ancestor = own; ancestor != null; ancestor = ancestor.BaseType) contracts.Add(ancestor);
            foreach (Type contract in contracts)
            {
                if (!implementers.TryGetValue(DefinitionOf(contract), out var list)) implementers[DefinitionOf(contract)] = list = new();
                list.Add((own, contract));
            }
        }
    }

    // Null if some parameter has no suitable type.
    public Type[]? Close(Type[] parameters, Type representative, int round)
    {
        try { return Close(parameters, new Dictionary<Type, Type>(), new Search(representative, round, 0)); }
        catch (SystemException) { return null; }
    }

    // Null if the type mentions a parameter that has no argument yet, or its own constraints are not met.
    public static Type? Substitute(Type type, Dictionary<Type, Type> chosen)
    {
        if (!type.ContainsGenericParameters) return type;
        if (type.IsGenericParameter) return chosen.TryGetValue(type, out Type? argument) ? argument : null;
        if (type.IsSZArray) return Substitute(type.GetElementType()!, chosen)?.MakeArrayType();
        if (type.IsByRef) return Substitute(type.GetElementType()!, chosen)?.MakeByRefType();
        if (type.IsPointer) return Substitute(type.GetElementType()!, chosen)?.MakePointerType();
        Type[] arguments = type.GetGenericArguments();
        for (int i = 0; i < arguments.Length; i++)
        {
            if (Substitute(arguments[i], chosen) is not Type argument) return null;
            arguments[i] = argument;
        }
        try { return type.GetGenericTypeDefinition().MakeGenericType(arguments); }
        catch (SystemException) { return null; }
    }

    private sealed record Search(Type Representative, int Round, int Depth);

    private static Type DefinitionOf(Type type) => type.IsGenericType ? type.GetGenericTypeDefinition() : type;

    private static bool Mentions(Type type, Predicate<Type> isWanted) =>
        type.IsGenericParameter ? isWanted(type)
        : type.HasElementType ? Mentions(type.GetElementType()!, isWanted)
        : Array.Exists(type.GetGenericArguments(), argument => Mentions(argument, isWanted));

    private Type[]? Close(Type[] parameters, Dictionary<Type, Type> chosen, Search search)
    {
        // In `where TEnumerator : IEnumerator<T>`, T is chosen first.
        bool IsReady(Type parameter) => !chosen.ContainsKey(parameter) && !Array.Exists(parameter.GetGenericParameterConstraints(),
            constraint => Mentions(constraint, other => other != parameter && !chosen.ContainsKey(other)));

        while (Array.Find(parameters, IsReady) is Type next)
            if (!Choose(next, chosen, search)) return null;
        // Parameters that constrain each other can only be met by a type that is both.
        return Array.ConvertAll(parameters, parameter => chosen.TryGetValue(parameter, out Type? type) ? type : search.Representative);
    }

    private bool Choose(Type parameter, Dictionary<Type, Type> chosen, Search search)
    {
        foreach (Type? candidate in Candidates(parameter, chosen, search))
        {
            if (candidate == null) continue;
            chosen[parameter] = candidate;
            if (Suits(parameter, chosen)) return true;
            chosen.Remove(parameter);
        }
        return false;
    }

    private IEnumerable<Type?> Candidates(Type parameter, Dictionary<Type, Type> chosen, Search search)
    {
        yield return search.Representative;
        foreach (Type type in Common) yield return type;
        Type[] constraints = Array.FindAll(parameter.GetGenericParameterConstraints(), constraint => constraint != typeof(ValueType));
        foreach (Type constraint in constraints)
        {
            if (search.Depth == DeepestSearch || !implementers.TryGetValue(DefinitionOf(constraint), out var list)) continue;
            // Each round starts at another, so that a new type that sorts first leaves the sides others in common.
            for (int i = 0; i < Math.Min(list.Count, MostOwnTypesTried); i++)
            {
                (Type own, Type contract) = list[(search.Round + i) % list.Count];
                yield return CloseOwn(own, contract, Substitute(constraint, chosen), search);
            }
        }
        foreach (Type constraint in constraints) yield return Substitute(constraint, chosen);
        if (search.Depth == 0) yield return standIns.For(parameter, constraints, chosen, IsClass(parameter));
    }

    private Type? CloseOwn(Type own, Type contract, Type? wanted, Search search)
    {
        if (!own.IsGenericTypeDefinition) return own;
        var chosen = new Dictionary<Type, Type>();
        if (wanted != null && !Unify(contract, wanted, chosen)) return null;
        Type[]? arguments = Close(own.GetGenericArguments(), chosen, search with { Depth = search.Depth + 1 });
        try { return arguments == null ? null : own.MakeGenericType(arguments); }
        catch (SystemException) { return null; }
    }

    // Chooses the parameters in `pattern` so that it becomes `wanted`.
    private static bool Unify(Type pattern, Type wanted, Dictionary<Type, Type> chosen)
    {
        if (pattern.IsGenericParameter) return chosen.TryAdd(pattern, wanted) || chosen[pattern] == wanted;
        if (!pattern.ContainsGenericParameters) return pattern == wanted;
        if (pattern.IsSZArray) return wanted.IsSZArray && Unify(pattern.GetElementType()!, wanted.GetElementType()!, chosen);
        if (DefinitionOf(pattern) != DefinitionOf(wanted)) return false;
        Type[] patterns = pattern.GetGenericArguments();
        for (int i = 0; i < patterns.Length; i++)
            if (!Unify(patterns[i], wanted.GenericTypeArguments[i], chosen)) return false;
        return true;
    }

    private static bool IsClass(Type parameter) => parameter.GenericParameterAttributes.HasFlag(GenericParameterAttributes.ReferenceTypeConstraint);

    private static bool Suits(Type parameter, Dictionary<Type, Type> chosen)
    {
        // `allows ref struct`, which .NET 8 has no name for.
        const GenericParameterAttributes AllowsByRefLike = (GenericParameterAttributes)0x20;
        Type candidate = chosen[parameter];
        GenericParameterAttributes wanted = parameter.GenericParameterAttributes;
        if (candidate.IsByRefLike && !wanted.HasFlag(AllowsByRefLike)) return false;
        if (candidate.IsValueType ? IsClass(parameter) : wanted.HasFlag(GenericParameterAttributes.NotNullableValueTypeConstraint)) return false;
        if (wanted.HasFlag(GenericParameterAttributes.DefaultConstructorConstraint) && !candidate.IsValueType &&
            (candidate.IsAbstract || candidate.GetConstructor(Type.EmptyTypes) == null)) return false;
        return Array.TrueForAll(parameter.GetGenericParameterConstraints(), constraint => Meets(candidate, constraint, chosen));
    }

    // The first test is cheap, and spares the runtime from throwing for most candidates.
    private static bool Meets(Type candidate, Type constraint, Dictionary<Type, Type> chosen)
    {
        Type definition = DefinitionOf(constraint);
        bool mayImplement = !constraint.IsInterface || DefinitionOf(candidate) == definition ||
                            Array.Exists(candidate.GetInterfaces(), contract => DefinitionOf(contract) == definition);
        return mayImplement && Substitute(constraint, chosen)?.IsAssignableFrom(candidate) == true;
    }
}
