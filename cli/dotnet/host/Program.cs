// Makes the JIT compile every method of one assembly without running it, and lists what it asked for.
// Arguments: ASSEMBLY OUTPUT CONSTRUCTOR_SECONDS ROLE PLAN
//   CONSTRUCTOR_SECONDS  0 to run no static constructor
//   ROLE                 `facts` describes the assembly's methods; `context` also compiles what they call outside it
//   PLAN                 see Plan.cs
// OUTPUT.progress gets a line now and then, with how many methods are done and how many there are.
// In the role `facts`, OUTPUT.statements gets the source lines. It also answers five questions without compiling:
//   cpu ASSEMBLY...                     the level of this runtime's code, and what the assemblies ask about the CPU
//   lines ROOT [ASSEMBLY OUTPUT]...     their source lines, with paths relative to ROOT
//   edits LIST                          see Edits.cs; LIST is a file that names the assemblies
//   outline ROOT [ASSEMBLY OUTPUT]...   see Outline.cs
//   changes BASE DIFF ROOT LIST OUTPUT  see Changes.cs; LIST is a file that names the files in which the two folders differ
using System;
using System.Buffers;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace JitgateHost;

internal static class Program
{
    private static int Main(string[] args)
    {
        if (args is [_, _, _, "facts" or "context", _]) return CompileAssembly(args);
        if (args is ["cpu", ..]) return DescribeCpu(args[1..]);
        if (args is ["lines", string root, ..]) return WriteLines(root, args[2..]);
        if (args is ["outline", _, ..]) return WriteOutlines(args[1], args[2..]);
        if (args is ["edits", string list]) return WriteEdits(list);
        if (args is ["changes", _, _, _, _, _]) return WriteChanges(args[1..]);
        Console.Error.WriteLine("Arguments: ASSEMBLY OUTPUT CONSTRUCTOR_SECONDS facts|context PLAN");
        return 2;
    }

    private static int DescribeCpu(string[] assemblies)
    {
        Console.WriteLine("level\t" + CpuPaths.Level());
        foreach (string assembly in assemblies)
            foreach (string type in CpuPaths.TestedBy(assembly)) Console.WriteLine("tests\t" + type);
        return 0;
    }

    private static int WriteLines(string root, string[] assembliesAndOutputs)
    {
        for (int i = 0; i + 1 < assembliesAndOutputs.Length; i += 2)
        {
            using var source = new SourceLines(assembliesAndOutputs[i], root, isJustBuilt: false);
            source.Write(assembliesAndOutputs[i + 1], _ => true);
        }
        return 0;
    }

    private static int WriteOutlines(string root, string[] assembliesAndOutputs)
    {
        for (int i = 0; i + 1 < assembliesAndOutputs.Length; i += 2)
        {
            using var output = new StreamWriter(assembliesAndOutputs[i + 1]) { NewLine = "\n" };
            Outline.Write(output, assembliesAndOutputs[i], root);
        }
        return 0;
    }

    private static int WriteEdits(string list)
    {
        Edits.Write(Console.Out, File.ReadAllLines(list));
        return 0;
    }

    private static int WriteChanges(string[] args)
    {
        using var output = new StreamWriter(args[4]) { NewLine = "\n" };
        Changes.Write(output, args[0], args[1], args[2], File.ReadAllLines(args[3]));
        return 0;
    }

    private static int CompileAssembly(string[] args)
    {
        var plan = new Plan(args[4]);
        var notices = new List<string>();
        var constructors = new Constructors(TimeSpan.FromSeconds(double.Parse(args[2], CultureInfo.InvariantCulture)), notices);
        string listingPath = Environment.GetEnvironmentVariable("DOTNET_JitStdOutFile") ?? "";
        Constructors.HideEnvironment(plan.Variables);
        Assembly assembly;
        try { assembly = Loader.Load(args[0], plan, constructors); }
        catch (Exception error) when (error is IOException or BadImageFormatException)
        {
            Console.Error.WriteLine(error.Message);
            return 1;
        }

        var discovery = new Discovery(assembly, plan.Instantiations);
        notices.AddRange(discovery.Problems);
        var selection = new Selection(plan, discovery);
        if (constructors.AreWanted) constructors.RunAll(InitialisedTypes.Of(discovery.Methods, discovery.Definitions, assembly));

        // A real process has initialised the pool behind interpolated strings and, as opening the output does, Task.
        // Code that uses them would otherwise carry checks that real code lacks.
        RuntimeHelpers.RunClassConstructor(typeof(ArrayPool<char>).TypeHandle);
        using (var output = new StreamWriter(args[1]) { NewLine = "\n" })
        {
            // The roles part only after this: what either initialises in the class library would change the code compiled here.
            List<string> failures = CompileAll(selection.Methods, args[1] + ".progress");

            if (args[3] == "facts")
            {
                using var source = new SourceLines(assembly.Location, plan.SourceRoot, plan.IsJustBuilt);
                source.Write(args[1] + ".statements", selection.HasBody);
                using var facts = new MethodFacts(assembly, discovery.Definitions, source);
                WriteMethods(output, facts, selection, failures, discovery.LoadFailure);
                selection.Describe(output, facts);
                WriteRuntime(output, notices);
            }
            else
            {
                ContextCallees.Write(output, assembly, discovery, plan.KnownCallees.ToArray(), listingPath);
                foreach (string name in plan.Target == "arm64" ? CpuPaths.WrittenForX86() : []) output.WriteLine("foreign\t" + name);
            }
            constructors.Describe(output);
            output.WriteLine("end");
        }
        // A static constructor may have started a thread that would keep the process alive.
        Environment.Exit(0);
        return 0;
    }

    private static void WriteMethods(TextWriter output, MethodFacts facts, Selection selection, List<string> failures, string? loadFailure)
    {
        List<MethodBase> methods = selection.Methods;
        // A type argument that was only a guess can be one that the method does not support.
        var described = new HashSet<int>();
        for (int i = 0; i < failures.Count; i++)
            if (failures[i] == "") described.Add(methods[i].MetadataToken);
        for (int i = 0; i < failures.Count; i++)
        {
            if (failures[i] == "" || (selection.Includes(methods[i].MetadataToken) && described.Add(methods[i].MetadataToken)))
                output.WriteLine(facts.Describe(methods[i], failures[i]));
        }
        foreach (string line in facts.DescribeOthers(token => selection.Includes(token) && !described.Contains(token), loadFailure)) output.WriteLine(line);
    }

    private static void WriteRuntime(TextWriter output, List<string> notices)
    {
        foreach (string notice in notices) output.WriteLine("notice\t" + MethodFacts.OneLine(notice));
        output.WriteLine("isa\t" + CpuPaths.InstructionSet());
        output.WriteLine("level\t" + CpuPaths.Level());
        output.WriteLine("runtime\t" + Environment.Version.ToString(3));
    }

    private static List<string> CompileAll(List<MethodBase> methods, string progressPath)
    {
        const int MethodsPerLine = 200;
        using var progress = new StreamWriter(progressPath) { AutoFlush = true };
        var failures = new List<string>();
        foreach (MethodBase method in methods)
        {
            if (failures.Count % MethodsPerLine == 0) progress.WriteLine($"{failures.Count} of {methods.Count}");
            failures.Add(Compile(method));
        }
        return failures;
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
