// The library's types whose static constructors must have run before some methods are compiled: those that the methods
// mention, and that what they may inline mentions. It does not depend on which callees the budget left out.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;

namespace JitgateHost;

internal static class InitialisedTypes
{
    // Deeper inlining is rare, and generics that nest would make each further level several times as large.
    private const int Levels = 4;
    private const int MostCallees = 20_000;

    public static List<Type> Of(List<MethodBase> methods, List<Type> definitions, Assembly assembly)
    {
        var types = new List<Type>();
        var seen = new HashSet<MemberInfo>(methods);
        void Note(Type? type)
        {
            if (type != null && type.Assembly == assembly && !type.ContainsGenericParameters && seen.Add(type) && type.TypeInitializer != null) types.Add(type);
        }

        foreach (MethodBase method in methods) Note(method.DeclaringType);
        // A plain type has been seen by now, through its static constructor.
        if (!definitions.Exists(type => type.IsGenericTypeDefinition && type.TypeInitializer != null)) return types;
        int calleesLeft = MostCallees;
        for (int level = 0; level <= Levels; level++)
        {
            var callees = new List<MethodBase>();
            foreach (MethodBase method in methods)
            {
                byte[] il = IlReader.Bytes(method);
                if (level > 0 && il.Length > MethodFacts.LargestInlinedIl && !method.MethodImplementationFlags.HasFlag(MethodImplAttributes.AggressiveInlining)) continue;
                foreach ((OpCode code, int offset) in IlReader.Instructions(il))
                {
                    if (!IlReader.NamesMember(code) || IlReader.Resolve(method, il, offset) is not MemberInfo member) continue;
                    Note(member as Type ?? member.DeclaringType);
                    if (member is MethodBase callee && callee.Module.Assembly == assembly && seen.Add(callee) && --calleesLeft > 0) callees.Add(callee);
                }
            }
            methods = callees;
        }
        return types;
    }
}
