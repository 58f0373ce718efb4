// Runs before Main in every .NET process under a recorded command. They all append to one listing file, where they would
// write into each other and the SDK's own processes would get in. So each moves the JIT's open file to one of its own.
// It uses only the core library, so that one build loads on every runtime.
using System;
using System.Globalization;
using System.IO;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

internal static class StartupHook
{
    // Always listed, so that the JIT has opened its file by the time this returns.
    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    private static void OpenListing() { }

    public static void Initialize()
    {
        string? shared = Environment.GetEnvironmentVariable("DOTNET_JitStdOutFile");
        if (shared == null) return;
        OpenListing();
        string entry = Assembly.GetEntryAssembly()?.Location ?? "";
        bool isSdk = IsInSdk(entry) && !entry.EndsWith("testhost.dll", StringComparison.Ordinal);
        string stem = $"{shared}.{Environment.ProcessId}";
        if (!isSdk) File.WriteAllText(stem + ".runtime", Environment.Version.ToString());
        if (!isSdk) File.WriteAllText(stem + ".build", DescribeRuntimeBuild());
        bool isMoved = OperatingSystem.IsWindows() ? MoveOnWindows(shared, isSdk ? "NUL" : stem + ".dasm") : MoveOnLinux(shared, isSdk ? "/dev/null" : stem + ".dasm");
        if (!isMoved) throw new IOException($"jitgate could not give this process the listing {stem}.dasm");
        if (!isSdk && OperatingSystem.IsWindows()) MakeJitThreadsTakeTurns();
        if (!isSdk) StartSampling(stem + ".samples");
    }

    private static unsafe void StartSampling(string path)
    {
        if (Environment.GetEnvironmentVariable("JITGATE_SAMPLER") is not { Length: > 0 } library) return;
        ((delegate* unmanaged<IntPtr, void>)NativeLibrary.GetExport(NativeLibrary.Load(library), "start_sampling"))(Marshal.StringToHGlobalAuto(path));
    }

    private static unsafe void MakeJitThreadsTakeTurns()
    {
        if (Environment.GetEnvironmentVariable("JITGATE_WHOLE_METHODS") is not { Length: > 0 } library) return;
        ((delegate* unmanaged<void>)NativeLibrary.GetExport(NativeLibrary.Load(library), "make_threads_take_turns"))();
    }

    // global.json can name an SDK that is not beside the runtime.
    private static bool IsInSdk(string path)
    {
        for (string? folder = Path.GetDirectoryName(path); !string.IsNullOrEmpty(folder); folder = Path.GetDirectoryName(folder))
            if (Path.GetFileName(Path.GetDirectoryName(folder)) == "sdk" && File.Exists(Path.Combine(folder, "dotnet.dll"))) return true;
        return false;
    }

    // A number that differs for another JIT or class library, even at the same path, and for other settings.
    private static string DescribeRuntimeBuild()
    {
        ulong sum = 0;
        void Add(string text)
        {
            ulong hash = 14695981039346656037;
            foreach (char c in text) hash = (hash ^ c) * 1099511628211;
            sum += hash;
        }
        string folder = Path.GetDirectoryName(typeof(object).Assembly.Location) ?? "";
        if (folder == "") return "";
        foreach (FileInfo file in new DirectoryInfo(folder).GetFiles()) Add($"{file.Name} {file.Length} {file.LastWriteTimeUtc.Ticks}");
        foreach (System.Collections.DictionaryEntry entry in Environment.GetEnvironmentVariables())
        {
            string setting = entry.Key + "=" + entry.Value;
            bool isOfRuntime = setting.StartsWith("DOTNET_", StringComparison.Ordinal) || setting.StartsWith("COMPlus_", StringComparison.Ordinal);
            // A path is of this one run.
            if (isOfRuntime && !setting.Contains(Path.DirectorySeparatorChar)) Add(setting);
        }
        return sum.ToString("x16", CultureInfo.InvariantCulture);
    }

    private static bool MoveOnLinux(string shared, string own)
    {
        using var file = File.OpenHandle(own, FileMode.OpenOrCreate, FileAccess.Write, FileShare.ReadWrite);
        foreach (string link in Directory.GetFileSystemEntries("/proc/self/fd"))
        {
            if (new FileInfo(link).LinkTarget != shared) continue;
            if (DuplicateOnLinux((int)file.DangerousGetHandle(), int.Parse(Path.GetFileName(link), CultureInfo.InvariantCulture)) < 0) return false;
        }
        return true;
    }

    // The JIT writes through the C library that Windows itself has, whose descriptors all of a process shares.
    private static bool MoveOnWindows(string shared, string own)
    {
        const int FirstAfterStandardStreams = 3;
        const int AppendBytesPrivately = 0x1 | 0x8 | 0x80 | 0x100 | 0x8000; // _O_WRONLY, APPEND, NOINHERIT, CREAT, BINARY
        const int ReadAndWrite = 0x180;
        const int LongestPath = 32768;
        int file = OpenOnWindows(own, AppendBytesPrivately, ReadAndWrite);
        if (file < 0) return false;
        var path = new char[LongestPath];
        // Asking about a closed descriptor ends the process. A new one is the lowest that is free, so all below are open.
        for (int descriptor = FirstAfterStandardStreams; descriptor < file; descriptor++)
        {
            int length = PathOfHandle(HandleOf(descriptor), path, path.Length, 0);
            // It starts with \\?\, and for a network share it has UNC in the place of the first backslash.
            if (!new string(path, 0, length).EndsWith(shared.Substring(1), StringComparison.OrdinalIgnoreCase)) continue;
            if (DuplicateOnWindows(file, descriptor) < 0) return false;
        }
        return true;
    }

    [DllImport("libc", EntryPoint = "dup2")]
    private static extern int DuplicateOnLinux(int from, int to);

    [DllImport("ucrtbase", EntryPoint = "_dup2")]
    private static extern int DuplicateOnWindows(int from, int to);

    [DllImport("ucrtbase", EntryPoint = "_wopen", CharSet = CharSet.Unicode)]
    private static extern int OpenOnWindows(string path, int flags, int mode);

    [DllImport("ucrtbase", EntryPoint = "_get_osfhandle")]
    private static extern IntPtr HandleOf(int descriptor);

    [DllImport("kernel32", EntryPoint = "GetFinalPathNameByHandleW", CharSet = CharSet.Unicode)]
    private static extern int PathOfHandle(IntPtr file, [Out] char[] path, int capacity, int flags);
}
