// At the levels arm64 and avx512, static constructors still run on this CPU, and would get its answers:
//
//     static readonly bool HasNeon = AdvSimd.IsSupported;
//
// So in all that they call, each such question is replaced by the target's answer. A method that computes with this
// CPU's instructions is left alone, since it could not run the target's, and gets the same result on any path.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using System.Reflection.Metadata.Ecma335;
using System.Runtime.Loader;

namespace JitgateHost;

internal static class TargetAnswers
{
    private const string Intrinsics = "System.Runtime.Intrinsics.";
    // No constructor that is written by hand reaches more.
    private const int MostMethods = 20_000;

    private static readonly string[] OfArm64 =
        ["Arm.AdvSimd", "Arm.Aes", "Arm.ArmBase", "Arm.Crc32", "Arm.Dp", "Arm.Rdm", "Arm.Sha1", "Arm.Sha256", "Vector64", "Vector128"];
    private static readonly string[] OfAvx512 = ["X86.Avx512", "X86.Gfni", "X86.Pclmulqdq+V", "Vector512"];

    private sealed class Reached(MethodBase method)
    {
        public MethodBase Method { get; } = method;
        public List<Reached> Callers { get; } = new();
        public List<(int Offset, bool Answer)> Questions { get; } = new();
        public bool Computes { get; set; }
    }

    public static void Patch(Assembly assembly, string target, PatchedAssemblies patched)
    {
        foreach (Reached reached in ReachedByConstructors(assembly, target))
        {
            MethodBase method = reached.Method;
            if (reached.Computes && method is not ConstructorInfo { IsStatic: true }) continue;
            // A `call` and an `ldc.i4` have the same length.
            foreach ((int offset, bool answer) in reached.Questions)
                patched.Replace(method.Module.Assembly.Location, MetadataTokens.MethodDefinitionHandle(method.MetadataToken), offset,
                                [(byte)OpCodes.Ldc_I4.Value, answer ? (byte)1 : (byte)0, 0, 0, 0]);
        }
    }

    private static List<Reached> ReachedByConstructors(Assembly assembly, string target)
    {
        var all = new List<Reached>();
        var known = new Dictionary<string, Reached>();
        Reached? Reach(MethodBase? method)
        {
            if (method == null || AssemblyLoadContext.GetLoadContext(method.Module.Assembly) == AssemblyLoadContext.Default) return null;
            string key = $"{method.Module.Name} {method.MetadataToken}";
            if (!known.TryGetValue(key, out Reached? reached)) all.Add(known[key] = reached = new Reached(method));
            return reached;
        }

        foreach (Type? type in Discovery.TypesOf(assembly, out _)) Reach(type?.TypeInitializer);
        for (int done = 0; done < Math.Min(all.Count, MostMethods); done++)
        {
            Reached caller = all[done];
            byte[] il = IlReader.Bytes(caller.Method);
            foreach ((OpCode code, int offset) in IlReader.Instructions(il))
            {
                if (!IlReader.NamesMember(code) || IlReader.Resolve(caller.Method, il, offset) is not { DeclaringType: Type owner } member) continue;
                Reach(owner.TypeInitializer);
                Reached? callee = Reach(member as MethodBase);
                if (code.FlowControl != FlowControl.Call) continue;
                if (callee is { Computes: true }) MarkAsComputing(caller);
                callee?.Callers.Add(caller);
                if (owner.FullName?.StartsWith(Intrinsics, StringComparison.Ordinal) != true) continue;
                string name = owner.FullName.Substring(Intrinsics.Length);
                if (member.Name is not ("get_IsSupported" or "get_IsHardwareAccelerated"))
                {
                    if (owner.Namespace + "." != Intrinsics) MarkAsComputing(caller);
                }
                else if (!owner.IsGenericType && AnswerOf(target, name) is bool answer)
                {
                    caller.Questions.Add((offset - code.Size, answer));
                }
            }
        }
        return all;
    }

    private static void MarkAsComputing(Reached first)
    {
        for (List<Reached> pending = [first]; pending.Count > 0;)
        {
            Reached reached = pending[^1];
            pending.RemoveAt(pending.Count - 1);
            if (!reached.Computes) pending.AddRange(reached.Callers);
            reached.Computes = true;
        }
    }

    // Null where this CPU's answer is the target's.
    private static bool? AnswerOf(string target, string type)
    {
        bool IsAmong(string[] starts) => Array.Exists(starts, start => type.StartsWith(start, StringComparison.Ordinal));
        if (target == "arm64") return IsAmong(OfArm64);
        return IsAmong(OfAvx512) || type.Split('+')[0] == "X86.AvxVnni" ? true : null;
    }
}
