using System.Runtime.CompilerServices;

namespace JitgateBench;

internal static class Untiered
{
    // For all that runs between two slices. It is compiled once, so that whatever the JIT does later is for the benchmark.
    public const MethodImplOptions Code = MethodImplOptions.AggressiveOptimization;
}
