using System;
using System.Globalization;
using System.Reflection;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace JitgateBench;

// What some calls of a benchmark took. Times are in nanoseconds. The fields are sent in this order.
[StructLayout(LayoutKind.Sequential)]
internal struct Slice
{
    public long Calls, Wall, ProcessCpu, ThreadCpu, Bytes, Collections, Waits;
    public long Elapsed; // with the iterations' setup and cleanup
    public long CompiledInBackground; // since the process started
    public long Core;
}

// A case between its global setup and its global cleanup.
internal sealed class OpenCase
{
    private readonly Action<long> benchmark;
    private readonly Action<long>? iterationSetup, iterationCleanup, globalCleanup;
    private readonly long callsPerIteration;

    public OpenCase(Case chosen)
    {
        object? instance = chosen.Instance.Value;
        foreach ((MemberInfo member, object? value) in chosen.Members)
        {
            if (member is FieldInfo field) field.SetValue(instance, CallLoop.Converted(value, field.FieldType));
            if (member is PropertyInfo property) property.SetValue(instance, CallLoop.Converted(value, property.PropertyType));
        }
        Action<long>? Step(string attribute) =>
            Classes.StepFor(chosen.Type, chosen.Method, attribute) is MethodInfo step ? CallLoop.Of("JitgateStep", step, instance, []) : null;
        benchmark = CallLoop.Of("JitgateLoop", chosen.Method, instance, chosen.Arguments);
        iterationSetup = Step("IterationSetup");
        iterationCleanup = Step("IterationCleanup");
        globalCleanup = Step("GlobalCleanup");
        callsPerIteration = long.Parse(Environment.GetEnvironmentVariable(Jobs.InvocationCount) ?? "1", CultureInfo.InvariantCulture);
        OperationsPerCall = (int)Annotations.On(chosen.Method, "Benchmark")[0].Get("OperationsPerInvoke")!;
        Step("GlobalSetup")?.Invoke(1);
    }

    public int OperationsPerCall { get; }

    public void Close() => globalCleanup?.Invoke(1);

    [MethodImpl(Untiered.Code)]
    public Slice Run(long calls)
    {
        Slice slice = new() { Elapsed = -Clocks.Wall() };
        bool hasIterations = iterationSetup != null || iterationCleanup != null;
        while (slice.Calls < calls)
        {
            iterationSetup?.Invoke(1);
            Time(hasIterations ? callsPerIteration : calls, ref slice);
            iterationCleanup?.Invoke(1);
        }
        slice.Elapsed += Clocks.Wall();
        // A benchmark that compiles code as part of its work does so on this thread, and is warm all the same.
        slice.CompiledInBackground = JitInfo.GetCompiledMethodCount() - JitInfo.GetCompiledMethodCount(currentThread: true);
        slice.Core = Clocks.Core();
        return slice;
    }

    // The readings nest, with the clocks that decide innermost.
    [MethodImpl(Untiered.Code)]
    private void Time(long calls, ref Slice slice)
    {
        slice.Calls += calls;
        slice.Bytes -= GC.GetTotalAllocatedBytes(precise: true);
        slice.Collections -= GC.CollectionCount(0);
        slice.Waits -= Clocks.Waits();
        long threadCpu = -Clocks.Cpu(ofWholeProcess: false);
        long processCpu = -Clocks.Cpu(ofWholeProcess: true);
        long wall = -Clocks.Wall();
        benchmark(calls);
        wall += Clocks.Wall();
        processCpu += Clocks.Cpu(ofWholeProcess: true);
        threadCpu += Clocks.Cpu(ofWholeProcess: false);
        // One thread cannot use more than the wall time. The rest is the cost of asking, which would drown a short iteration.
        if (processCpu <= threadCpu) processCpu = threadCpu = Math.Min(processCpu, wall);
        slice.Wall += wall;
        slice.ProcessCpu += processCpu;
        slice.ThreadCpu += threadCpu;
        slice.Waits += Clocks.Waits();
        slice.Collections += GC.CollectionCount(0);
        slice.Bytes += GC.GetTotalAllocatedBytes(precise: true);
    }
}
