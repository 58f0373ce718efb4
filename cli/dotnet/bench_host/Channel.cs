// The standard input is a pipe in both directions, so nothing that a benchmark prints can get into an answer.
// The class library's streams and number formatting would tier up in the middle of a measurement, and are not used for `run`.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;

namespace JitgateBench;

internal static unsafe class Channel
{
    private const int Capacity = 1 << 20;
    private const int StandardInputOnWindows = -10;

    private static readonly byte* Buffer = (byte*)NativeMemory.Alloc(Capacity);
    private static readonly nint Pipe = OperatingSystem.IsWindows() ? GetStdHandle(StandardInputOnWindows) : 0;
    private static int length;

    // A benchmark that hangs never sees the pipe close. On Windows, a job object does this.
    public static void EndWithParent()
    {
        const int SetParentDeathSignal = 1;
        const int Kill = 9;
        if (OperatingSystem.IsLinux()) _ = prctl(SetParentDeathSignal, Kill);
    }

    // False once the pipe is closed. A request is only sent after the last one's answer.
    [MethodImpl(Untiered.Code)]
    public static bool ReadRequest()
    {
        for (length = 0; length == 0 || Buffer[length - 1] != '\n';)
        {
            int count;
            if (!OperatingSystem.IsWindows()) count = (int)read(Pipe, Buffer + length, Capacity - length);
            else if (ReadFile(Pipe, Buffer + length, Capacity - length, &count, 0) == 0) return false;
            if (count <= 0) return false;
            length += count;
        }
        return true;
    }

    // Negative unless the request is `run`, which is the only one that starts with that letter.
    [MethodImpl(Untiered.Code)]
    public static long CallsToRun()
    {
        if (Buffer[0] != 'r') return -1;
        long calls = 0;
        for (int at = "run\t".Length; at < length - 1; at++) calls = 10 * calls + (Buffer[at] - '0');
        return calls;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static string[] Fields() => Encoding.UTF8.GetString(Buffer, length - 1).Split('\t');

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Write(string answer)
    {
        byte[] bytes = Encoding.UTF8.GetBytes(answer);
        fixed (byte* start = bytes) Write(start, bytes.Length);
    }

    [MethodImpl(Untiered.Code)]
    public static void Write(in Slice slice)
    {
        // From the end, as digits come.
        byte* end = Buffer + Capacity;
        byte* start = end;
        *--start = (byte)'\n';
        fixed (Slice* fields = &slice)
        {
            for (int index = sizeof(Slice) / sizeof(long) - 1; index >= 0; index--)
            {
                long value = Math.Max(0, ((long*)fields)[index]);
                do *--start = (byte)('0' + value % 10);
                while ((value /= 10) > 0);
                *--start = (byte)'\t';
            }
        }
        *--start = (byte)'k';
        *--start = (byte)'o';
        Write(start, (int)(end - start));
    }

    [MethodImpl(Untiered.Code)]
    private static void Write(byte* bytes, int size)
    {
        for (int count; size > 0; bytes += count, size -= count)
        {
            if (!OperatingSystem.IsWindows()) count = (int)write(Pipe, bytes, size);
            else if (WriteFile(Pipe, bytes, size, &count, 0) == 0) return;
            if (count <= 0) return;
        }
    }

    [DllImport("libc")] private static extern nint read(nint file, byte* bytes, nint size);
    [DllImport("libc")] private static extern nint write(nint file, byte* bytes, nint size);
    [DllImport("libc")] private static extern int prctl(int option, nint value);
    [DllImport("kernel32")] private static extern nint GetStdHandle(int stream);
    [DllImport("kernel32")] private static extern int ReadFile(nint file, byte* bytes, int size, int* count, nint overlapped);
    [DllImport("kernel32")] private static extern int WriteFile(nint file, byte* bytes, int size, int* count, nint overlapped);
}
