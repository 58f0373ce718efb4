// What the system knows of this process's use of the processor, in nanoseconds.
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace JitgateBench;

internal static unsafe class Clocks
{
    private const nint ThisProcess = -1;
    private const nint ThisThread = -2;

    private static readonly double NanosecondsPerTick = 1e9 / Stopwatch.Frequency;

    // Windows counts a process's time in steps of 15.6 ms, but its cycles exactly. Zero where it counts none, as under Wine.
    private static readonly double NanosecondsPerCycle = OperatingSystem.IsWindows() ? MeasureCycle() : 0;

    [MethodImpl(Untiered.Code)]
    public static long Wall() => (long)(Stopwatch.GetTimestamp() * NanosecondsPerTick);

    [MethodImpl(Untiered.Code)]
    public static long Cpu(bool ofWholeProcess)
    {
        const int ProcessClock = 2;
        const int ThreadClock = 3;
        if (!OperatingSystem.IsWindows())
        {
            TimeSpec time;
            _ = clock_gettime(ofWholeProcess ? ProcessClock : ThreadClock, &time);
            return time.Seconds * 1_000_000_000L + time.Nanoseconds;
        }
        if (NanosecondsPerCycle == 0) return Wall();
        long cycles;
        _ = ofWholeProcess ? QueryProcessCycleTime(ThisProcess, &cycles) : QueryThreadCycleTime(ThisThread, &cycles);
        return (long)(cycles * NanosecondsPerCycle);
    }

    // How often this thread has given up the processor by itself. Windows does not count that.
    [MethodImpl(Untiered.Code)]
    public static long Waits()
    {
        const int OfThread = 1;
        if (OperatingSystem.IsWindows()) return 0;
        ResourceUsage usage;
        _ = getrusage(OfThread, &usage);
        return usage.Fields[ResourceUsage.VoluntarySwitches];
    }

    [MethodImpl(Untiered.Code)]
    public static int Core() => OperatingSystem.IsWindows() ? GetCurrentProcessorNumber() : sched_getcpu();

    // The least of several short spins, since one that was interrupted has more time than cycles.
    private static double MeasureCycle()
    {
        const int Spins = 10;
        const long SpinNanoseconds = 500_000;
        double least = 0;
        for (int spin = 0; spin < Spins; spin++)
        {
            long before = 0, after = 0;
            if (QueryThreadCycleTime(ThisThread, &before) == 0) return 0;
            long start = Wall();
            long end = start;
            while (end - start < SpinNanoseconds) end = Wall();
            _ = QueryThreadCycleTime(ThisThread, &after);
            if (after <= before) continue;
            double length = (double)(end - start) / (after - before);
            if (least == 0 || length < least) least = length;
        }
        return least;
    }

#pragma warning disable CS0649 // The system fills these.
    private struct TimeSpec
    {
        public long Seconds, Nanoseconds;
    }

    private struct ResourceUsage
    {
        public const int VoluntarySwitches = 16;
        public fixed long Fields[18];
    }
#pragma warning restore CS0649

    [DllImport("libc")] private static extern int clock_gettime(int clock, TimeSpec* time);
    [DllImport("libc")] private static extern int getrusage(int whose, ResourceUsage* usage);
    [DllImport("libc")] private static extern int sched_getcpu();
    [DllImport("kernel32")] private static extern int QueryProcessCycleTime(nint process, long* cycles);
    [DllImport("kernel32")] private static extern int QueryThreadCycleTime(nint thread, long* cycles);
    [DllImport("kernel32")] private static extern int GetCurrentProcessorNumber();
}
