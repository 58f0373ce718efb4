// Limits the instantiations that are compiled. It counts bodies, not time, so that both sides get the same ones.
using System;
using System.Collections.Generic;
using System.Reflection;

namespace JitgateHost;

internal sealed class Budget
{
    // A generic that calls itself with a larger type would never end.
    private const int DeepestNesting = 5;
    private const int MostTypeNodes = 32;

    // Bodies in all. A small library gets every round: these take a few seconds to compile.
    private const int Roomy = 12_000;
    // Up to here it gets the first rounds, and from here on only a first body for each method that has none.
    private const int Tight = 30_000;
    private const int EarlyRounds = 3;

    // Bodies of one method. A kernel has one for each operator that the library passes to it.
    private const int MostOwnUses = 32;
    private const int MostInEarlyRound = 16;
    private const int MostInLateRound = 4;
    private const int MostInTightRound = 2;

    private sealed class Tally
    {
        public int InPhase, Phase;
    }

    private enum Stage { OwnUses, Requests, EarlyRound, LateRound }

    // By the row of the metadata token, which all instantiations share. A dictionary of numbers would initialise their
    // EqualityComparer, and that changes the code of a library that uses it.
    private readonly List<Tally?> tallies = new();
    private readonly HashSet<string> admitted = new();
    private readonly Dictionary<Type, int> shapes = new();
    private Stage stage = Stage.OwnUses;
    private int phase;

    public static bool IsTooDeep(Type[] arguments) => Nodes(arguments, DeepestNesting) > MostTypeNodes;

    public void StartRequests() => (stage, phase) = (Stage.Requests, phase + 1);

    // False once no further round is affordable.
    public bool StartRound(int round)
    {
        (stage, phase) = (round < EarlyRounds ? Stage.EarlyRound : Stage.LateRound, phase + 1);
        return round < EarlyRounds || admitted.Count < Roomy;
    }

    public bool HasRoomFor(MethodBase method)
    {
        if (tallies[RowOf(method)] is not Tally tally) return true;
        int inPhase = tally.Phase == phase ? tally.InPhase : 0;
        if (stage == Stage.Requests) return inPhase < MostOwnUses;
        if (admitted.Count >= Tight) return false;
        if (stage == Stage.OwnUses) return inPhase < MostOwnUses;
        if (admitted.Count >= Roomy) return inPhase < MostInTightRound;
        return inPhase < (stage == Stage.EarlyRound ? MostInEarlyRound : MostInLateRound);
    }

    // True the first time that it is asked about a body for which there is room.
    public bool Admit(MethodBase method)
    {
        if (!HasRoomFor(method)) return false;
        Type[] arguments = [.. method.DeclaringType!.GenericTypeArguments, .. Discovery.MethodArguments(method)];
        if (IsTooDeep(arguments) || !admitted.Add($"{method.MetadataToken}{Shape(arguments)}")) return false;
        Tally tally = tallies[RowOf(method)] ??= new Tally();
        tally.InPhase = tally.Phase == phase ? tally.InPhase + 1 : 1;
        tally.Phase = phase;
        return true;
    }

    private int RowOf(MethodBase method)
    {
        int row = method.MetadataToken & 0xFFFFFF;
        while (tallies.Count <= row) tallies.Add(null);
        return row;
    }

    private static int Nodes(Type[] types, int levels)
    {
        if (types.Length > 0 && levels == 0) return MostTypeNodes;
        int nodes = 0;
        foreach (Type type in types) nodes += 1 + Nodes(type.HasElementType ? [type.GetElementType()!] : type.GenericTypeArguments, levels - 1);
        return nodes;
    }

    // All reference types share one body.
    private string Shape(Type[] types)
    {
        string shape = "";
        foreach (Type type in types)
        {
            Type kind = !type.IsValueType ? typeof(object) : type.IsGenericType ? type.GetGenericTypeDefinition() : type;
            if (!shapes.TryGetValue(kind, out int number)) shapes[kind] = number = shapes.Count;
            shape += $"[{number}{(type.IsValueType ? Shape(type.GenericTypeArguments) : "")}]";
        }
        return shape;
    }
}
