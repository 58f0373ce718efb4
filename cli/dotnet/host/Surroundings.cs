// The JIT folds what static constructors compute. If they read the environment or a file, the same assembly can give
// other code next time, and its recording must not be cached.
using System;
using System.Collections.Generic;
using System.IO;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.Loader;

namespace JitgateHost;

internal static class Surroundings
{
    // Past this, the answer is the safe one.
    private const int MostMethods = 20_000;

    private static readonly Type[] Readers =
        { typeof(File), typeof(FileInfo), typeof(FileStream), typeof(StreamReader), typeof(Directory), typeof(DirectoryInfo), typeof(FileSystemInfo) };

    public static bool MayBeReadBy(List<Type> initialised)
    {
        var methods = new List<MethodBase>();
        var seen = new HashSet<(Module, int)>();
        void Reach(MethodBase? method)
        {
            bool isOfProject = method != null && AssemblyLoadContext.GetLoadContext(method.Module.Assembly) != AssemblyLoadContext.Default;
            if (isOfProject && seen.Add((method!.Module, method.MetadataToken))) methods.Add(method);
        }

        foreach (Type type in initialised) Reach(type.TypeInitializer);
        for (int done = 0; done < Math.Min(methods.Count, MostMethods); done++)
        {
            byte[] il = IlReader.Bytes(methods[done]);
            foreach ((OpCode code, int offset) in IlReader.Instructions(il))
            {
                if (!IlReader.NamesMember(code) || IlReader.Resolve(methods[done], il, offset) is not MemberInfo member) continue;
                if (IsReading(member)) return true;
                Reach(member as MethodBase);
                Reach(member.DeclaringType?.TypeInitializer);
            }
        }
        return methods.Count > MostMethods;
    }

    private static bool IsReading(MemberInfo member) =>
        Array.IndexOf(Readers, member.DeclaringType) >= 0 ||
        (member.DeclaringType == typeof(Environment) && member.Name.Contains("EnvironmentVariable", StringComparison.Ordinal));
}
