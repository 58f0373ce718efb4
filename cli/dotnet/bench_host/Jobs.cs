// What the jobs in a benchmark's attributes ask of its process, as environment variables. A job's runtime and iteration
// counts are left out, since jitgate chooses those.
using System;
using System.Collections.Generic;
using System.Reflection;

namespace JitgateBench;

internal static class Jobs
{
    public const string InvocationCount = "JITGATE_INVOCATION_COUNT";

    private static readonly (string Characteristic, string Variable)[] GcSettings =
    [
        ("Server", "DOTNET_gcServer"),
        ("Concurrent", "DOTNET_gcConcurrent"),
        ("RetainVm", "DOTNET_GCRetainVM"),
        ("CpuGroups", "DOTNET_GCCpuGroup"),
        ("NoAffinitize", "DOTNET_GCNoAffinitize"),
        ("HeapCount", "DOTNET_GCHeapCount"),
        ("HeapAffinitizeMask", "DOTNET_GCHeapAffinitizeMask"),
    ];

    // One for each distinct job, with tabs between its NAME=VALUE.
    public static List<string> SettingsOf(Type type, MethodInfo method)
    {
        List<object> all = JobsOf(type, method);
        List<object> mutators = all.FindAll(job => job.Get("Meta")!.Get("IsMutator") is true);
        List<object?> jobs = [.. all.FindAll(job => !mutators.Contains(job))];
        if (jobs.Count == 0) jobs.Add(null);
        var distinct = new List<string>();
        foreach (object? job in jobs)
        {
            var settings = new Dictionary<string, string>();
            if (job != null) Add(job, settings);
            foreach (object mutator in mutators) Add(mutator, settings);
            // Without iteration steps, the calls are alike however they are grouped.
            if ((Classes.StepFor(type, method, "IterationSetup") ?? Classes.StepFor(type, method, "IterationCleanup")) == null)
                settings.Remove(InvocationCount);
            var entries = new List<string>();
            foreach ((string name, string value) in settings) entries.Add(Names.OneLine($"{name}={value}"));
            entries.Sort(StringComparer.Ordinal);
            string line = string.Join('\t', entries);
            if (!distinct.Contains(line)) distinct.Add(line);
        }
        return distinct;
    }

    private static List<object> JobsOf(Type type, MethodInfo method)
    {
        var jobs = new List<object>();
        // A project can refer to the attributes alone, which configure no job.
        Type? configSource = Type.GetType("BenchmarkDotNet.Configs.IConfigSource, BenchmarkDotNet");
        if (configSource == null) return jobs;
        PropertyInfo config = configSource.GetProperty("Config")!;
        foreach (ICustomAttributeProvider owner in new ICustomAttributeProvider[] { type.Assembly, type, method })
        {
            foreach (object source in owner.GetCustomAttributes(configSource, inherit: true))
                foreach (object? job in Annotations.Items(config.PropertyType.GetMethod("GetJobs")!.Invoke(config.GetValue(source), null))) jobs.Add(job!);
        }
        return jobs;
    }

    private static void Add(object job, Dictionary<string, string> settings)
    {
        object environment = job.Get("Environment")!;
        foreach ((string characteristic, string variable) in GcSettings)
        {
            // The runtime reads these in hexadecimal.
            if (ValueIfSet(environment.Get("Gc")!, characteristic) is object value) settings[variable] = $"{Convert.ToInt64(value, null):x}";
        }
        foreach (object? variable in Annotations.Items(environment.Get("EnvironmentVariables")))
            settings[(string)variable!.Get("Key")!] = (string)variable!.Get("Value")!;
        if (ValueIfSet(job.Get("Run")!, "InvocationCount") is object count) settings[InvocationCount] = $"{count}";
    }

    private static object? ValueIfSet(object mode, string name)
    {
        object? characteristic = mode.GetType().GetField(name + "Characteristic")?.GetValue(null);
        return characteristic != null && mode.GetType().GetMethod("HasValue")!.Invoke(mode, [characteristic]) is true ? mode.Get(name) : null;
    }
}
