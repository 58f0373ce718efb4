// Runs the benchmarks of one BenchmarkDotNet assembly, as cli/measure/bench_process.cpp asks. Argument: ASSEMBLY
// A request is one line of fields with tabs between. Its answer ends with a line that starts with `ok` or `error`.
//   classes                              `class ID` for each class that has benchmarks
//   cases CLASS                          `case METHOD INDEX COUNT NAME PROBLEM` for each case, and after it
//                                        `job NAME=VALUE...` for each distinct set of settings that its jobs have
//   open CLASS METHOD INDEX COUNT NAME   makes that case and runs its global setup; `ok OPERATIONS_PER_CALL`
//   sample LIBRARY FILE                  starts the sampler of that library, which writes to that file
//   run CALLS                            `ok` and the fields of a Slice
//   close                                runs the global cleanup
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

namespace JitgateBench;

internal static class Program
{
    private static OpenCase? current;

    private static void Main(string[] args)
    {
        Channel.EndWithParent();
        // The channel is the standard input, which a benchmark must not read.
        Console.SetIn(TextReader.Null);
        // Standard error is kept for the runtime's last words, and a benchmark could fill the disk with it.
        Console.SetError(TextWriter.Null);
        AssemblyLoadContext.Default.Resolving += LoadFromOwnFolder;
        Serve(args[0]);
        // A benchmark may have started a thread that would keep the process alive.
        Environment.Exit(0);
    }

    // The base's library may have a lower version than the change's benchmarks ask for, or need a package that they lack.
    private static Assembly? LoadFromOwnFolder(AssemblyLoadContext context, AssemblyName name)
    {
        string path = Path.Combine(AppContext.BaseDirectory, name.Name + ".dll");
        return File.Exists(path) ? context.LoadFromAssemblyPath(path) : null;
    }

    [MethodImpl(Untiered.Code)]
    private static void Serve(string assemblyPath)
    {
        while (Channel.ReadRequest())
        {
            try
            {
                long calls = Channel.CallsToRun();
                if (calls >= 0) Channel.Write(current!.Run(calls));
                else Channel.Write(Answer(assemblyPath, Channel.Fields()));
            }
            catch (Exception error)
            {
                Channel.Write($"error\t{Describe(error)}\n");
            }
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static string Answer(string assemblyPath, string[] request)
    {
        Assembly assembly = AssemblyLoadContext.Default.LoadFromAssemblyPath(assemblyPath);
        var lines = new List<string>();
        switch (request)
        {
            case ["classes"]:
                foreach (string id in Classes.In(assembly)) lines.Add($"class\t{id}\n");
                break;
            case ["cases", string id]:
                ListCases(Classes.Find(assembly, id), lines);
                break;
            case ["open", string id, string method, string index, string count, string name]:
                current = new OpenCase(Cases.Find(Classes.Find(assembly, id), method, Number(index), Number(count), name));
                return $"ok\t{current.OperationsPerCall}\n";
            case ["sample", string library, string path]:
                StartSampling(library, path);
                break;
            case ["close"]:
                current?.Close();
                break;
            default:
                throw new ArgumentException($"no such request: {request[0]}");
        }
        return string.Concat(lines) + "ok\n";
    }

    private static unsafe void StartSampling(string library, string path)
    {
        // A process that the benchmark starts must not write into this one's listing and trace.
        foreach (string name in new[] { "DOTNET_JitDisasm", "DOTNET_JitStdOutFile", "DOTNET_EnableEventPipe" })
            Environment.SetEnvironmentVariable(name, null);
        ((delegate* unmanaged<nint, void>)NativeLibrary.GetExport(NativeLibrary.Load(library), "start_sampling"))(Marshal.StringToHGlobalAuto(path));
    }

    private static void ListCases(Type type, List<string> lines)
    {
        foreach (MethodInfo method in Classes.BenchmarksOf(type))
        {
            try
            {
                List<Case> cases = Cases.Of(type, method);
                List<string> jobs = Jobs.SettingsOf(type, method);
                for (int index = 0; index < cases.Count; index++)
                {
                    lines.Add($"case\t{Cases.IdOf(method)}\t{index}\t{cases.Count}\t{cases[index].Name}\t\n");
                    foreach (string job in jobs) lines.Add($"job\t{job}\n");
                }
            }
            catch (Exception error)
            {
                lines.Add($"case\t{Cases.IdOf(method)}\t0\t0\t{Names.Of(type, method, [])}\t{Describe(error)}\n");
            }
        }
    }

    private static int Number(string text) => int.Parse(text, CultureInfo.InvariantCulture);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static string Describe(Exception error)
    {
        while (error is TargetInvocationException or TypeInitializationException && error.InnerException != null)
            error = error.InnerException;
        return Names.OneLine($"{error.GetType().Name}: {error.Message}");
    }
}
