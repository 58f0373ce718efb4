// Which of the discovered methods are compiled. The overloads of one name, with all their instantiations, are compiled
// together or not at all. One line for each method, with tabs between, lets a later recording reuse this one's code:
//   bodies  Type:Method  INSTANTIATIONS  TRAITS  compiled|spared
// Both are hashes. TRAITS covers what the rest of the assembly decides, such as who calls the method.
//
// Code that is shared between reference types finds its type arguments in a dictionary, whose slots the runtime hands
// out as it compiles. So one shared body is as in a whole recording only if all are compiled, and the plan can ask for that.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Reflection;

namespace JitgateHost;

internal sealed class Selection
{
    // By the row of the metadata token, for the reason given in Budget.
    private readonly ulong[] instantiations;
    private readonly bool[] hasChangedArgument;
    private readonly bool[] isCompiled;
    private readonly bool[]? isWanted;

    // In the order of their discovery.
    public List<MethodBase> Methods { get; }

    public Selection(Plan plan, Discovery discovery)
    {
        instantiations = new ulong[plan.MethodRows + 1];
        hasChangedArgument = new bool[instantiations.Length];
        foreach (MethodBase method in discovery.Methods)
        {
            int row = RowOf(method.MetadataToken);
            if (row >= instantiations.Length)
            {
                Array.Resize(ref instantiations, 2 * row);
                Array.Resize(ref hasChangedArgument, 2 * row);
            }
            instantiations[row] += Fnv.Of(Spell(ArgumentsOf(method), plan.ChangedTypes, ref hasChangedArgument[row]));
        }
        if (plan.MethodRows > 0) isWanted = new bool[instantiations.Length];
        foreach (string[] group in plan.Groups) Decide(group, isWanted!);
        bool needsAllShared = plan.KeepsDictionaries && discovery.Methods.Exists(method => Includes(method.MetadataToken) && IsShared(ArgumentsOf(method)));
        Methods = discovery.Methods.FindAll(method => Includes(method.MetadataToken) || (needsAllShared && IsShared(ArgumentsOf(method))));
        isCompiled = new bool[instantiations.Length];
        foreach (MethodBase method in Methods) isCompiled[RowOf(method.MetadataToken)] = true;
    }

    public bool HasBody(int token) => RowOf(token) < isCompiled.Length && isCompiled[RowOf(token)];

    public bool Includes(int token) => isWanted == null || isWanted[RowOf(token)];

    public void Describe(TextWriter output, MethodFacts facts)
    {
        foreach ((int token, string name, string traits) in facts.TraitsFromOtherMethods())
        {
            ulong hash = RowOf(token) < instantiations.Length ? instantiations[RowOf(token)] : 0;
            output.WriteLine($"bodies\t{name}\t{hash:x}\t{Fnv.Of(traits):x}\t{(Includes(token) ? "compiled" : "spared")}");
        }
    }

    private static int RowOf(int token) => token & 0xFFFFFF;

    private static Type[] ArgumentsOf(MethodBase method) => [.. method.DeclaringType!.GenericTypeArguments, .. Discovery.MethodArguments(method)];

    private static bool IsShared(Type[] arguments) => Array.Exists(arguments, type => !type.IsValueType || IsShared(type.GenericTypeArguments));

    private void Decide(string[] group, bool[] wanted)
    {
        var rows = new int[group.Length - 1];
        ulong sum = 0;
        bool isChanged = group[0] == "always";
        for (int i = 0; i < rows.Length; i++)
        {
            rows[i] = RowOf(int.Parse(group[i + 1], NumberStyles.HexNumber, CultureInfo.InvariantCulture));
            sum += instantiations[rows[i]];
            isChanged |= hasChangedArgument[rows[i]];
        }
        foreach (int row in rows) wanted[row] = isChanged || sum != ulong.Parse(group[0], NumberStyles.HexNumber, CultureInfo.InvariantCulture);
    }

    // All reference types share one body.
    private static string Spell(Type[] types, HashSet<string> changedTypes, ref bool hasChanged)
    {
        string text = "";
        foreach (Type type in types)
        {
            string name = type.IsValueType ? (type.IsGenericType ? type.GetGenericTypeDefinition() : type).FullName! : "";
            hasChanged |= changedTypes.Contains(name.Replace("\\", ""));
            text += $"[{name}{(type.IsValueType ? Spell(type.GenericTypeArguments, changedTypes, ref hasChanged) : "")}]";
        }
        return text;
    }
}
