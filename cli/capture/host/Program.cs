// Makes the JIT compile every method of one assembly without running it, and lists what it asked for.
// Arguments: ASSEMBLY OUTPUT CONSTRUCTOR_SECONDS ROLE [KNOWN_CALLEES]
//   CONSTRUCTOR_SECONDS  0 to run no static constructor
//   ROLE                 `facts` describes the assembly's methods; `context` also compiles what they call outside it
//   KNOWN_CALLEES        for `context`, a file with one glob on each line: callees that need not be compiled
using System;
using System.Buffers;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.X86;
using System.Runtime.Loader;
using System.Threading;

namespace JitgateHost;

// Resolves as the project would: by its deps.json, then from its folder, then from the framework.
internal sealed class ProjectContext : AssemblyLoadContext
{
    private readonly AssemblyDependencyResolver? resolver;
    private readonly string folder;

    public ProjectContext(string path)
    {
        folder = Path.GetDirectoryName(path)!;
        try { resolver = new AssemblyDependencyResolver(path); }
        catch (InvalidOperationException) { /* corerun has no host policy to ask. */ }
    }

    protected override Assembly? Load(AssemblyName name)
    {
        string path = resolver?.ResolveAssemblyToPath(name) ?? Path.Combine(folder, name.Name + ".dll");
        bool isFramework = File.Exists(Path.Combine(folder, "System.Private.CoreLib.dll"));
        return File.Exists(path) && !isFramework ? LoadFromAssemblyPath(path) : null;
    }

    protected override IntPtr LoadUnmanagedDll(string name) =>
        resolver?.ResolveUnmanagedDllToPath(name) is string path ? LoadUnmanagedDllFromPath(path) : IntPtr.Zero;
}

internal static class Program
{
    private static int Main(string[] args)
    {
        if (args.Length is not (4 or 5) || args[3] is not ("facts" or "context"))
        {
            Console.Error.WriteLine("Arguments: ASSEMBLY OUTPUT CONSTRUCTOR_SECONDS facts|context [KNOWN_CALLEES]");
            return 2;
        }

        Assembly assembly;
        try
        {
            bool isCoreLibrary = Path.GetFileName(args[0]) == "System.Private.CoreLib.dll";
            assembly = isCoreLibrary ? typeof(object).Assembly : new ProjectContext(args[0]).LoadFromAssemblyPath(args[0]);
        }
        catch (Exception error) when (error is IOException or BadImageFormatException)
        {
            Console.Error.WriteLine(error.Message);
            return 1;
        }

        var discovery = new Discovery(assembly);
        var notices = new List<string>(discovery.Problems);
        var limit = TimeSpan.FromSeconds(double.Parse(args[2], CultureInfo.InvariantCulture));
        if (limit > TimeSpan.Zero) RunConstructors(discovery.Types, limit, notices);

        // A real process has initialised the pool behind interpolated strings and, as opening the output does, Task.
        // Code that uses them would otherwise carry checks that real code lacks.
        RuntimeHelpers.RunClassConstructor(typeof(ArrayPool<char>).TypeHandle);
        using (var output = new StreamWriter(args[1]))
        {
            // The roles part only after this: what either initialises in the class library would change the code compiled here.
            var failures = new List<string>();
            foreach (MethodBase method in discovery.Methods) failures.Add(Compile(method));

            if (args[3] == "facts") WriteFacts(output, assembly, discovery, failures, notices);
            else ContextCallees.Write(output, assembly, discovery, args.Length > 4 ? File.ReadAllLines(args[4]) : Array.Empty<string>());
            output.WriteLine("end");
        }
        // A static constructor may have started a thread that would keep the process alive.
        Environment.Exit(0);
        return 0;
    }

    private static void WriteFacts(TextWriter output, Assembly assembly, Discovery discovery, List<string> failures, List<string> notices)
    {
        using var facts = new MethodFacts(assembly, discovery.Definitions);
        for (int i = 0; i < failures.Count; i++) output.WriteLine(facts.Describe(discovery.Methods[i], failures[i]));
        foreach (string notice in notices) output.WriteLine("notice\t" + MethodFacts.OneLine(notice));
        output.WriteLine("isa\t" + InstructionSet());
        output.WriteLine("runtime\t" + Environment.Version.ToString(3));
    }

    // The header of the JIT's listing does not show the vector width.
    private static string InstructionSet()
    {
        string name = Avx512F.IsSupported ? "AVX-512" : Avx2.IsSupported ? "AVX2" : Sse2.IsSupported ? "SSE" : "NEON";
        int bits = Vector512.IsHardwareAccelerated ? 512 : Vector256.IsHardwareAccelerated ? 256 : Vector128.IsHardwareAccelerated ? 128 : 0;
        return bits == 0 ? "no vectors" : $"{name} with {bits}-bit vectors";
    }

    // Without this, `static readonly` values are not folded, and loops carry checks that real code lacks.
    private static void RunConstructors(IEnumerable<Type> types, TimeSpan limit, List<string> notices)
    {
        foreach (Type type in types)
        {
            if (type.TypeInitializer == null) continue;
            Exception? failure = null;
            var thread = new Thread(() =>
            {
                try { RuntimeHelpers.RunClassConstructor(type.TypeHandle); }
                catch (Exception error) { failure = error.InnerException ?? error; }
            })
            { IsBackground = true };
            thread.Start();
            if (!thread.Join(limit))
                notices.Add($"The static constructor of {type} did not finish in {limit.TotalSeconds} s, so its fields are not folded.");
            else if (failure != null && !type.IsGenericType)
                notices.Add($"The static constructor of {type} threw {failure.GetType().Name}, so its fields are not folded.");
        }
    }

    // Returns why it failed, or nothing.
    private static string Compile(MethodBase method)
    {
        try
        {
            var arguments = new List<RuntimeTypeHandle>();
            foreach (Type type in method.DeclaringType!.GetGenericArguments()) arguments.Add(type.TypeHandle);
            if (method.IsGenericMethod)
                foreach (Type type in method.GetGenericArguments()) arguments.Add(type.TypeHandle);
            // PrepareMethod silently skips some virtual methods that have no entry point yet.
            method.MethodHandle.GetFunctionPointer();
            RuntimeHelpers.PrepareMethod(method.MethodHandle, arguments.ToArray());
            return "";
        }
        catch (Exception error)
        {
            return error.Message;
        }
    }
}
